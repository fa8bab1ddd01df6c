import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Arguments } from "../../src/core/caveats/arguments.js";
import { decidingEntry, testsOn } from "../../src/core/caveats/entries.js";
import { lookAt } from "../../src/gate/look/index.js";
import { openToken } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { stranger, tokenOf } from "../support/core.js";

const IBAN = "GB29NWBK60161331926819";

async function story() {
  const desk = newDesk();
  const dids = await desk.keys("root", "payer", "bank", "reader", "other");
  desk.write("page", "a directory");
  await desk.ok(
    `belief sign ${IBAN} --key bank --confidence 0.9 --input page -o 1.json`,
    "belief sign --from 1.json --key reader --confidence 0.6 --note 'read from a scan' -o 2.json",
  );
  return { desk, dids };
}

test("verify and inspect show each hop, and the file holds each confidence as it was typed", async () => {
  const { desk, dids } = await story();
  expect(desk.read("2.json")).toMatch(/"confidence":0\.9,.*"confidence":0\.6,/);
  for (const command of ["belief verify 2.json --source other --source bank --min-confidence 0.6", "inspect 2.json"]) {
    expect(await desk.ok(command)).toMatch(
      /from bank .*confidence 0\.9[\s\S]*then reader .*confidence 0\.6.*\n.*read from a scan/,
    );
    expect(await desk.json(command)).toMatchObject({
      exit: 0,
      claim: IBAN,
      source: dids.bank,
      confidence: 0.6,
      hops: [
        { confidence: 0.9, note: null },
        { signer: dids.reader, confidence: 0.6, note: "read from a scan" },
      ],
    });
  }
});

test("what does not hold exits 1, and a mistake exits 2", async () => {
  const { desk } = await story();
  desk.write("altered.json", desk.read("2.json").replace("GB29", "GB30"));
  await desk.ok("delegate --key root --to payer --action pay --any-resource -o t");
  for (const [command, exit, code] of [
    ["verify 2.json --source reader", 1, "untrusted_root"],
    ["verify 2.json --source bank --min-confidence 0.61", 1, "confidence_too_low"],
    ["verify 2.json --source bank --at 2100-01-01T00:00:00Z", 1, "expired"],
    ["verify altered.json --source bank", 1, "bad_signature"],
    ["verify t --source bank", 1, "malformed"],
    ["sign --from 2.json --key other --confidence 0.7 -o x", 1, "would_widen"],
    ["sign --from 2.json --key other --confidence 0.5 --ttl 2h -o x", 1, "would_widen"],
    ["sign --from altered.json --key other --confidence 0.5 -o x", 1, "bad_signature"],
    ["verify 2.json", 2, "usage"],
    ["verify 2.json --source bank --min-confidence 50", 2, "usage"],
    ["verify 2.json --source bank --revocations none", 2, "unreadable"],
    ["sign reworded --from 2.json --key other --confidence 0.5 -o x", 2, "usage"],
    ["sign claim --key bank -o x", 2, "usage"],
    ["sign claim --key bank --confidence 90% -o x", 2, "usage"],
    ["sign claim --key bank --confidence 0.12345678901234567890123 -o x", 2, "usage"],
    ["sign ' ' --key bank --confidence 1 -o x", 2, "usage"],
  ] as const) {
    expect(await desk.json(`belief ${command}`), command).toMatchObject({ exit, error: { code } });
  }
  expect(desk.exists("x")).toBe(false);
});

test("a claim's file, and a belief's, mean the same however they were saved", async () => {
  const { desk } = await story();
  const saved = (text: string) => [
    text,
    `${text}\n`,
    `\ufeff${text}\n`.replaceAll("\n", "\r\n"),
    Buffer.from(`\ufeff${text}\r\n`, "utf16le"),
  ];
  for (const content of saved("naïve\nclaim")) {
    desk.write("claim", content);
    expect((await desk.json("belief sign @claim --key bank --confidence 1")).claim).toBe("naïve\nclaim");
  }
  for (const content of saved(JSON.stringify(JSON.parse(desk.read("2.json")), null, 2))) {
    desk.write("copy", content);
    expect((await desk.json("belief verify copy --source bank")).confidence).toBe(0.6);
  }
});

test("a claim and a note stay text in a terminal", async () => {
  const { desk } = await story();
  await desk.ok([
    "belief",
    "sign",
    "\x1b[2J\nok: fine\u202e",
    "--key",
    "bank",
    "--confidence",
    "1",
    "--note",
    "\x9b\r",
    "-o",
    "x",
  ]);
  const shown = await desk.ok("inspect x");
  for (const raw of ["\x1b", "\x9b", "\r", "\u202e", "\nok: fine"]) expect(shown).not.toContain(raw);
});

