/** Evidence from a recorder that lies: each record is signed and included, and what it says must still hold. */
import { expect, test } from "vitest";
import { EVIDENCE } from "../../../src/audit/evidence/evidence.js";
import { checkEvidence } from "../../../src/audit/evidence/evidence-check.js";
import { lineOf, openRecord } from "../../../src/ledger/records/record.js";
import { noteOf } from "../../../src/ledger/tree/checkpoint.js";
import { Frontier } from "../../../src/ledger/tree/merkle.js";
import { proveInclusion } from "../../../src/ledger/tree/merkle-proofs.js";
import { root, stranger } from "../../support/core.js";
import { checkpointOf, recorder, rewritten, smallLog } from "../../support/custody.js";

async function check(lines: string[], redact: boolean, roots = [root.did]) {
  const [opened, tree] = [lines.map((line) => openRecord(line)), new Frontier()];
  const subtrees = opened.map(({ id }) => tree.push(id));
  const entry = async (record) => ({
    record: JSON.parse(lineOf(record, redact)),
    inclusion: await proveInclusion(async (seq) => subtrees[seq - 1], record.seq, lines.length),
  });
  const records = await Promise.all(opened.map(entry));
  const text = JSON.stringify({ type: EVIDENCE, checkpoint: noteOf(checkpointOf(lines)), records });
  return checkEvidence(text, { roots, recorders: [recorder.publicKey] });
}

test.each([false, true])("redacted: %s; it holds under its own root only", async (redact) => {
  const { lines } = await smallLog();
  const { ok, not_checked } = await check(lines, redact);
  expect([ok, /signatures on 3 redacted/.test(not_checked.join())]).toEqual([true, redact]);
  expect((await check(lines, redact, [stranger.did])).error?.message).toMatch(
    /^record 2 does not hold: .* trusted root/,
  );
  expect((await check(lines, redact, [])).not_checked).toContainEqual(expect.stringContaining("no root was given"));
});

test.each([
  ["no attachment", { attachment: null }, false],
  ["an attachment with no invocation", { attachment: { message: "x" } }, false],
  ["no token", { fields: { token: "0".repeat(64) } }, true],
  ["another agent", { fields: { agent: stranger.did } }, true],
  ["another action", { fields: { action: "drop_db" } }, false],
])("an allowed call with %s fails, and nothing is shown", async (_, change, redact) => {
  const forged = rewritten((await smallLog()).lines, 6, change);
  expect(await check(forged, redact)).toMatchObject({ ok: false, records: [], error: { record: 6 } });
});
