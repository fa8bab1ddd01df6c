/** Each parser, on damaged input, either refuses or gives what an independent reading gives. Any other throw fails. */
import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WHERE } from "../../src/cli/flags/grant.js";
import { TIME } from "../../src/cli/flags/values.js";
import { painterFor } from "../../src/cli/io/terminal.js";
import { viewOf } from "../../src/cli/views/inspect.js";
import { attempt } from "../../src/core/base/refusal.js";
import { parseDuration } from "../../src/core/base/time.js";
import { readCaveat } from "../../src/core/caveats/index.js";
import { pathKey } from "../../src/core/caveats/paths-and-hosts.js";
import { hostKey } from "../../src/core/caveats/rules/host.js";
import { LineSplitter, splitLines } from "../../src/core/json/lines.js";
import { survey } from "../../src/core/json/prescan.js";
import { commandsIn } from "../../src/core/shell/literal.js";
import { parseCalls } from "../../src/grants/calls.js";
import * as library from "../../src/index.js";
import { publicForms, secretPem } from "../../src/keys/export.js";
import { readPublicKey, readSeed } from "../../src/keys/formats.js";
import { isSignedBy, parseCheckpoint, signCheckpoint } from "../../src/ledger/tree/checkpoint.js";
import { artefactIn } from "../../src/oversight/inspect.js";
import { caveats, coder, link, NOW, proofOf, root, seedOf, tokenOf, verify } from "../support/core.js";
import { mutated, RUN, reshaped } from "./mutate.js";
import { publicKeyIn, seedIn, sshLineOf } from "./other-readers.js";

const { parseJson, writeJson, toCompact, Refusal, LIMITS } = library;

/** `read` may refuse. Both outcomes must occur, or the samples are not reaching the parser. */
async function fuzz<I, T>(inputs: fc.Arbitrary<I>, read: (input: I) => T, accepted: (value: T, input: I) => unknown) {
  const outcomes = new Set();
  const holds = async (input: I) => {
    const value = await (async () => read(input))().catch((error) => attempt(() => raise(error)));
    const isRefused = value instanceof Refusal || value === undefined;
    outcomes.add(isRefused);
    if (!isRefused) await accepted(value as T, input);
  };
  await fc.assert(fc.asyncProperty(inputs, holds), RUN);
  expect(outcomes.size).toBe(2);
}

function raise(error: unknown): never {
  throw error;
}

const RULES = ["n<=5", 'r in eu,"a,b",3', "deploy: p under /srv/docs", "u host *.example.com", "s prefix t", "e=x"];
const LIMITED = [
  ...RULES.map((rule) => ({ type: "arg", value: WHERE.parse(rule) })),
  ...caveats({ action_scope: ["deploy"], resource: "s/*", resource_in: ["s/a"], max_cost: 2.5, max_depth: 1 }),
  ...caveats({ expires_at: "2031-01-01T00:00:00+01:00", custom: { key: "n", value: 1 } }),
  ...caveats({ scope_decay: { classes: { deploy: "read" }, hops: [["read"], ["read"]] } }),
];
const args = { n: 1, r: "eu", p: "/srv/docs", u: "https://a.example.com", s: "té", e: "x", resource: "s/a", cost: 1 };
const proof = proofOf(tokenOf(LIMITED, { max_depth: 0 }), { args });
const revocation = library.revokeKey(root, coder.did, { now: NOW, reason: "é" });
const seal = library.sealList(root, { name: "", revocations: [revocation], seals: [] }, { now: NOW, expiresAt: NOW });
const lists = [0, 2].map((indent) =>
  [revocation, seal].map(({ wire }) => JSON.stringify(wire, null, indent)).join("\n"),
);
const head = { size: 12, root: "ab".repeat(32) };
const note = signCheckpoint(root, "ledger", head);