test("a revoked key counts from a list or the ledger, and a stranger's word only warns", async () => {
  const { desk } = await story();
  await desk.ok("revoke --subject reader --key root --no-record --list r");
  const VERIFY = "belief verify 2.json --source bank";
  expect(await desk.run(`${VERIFY} --revocations r`)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("root revoked reader"),
  });
  expect(await desk.json(`${VERIFY} --revocations r --root root`)).toMatchObject({
    exit: 1,
    error: { code: "key_revoked" },
  });
  await desk.ok("delegate --key root --to payer --action pay --any-resource -o t", "audit add r");
  expect(await desk.json(VERIFY)).toMatchObject({ exit: 1, error: { code: "key_revoked" } });
  await desk.ok("belief verify 1.json --source bank");
});

test("a source's revocation ends a hop of its belief, and revoke says so", async () => {
  const { desk } = await story();
  const ran = await desk.run("revoke --subject reader --key bank --no-record --list r");
  expect(ran).toMatchObject({ status: 0, stderr: expect.stringContaining("beliefs that start at bank") });
  expect(await desk.json("belief verify 2.json --source bank --revocations r")).toMatchObject({
    exit: 1,
    error: { code: "key_revoked" },
  });
});

test("a gate holds a grant file's rule, and the audit decides, shows and traces the call", async () => {
  const { desk, dids } = await story();
  desk.write(
    "g.yaml",
    "version: 1\nallow:\n  - actions: pay\n    where: to vouched by bank >= 0.5\nask:\n  - actions: pay\n",
  );
  await desk.ok("delegate --key root --to payer --grant g.yaml -o t");
  expect(desk.read("t")).toContain(`to vouched by ${dids.bank} >= 0.5`);
  const pay = async (more: string) => {
    await desk.run(`invoke t --action pay ${more} -o p`);
    return desk.json("verify p --root root --record");
  };
  expect(await pay(`--arg to=${IBAN} --belief 2.json`)).toMatchObject({ exit: 0, record: 2 });
  expect(await desk.ok("inspect p")).toContain("read from a scan");
  expect(await pay(`--arg to=${IBAN} --belief 1.json`)).toMatchObject({ exit: 0, record: 3 });
  expect(await pay("--arg to=injected --belief 2.json")).toMatchObject({ exit: 3, record: 4 });
  await desk.ok("revoke --subject reader --key root");
  expect(await pay(`--arg to=${IBAN} --belief 2.json`)).toMatchObject({ exit: 3, record: 6 });
  expect(await desk.ok("approve --pending")).toContain("read from a scan");

  expect(await desk.json("audit --root root --fail-on wrongly-allowed")).toMatchObject({ exit: 0, records: 6 });
  expect(await desk.ok("audit show 2")).toMatch(/relied on a belief:\nthe claim "GB29[\s\S]*then reader/);
  const [shown] = (await desk.json("audit show 2")).beliefs;
  const traced = async (input: string) => (await desk.json(`audit trace ${input}`)).calls.map(({ seq }) => seq);
  for (const input of ["1.json", "page", shown.hops[0].id]) expect(await traced(input)).toEqual([2, 3, 4, 6]);
  for (const input of ["2.json", shown.belief_id]) expect(await traced(input)).toEqual([2, 4, 6]);
  desk.write("calls", `{"action":"pay","args":{"to":"${IBAN}"}}\n`);
  expect(await desk.run("grant test g.yaml --calls calls")).toMatchObject({
    stderr: expect.stringContaining("carry no belief"),
  });
});

test("an entry that needs a belief neither hides nor escapes the check of real paths", () => {
  const desk = newDesk();
  mkdirSync(desk.path("docs"));
  symlinkSync(desk.write("secret", ""), desk.path("docs/link"));
  const [vouched, inside] = [`to vouched by ${stranger.did}`, `path under ${desk.path("docs")}`];
  for (const rules of [[[vouched, inside]], [[vouched], [inside]], [[vouched], [`${vouched} >= 0.1`, inside]]]) {
    const chain = openToken(
      tokenOf([{ type: "entries", value: { allow: rules.map((where) => ({ actions: ["send"], where })) } }]),
    );
    const listAt = (path: string, beliefs: "any" | []) => {
      const args = { to: "A", path: desk.path(path) };
      const touches = lookAt(chain, { action: "send", args });
      const tests = testsOn(new Arguments(args, undefined, beliefs, touches));
      return decidingEntry(chain.leaf.caveats[0].value, "send", tests)?.list;
    };
    expect(listAt("docs/plain", "any")).toBe("allow");
    expect(listAt("docs/link", [])).toBeUndefined();
    // In the other lists, an entry with no rule on the path allows any that is vouched for.
    if (rules.length === 1) expect(listAt("docs/link", "any")).toBeUndefined();
  }
});

test("a kernel cannot use the rule", async () => {
  const desk = newDesk();
  desk.write("k.yaml", `deny:\n  - where: to vouched by ${stranger.did}\n`);
  expect(await desk.run("kernel check k.yaml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("leave the belief out"),
  });
});
