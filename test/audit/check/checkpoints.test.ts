import { expect, test } from "vitest";
import { stranger } from "../../support/core.js";
import { auditLog, checkpointOf, rewritten, smallLog } from "../../support/custody.js";

const SIZES = [1, 2, 3, 4, 5, 6];

test("a log passes against a checkpoint of each size that it has had", async () => {
  const { lines } = await smallLog();
  for (const size of SIZES) {
    const audit = await auditLog(lines, { checkpoints: [checkpointOf(lines.slice(0, size))] });
    expect(audit).toMatchObject({ ok: true, logs: [{ checkpoint: size }] });
    expect(audit.not_checked).toEqual([expect.stringContaining(`records after ${size}, its last checkpoint`)]);
  }
});

test("without one, a cut or rewritten log passes, and the audit says that it could not tell", async () => {
  const { lines } = await smallLog();
  for (const log of [lines.slice(0, 4), rewritten(lines, 3, { fields: { status: "exit 1" } })]) {
    expect(await auditLog(log)).toMatchObject({ ok: true, not_checked: [expect.stringContaining("no checkpoint")] });
  }
});

test.each(SIZES)("history rewritten from record %i fails each checkpoint that covers it", async (from) => {
  const { lines } = await smallLog();
  const log = rewritten(lines, from);
  const checkpoints = SIZES.map((size) => checkpointOf(lines.slice(0, size)));
  for (const checkpoint of checkpoints) {
    const { error } = await auditLog(log, { checkpoints: [checkpoint] });
    expect(error?.code).toBe(checkpoint.size >= from ? "history_rewritten" : undefined);
  }
  expect(await auditLog(log, { checkpoints: checkpoints.toReversed() })).toMatchObject({
    records: from - 1,
    error: { kind: "Tampered", code: "history_rewritten", record: from },
  });
});

test("a newer checkpoint over the rewritten history does not outweigh the older one", async () => {
  const { lines } = await smallLog();
  const log = rewritten(lines, 3);
  for (const size of [4, 6]) {
    const checkpoints = [checkpointOf(log), checkpointOf(lines.slice(0, size))];
    expect((await auditLog(log, { checkpoints })).error?.code).toBe("history_rewritten");
  }
});

test("a log started afresh under another ledger id fails the old one's checkpoint", async () => {
  const [old, fresh] = [await smallLog(), await smallLog()];
  const { error } = await auditLog(fresh.lines, { checkpoints: [checkpointOf(old.lines)] });
  expect(error).toMatchObject({ code: "history_rewritten", message: expect.stringContaining(old.ledger.id) });
});

test("a checkpoint signed by anyone but a trusted recorder fails, and anchors nothing", async () => {
  const { lines } = await smallLog();
  expect(await auditLog(lines, { checkpoints: [checkpointOf(lines, stranger)] })).toMatchObject({
    error: { code: "checkpoint_unsigned" },
    logs: [{ checkpoint: null }],
  });
});