test("JSON: what is accepted is what JSON.parse reads", async () => {
  const texts = mutated('{"a":[1,-0.5e+3,true,null],"b":{"c":"\\"\\\\é\\ud83d\\ude00"},"1":1.0}', "[0]", '"a"');
  const read = (text: string) => {
    const value = attempt(() => parseJson(text));
    if (value instanceof Refusal && !/duplicate key|lone surrogate/.test(value.message)) {
      expect(() => JSON.parse(text)).toThrow(SyntaxError);
    }
    return value;
  };
  await fuzz(texts, read, (value, text) => {
    expect(() => survey(text)).not.toThrow();
    expect(JSON.parse(writeJson(value))).toEqual(JSON.parse(text.replace(/^\uFEFF/, "")));
  });
});

test.for([
  ["text", mutated(JSON.stringify(proof), JSON.stringify(proof, null, 1))],
  ["compact form", mutated(toCompact(proof))],
  ["structure", fc.oneof(reshaped(proof), fc.constant(proof)).map((value) => JSON.stringify(value))],
] as const)("a proof with damaged %s passes only as the very proof that was signed", async ([, texts]) => {
  const original = verify(proof);
  const read = (text: string) => {
    const verdict = verify(text);
    return verdict.ok ? verdict : verdict.error;
  };
  await fuzz(texts, read, (verdict) => expect(verdict).toEqual(original));
});

test("damaged caveats and arguments, properly signed, get a verdict and a safe description", async () => {
  const who = { of: () => undefined, short: String, full: String, within: String, in: () => who };
  const read = ({ limits = [], given = {} }) => {
    const signed = proofOf(link(root, coder, Array.isArray(limits) ? limits : []), { args: given });
    expect(verify(signed)).toHaveProperty("ok");
    return viewOf(artefactIn(writeJson(signed)), undefined, who);
  };
  await fuzz(reshaped({ limits: LIMITED, given: args }), read, ({ lines }) => {
    expect(
      lines
        .map(painterFor({}))
        .map((line) => line.slice(0, -1))
        .join(""),
    ).not.toMatch(/\p{Cc}/u);
  });
});

test("a revocation list holds only what was signed, and loses no line", async () => {
  await fuzz(mutated(...lists), library.parseRevocationList, ({ revocations, seals }, text) => {
    const ids = [...revocations, ...seals].map(({ id }) => id);
    expect(ids.filter((id) => id !== revocation.id && id !== seal.id)).toEqual([]);
    if (text.includes(revocation.wire.statement.signature)) expect(ids).toContain(revocation.id);
  });
});

test("JSON Lines are split alike however the text arrives", () => {
  const alike = (text: string, at: number) => {
    const splitter = new LineSplitter(LIMITS.bytes);
    const entries = [...splitter.push(text.slice(0, at)), ...splitter.push(text.slice(at)), ...splitter.end()];
    expect(entries).toEqual(splitLines(text, LIMITS.bytes));
  };
  fc.assert(fc.property(mutated(...lists), fc.nat(1500), alike), RUN);
});

test("a checkpoint verifies only for the head that was signed", async () => {
  await fuzz(mutated(note), parseCheckpoint, (checkpoint) => {
    if (isSignedBy(checkpoint, root.publicKey)) expect(checkpoint).toMatchObject({ origin: "ledger", ...head });
  });
});

const spelled = (form: unknown) => (typeof form === "string" ? form : JSON.stringify(form));
const publicKeys = Object.values(publicForms(root.publicKey)).map(spelled);

test("a public key is the one that another reader finds in the same text", async () => {
  const texts = mutated(...publicKeys, sshLineOf(root.publicKey));
  await fuzz(texts, readPublicKey, (hex, text) => expect(hex).toBe(publicKeyIn(text)));
});

