/** A log long enough for the audit to use threads gives what the plain audit gives. */
import { expect, test, vi } from "vitest";
import { backend } from "../../src/core/crypto/signature/index.js";
import { writeJson } from "../../src/core/json/write.js";
import { openRecord } from "../../src/ledger/records/record.js";
import { noteOf } from "../../src/ledger/tree/checkpoint.js";
import { newDesk } from "../support/cli.js";
import { proofOf, root, tokenOf } from "../support/core.js";
import {
  auditLog,
  checkpointOf,
  gateOn,
  linesOf,
  newLedger,
  present,
  recorder,
  rewritten,
  textOf,
} from "../support/custody.js";

async function logOf(calls: number) {
  const [ledger, token] = [await newLedger(), tokenOf({ action_scope: ["deploy"] })];
  await present(gateOn(ledger), ...Array.from({ length: calls }, (_, n) => writeJson(proofOf(token, { args: { n } }))));
  return linesOf(ledger);
}

const spoiled = (text: string) =>
  text.replace(/(signature\\?":\\?")(.)/, (_, start, digit) => start + (digit === "0" ? "1" : "0"));

test.runIf(backend().name === "sodium")("threads find what the plain audit finds", async () => {
  const [lines, desk] = [await logOf(2200), newDesk()];
  const { attachment } = openRecord(lines[2099]);
  const logs = [
    [lines, undefined],
    [lines.with(1999, spoiled(lines[1999])), "record_altered"],
    [lines.with(2200, spoiled(lines[2200])), "record_altered"],
    [rewritten(lines, 2100, { attachment: { ...attachment, invocation: spoiled(attachment.invocation) } }), "findings"],
    [[...lines.slice(0, 2100), lines[2100].slice(0, 99)], "torn"],
  ] as const;
  for (const [log, code] of logs) {
    desk.write("log", textOf(log));
    const { exit: _, ...threaded } = await desk.json(
      `audit verify log --root ${root.publicKey} --recorder ${recorder.publicKey}`,
    );
    expect(threaded.error?.code).toBe(code);
    expect(threaded).toEqual(JSON.parse(JSON.stringify(await auditLog(log))));
  }
});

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
