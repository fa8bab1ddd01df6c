import { deflateRawSync, inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { LIMITS, Refusal, toCompact, writeJson } from "../../src/index.js";
import { Presentation } from "../../src/ledger/records/action.js";
import { coder, idOf, outcome, proofOf, root, signedAsWritten, tokenOf } from "../support/core.js";
import { deskWithChain, expectFailure } from "./story.js";

const packed = (bytes: Buffer) => `tc1.${bytes.toString("base64url")}`;
const proof = proofOf(tokenOf());
const compact = toCompact(proof);

test("it is deflated JSON in base64url, which the library reads, even when wrapped", () => {
  expect(JSON.parse(String(inflateRawSync(Buffer.from(compact.slice(4), "base64url"))))).toEqual(proof);
  expect(outcome(compact)).toBe("ok");
  expect(outcome(` ${compact.replace(/.{76}/g, "$&\r\n")}\n`)).toBe("ok");
});

test("it keeps a peer's key order and number text, which its signature covers", () => {
  const token = tokenOf();
  const payload = `{"invoker_did":"${coder.did}","action":"a","args":{"b":1.0,"2":2},"delegation_hash":"${idOf(token)}"}`;
  const envelope = signedAsWritten(coder, payload);
  const { delegation_hash: _, ...call } = envelope.payload;
  const invocation = { ...call, delegation: token, proof: envelope };
  expect(outcome(toCompact(writeJson({ invocation, invoker_public_key: coder.publicKey })))).toBe("ok");
});

test.for([
  ["cut short", compact.slice(0, -9), "malformed"],
  ["twice over", compact + compact, "malformed"],
  ["followed by more", `${compact}AAAA`, "malformed"],
  ["with a stray character", `${compact.slice(0, 50)}!${compact.slice(50)}`, "malformed"],
  ["empty", "tc1.", "malformed"],
  ["not UTF-8 inside", packed(deflateRawSync(Buffer.from([0x22, 0xff, 0x22]))), "malformed"],
  ["too large inside", packed(deflateRawSync(Buffer.alloc(LIMITS.bytes + 1, " "))), "too_large"],
])("one that is %s is refused", ([, text, code]) => expect(outcome(text)).toBe(code));

test("a gate measures a refused one by what it holds, and so does not keep a large call", () => {
  const large = toCompact(proofOf(tokenOf(), { args: { pad: "x".repeat(1_000_000) } }));
  const { attachment, presented } = new Presentation(large, [root.did]).evidence(new Refusal("too_old", "old"));
  expect([large.length < 5000, presented.bytes > 1_000_000, attachment]).toEqual([true, true, { message: "old" }]);
});

test("every command takes it in place of a file's name, in a file and on stdin", async () => {
  const desk = deskWithChain();
  const ran = await desk.sh(`set -e
    upper=$(trustchain delegate --key root --to coder --action status --any-resource --depth 1 --no-decay --compact)
    trustchain attenuate "$upper" --to sub --compact -o lower
    proof=$(trustchain invoke lower --action status --compact)
    echo "$proof" | trustchain verify - --root root
    trustchain verify "$proof" --root root --record
    trustchain inspect "$proof" | head -1
    trustchain revoke "$upper" --key root --list revoked.jsonl
    trustchain verify "$proof" --root root`);
  expect(desk.read("lower")).toMatch(/^tc1\.[\w-]+\n$/);
  expect(ran.stdout.split("\n")).toEqual([
    "ok: stdin: status is allowed, by root → coder → sub",
    expect.stringMatching(/^ok: tc1\.[\w-]{8}…: status is allowed, by root → coder → sub \(record 3\)$/),
    `root (${root.did}), the root`,
    "",
  ]);
  expect([ran.status, ran.stderr]).toEqual([1, expect.stringContaining("was revoked by root")]);
});

test("--json carries it beside the value", async () => {
  const made = await deskWithChain().json("invoke sub.token --action status --arg resource=staging/web --compact");
  expect(made.compact).toBe(toCompact(made.proof));
});

test("a damaged one is refused as such, and a file may still be called tc1.token", async () => {
  const desk = deskWithChain();
  expectFailure(await desk.run(["verify", compact.slice(0, 200), "--root", "root"]), 1, "cut short or damaged");
  desk.write("tc1.token", desk.read("sub.token"));
  expect(await desk.ok("verify --token tc1.token --root root")).toContain("ok: tc1.token");
});