test("a secret key is the one that node:crypto finds in the same text, and no refusal repeats it", async () => {
  const [pem, d] = [secretPem(seedOf("root")), seedOf("root").toString("base64url")];
  const read = (text: string) =>
    readSeed(text, async () => "").catch((error) => {
      for (const secret of [d, pem.split("\n")[1]]) expect(error.message).not.toContain(secret.slice(-16));
      throw error;
    });
  const texts = mutated(pem, spelled({ ...publicForms(root.publicKey).jwk, d }));
  await fuzz(texts, read, (seed, text) => expect(Buffer.from(seed).toString("hex")).toBe(seedIn(text)));
});

test("inspect tells any file's kind, or refuses it", async () => {
  await fuzz(mutated(JSON.stringify(proof), note, ...lists, ...publicKeys), artefactIn, ({ kind }) => {
    expect(["proof", "token", "statements", "checkpoint", "key"]).toContain(kind);
  });
});

test("a rule that is read is a caveat that a verifier reads", async () => {
  const written = [
    "a!=b",
    "a not in b,c",
    "optional a.b<=1",
    "p matches **/.env*, /a/*",
    "c runs git diff *, echo 'a, b' **",
  ];
  await fuzz(mutated(...RULES, ...written), WHERE.parse, (rule) => {
    const caveat = rule.rule === "written" ? { type: "where", value: rule.text } : { type: "arg", value: rule };
    expect(readCaveat(caveat)).toBe(caveat);
  });
});

test("a shell line that is read gives the same words once they are quoted again", async () => {
  const lines = mutated("git diff 'a b' \"c\" d\\ e 2>&1 | cat >/dev/null && ls; pwd\nid");
  await fuzz(lines, commandsIn, (commands) => {
    const quoted = commands.map((words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" "));
    expect(commandsIn(quoted.join(";"))).toEqual(commands);
  });
});

test("a grant file that is read gives a token whose entries are its own, or a refusal", async () => {
  const yaml =
    "version: 1\nttl: 8h\nallow:\n  - &a {actions: [a], where: [b.c<=5, optional d prefix e]}\nask: [*a]\ndeny:\n  - actions: a\n    where: p matches **/x\n";
  const mint = async (text: string) => {
    const { grant } = await library.parseGrantFile(text);
    return { grant, caveats: library.grantCaveats(grant, { now: NOW }) };
  };
  await fuzz(
    mutated(yaml, '{"version":1,"allow":[{"actions":["a"],"where":"c runs ls *"}]}'),
    mint,
    ({ grant, caveats }) =>
      expect(caveats).toContainEqual({ type: expect.stringMatching(/^(?:shell_)?entries$/), value: grant.entries }),
  );
});

test("a file of calls that is read is what JSON.parse reads", async () => {
  await fuzz(mutated('{"action":"a","args":{"b":"c"},"expect":"ask"}\n{"action":"d"}'), parseCalls, (calls, text) => {
    for (const { action, line } of calls) expect(action).toBe(JSON.parse(text.split("\n")[line - 1].trim()).action);
  });
});

test("a time is the instant that Date reads, and a duration is a positive whole number", async () => {
  const times = mutated("2030-02-28T23:59:59.123Z", "2030-01-31 10:00+01:00", "2032-02-29");
  await fuzz(times, TIME.parse, (time, text) => {
    expect(Math.floor(time)).toBe(Date.parse(text.trim().toUpperCase().replace(" ", "T")));
  });
  await fuzz(mutated("1h30m", "1.5d"), parseDuration, (time) =>
    expect(Number.isSafeInteger(time) && time > 0).toBe(true),
  );
});

test("a path or a host that passes is the one that Node would reach", async () => {
  await fuzz(mutated("/srv/docs/a.txt", "/srv/docs/./b//c"), pathKey, (key, path) => {
    expect(key).toBe(posix.normalize(`${path}/`));
  });
  await fuzz(mutated("https://a.example.com:8/x?y#z"), hostKey, (key, url) => {
    expect(key).toBe(`${new URL(url).hostname.split(".").reverse().join(".")}/`);
  });
});
