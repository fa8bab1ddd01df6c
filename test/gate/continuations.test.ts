/** A tool that asks for more input gets the same invocation once more. */
import { expect, test } from "vitest";
import { formatTime } from "../../src/core/base/time.js";
import { revokeKey } from "../../src/core/statements/revocation.js";
import { spendingOf } from "../../src/ledger/facts/facts.js";
import { FactSheet } from "../../src/ledger/facts/sheet.js";
import { answer, atHop, DECAY, enclosing, HASH, open } from "../core/oversight.js";
import { codeOf, coder, HOUR, NOW, proofOf, root, tokenOf } from "../support/core.js";
import { gateOn, lastRecord, linesOf, present, rewritten } from "../support/custody.js";
import { pauseOf, site, wronglyAllowed } from "./oversight.js";

const OTHER = "b".repeat(64);
const UNAWAITED = ["no outcome was waiting for this continuation"];

/** A gate that has allowed `proof`, whose tool then asked for more. */
async function waiting(proof) {
  const place = await site();
  const { record: of } = await place.gate.admit({ proof, via: "mcp" });
  const awaits = { instruction: open(proof).invocation.id, state: HASH };
  await place.gate.recordOutcome(of, { status: "input_required", duration_ms: 1, output: null, awaits });
  const resume = async (resumes = HASH, now = NOW, sent = proof) =>
    codeOf(await gateOn(place.ledger, { clock: () => now }).admit({ proof: sent, via: "mcp", resumes }));
  return { ...place, of, resume };
}

test("it is allowed once, however old, cites its action, and is not charged again", async () => {
  const proof = proofOf(tokenOf({ max_uses: 1, budget: 5 }), { args: { cost: 5 } });
  const { ledger, gate, of, resume, audited } = await waiting(proof);
  const usage = await ledger.factsUnder("usage:");
  expect([await present(gate, proof), await resume(OTHER)]).toEqual([["replayed"], "replayed"]);
  expect(await resume(HASH, NOW + HOUR)).toBe("ok");
  expect((await lastRecord(ledger)).payload).toMatchObject({ continues: { of, state: HASH }, charges: [] });
  expect([await resume(), await ledger.factsUnder("usage:"), await audited()]).toEqual(["replayed", usage, []]);
});

test("another invocation that carries the state is a new call", async () => {
  const token = tokenOf({ max_uses: 2 });
  const { ledger, resume } = await waiting(proofOf(token));
  expect(await resume(HASH, NOW, proofOf(token))).toBe("ok");
  expect((await lastRecord(ledger)).payload.continues).toBeUndefined();
  expect(await resume(HASH, NOW, proofOf(token))).toBe("uses_exhausted");
});

test("an outcome cannot make a continuation of a call that was never allowed", async () => {
  const [{ gate }, proof] = [await site(), proofOf(tokenOf(), { now: NOW - HOUR })];
  const awaits = { instruction: open(proof).invocation.id, state: HASH };
  await gate.recordOutcome(1, { status: "input_required", duration_ms: 1, output: null, awaits });
  expect(codeOf(await gate.admit({ proof, resumes: HASH }))).toBe("too_old");
});

test("no call is one unless the ledger's reader says so", async () => {
  const proof = proofOf(tokenOf());
  const { ledger } = await waiting(proof);
  expect(await spendingOf(open(proof), new FactSheet(ledger))).toMatchObject({ nonceSpent: true, continues: false });
});

test.each([
  ["expired", []],
  ["paused", [pauseOf(coder.did)]],
  ["key_revoked", [revokeKey(root, coder.did, { now: NOW })]],
])("it is still refused as %s", async (code, statements) => {
  const { record, resume, of, forged } = await waiting(proofOf(tokenOf({ expires_at: formatTime(NOW) })));
  await record(...statements);
  expect(await resume(HASH, NOW + 1)).toBe(code);
  expect(await forged({ continues: { of, state: HASH } })).toHaveLength(1);
});

test("it keeps the approval that its own invocation spent", async () => {
  const token = atHop(3, { scope_decay: DECAY });
  const approval = answer(root, proofOf(token));
  const { resume, audited } = await waiting(enclosing(proofOf(token), approval));
  expect(await resume(HASH, NOW, enclosing(proofOf(token), approval))).toBe("scope_decayed");
  expect([await resume(), await audited()]).toEqual(["ok", []]);
});

test("a recorder cannot pass a replay off as one, even in a redacted log", async () => {
  const { ledger, of, resume, forged } = await waiting(proofOf(tokenOf()));
  await resume();
  expect(await forged({ continues: { of: of + 1, state: HASH } })).toEqual(UNAWAITED);
  expect(await forged({ continues: { of, state: OTHER } })).toEqual(UNAWAITED);
  await resume();
  const again = { verdict: "allowed", continues: { of, state: HASH } };
  expect(await forged(again)).toEqual(UNAWAITED);
  const lines = await linesOf(ledger);
  const redacted = rewritten(lines, lines.length, { fields: again }).map((line) =>
    JSON.stringify({ ...JSON.parse(line), attachment: undefined }),
  );
  expect(await wronglyAllowed(redacted, { allowRedacted: true })).toEqual(UNAWAITED);
});
