/** An audit can go on from a checkpoint that was audited before. */
import { expect, test, vi } from "vitest";
import { backend } from "../../src/core/crypto/signature/index.js";
import { noteOf } from "../../src/ledger/tree/checkpoint.js";
import { newDesk } from "../support/cli.js";
import { auditLog, checkpointOf, recorder, rewritten, textOf } from "../support/custody.js";
import { logOf, spoiled } from "./logs.js";

test("onward from an audited checkpoint, only new records' signatures are checked, and old ones are held to it", async () => {
  const lines = await logOf(20);
  const audited = [checkpointOf(lines.slice(0, 18))];
  const check = vi.spyOn(backend(), "verify");
  expect(await auditLog(lines, { audited })).toMatchObject({ ok: true, records: 21 });
  const records = check.mock.calls.filter(([, message]) => String(message).startsWith("{"));
  check.mockRestore();
  expect(records).toHaveLength(3 * 2);
  for (const log of [
    lines.with(17, spoiled(lines[17])),
    lines.with(4, spoiled(lines[4])),
    lines.slice(0, 10),
    rewritten(lines, 5),
  ]) {
    expect(await auditLog(log, { audited })).toMatchObject({ ok: false, records: 0, error: { kind: "Tampered" } });
  }
  const desk = newDesk();
  desk.write("log", textOf(lines.with(19, spoiled(lines[19]))));
  desk.write("done", noteOf(audited[0]));
  expect(await desk.json(`audit verify log --audited done --recorder ${recorder.publicKey}`)).toMatchObject({
    exit: 1,
    records: 19,
  });
});
