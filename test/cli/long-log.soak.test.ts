/** A log long enough for the audit to use threads gives what the plain audit gives. */
import { expect, test } from "vitest";
import { backend } from "../../src/core/crypto/signature/index.js";
import { openRecord } from "../../src/ledger/records/record.js";
import { newDesk } from "../support/cli.js";
import { root } from "../support/core.js";
import { auditLog, recorder, rewritten, textOf } from "../support/custody.js";
import { logOf, spoiled } from "./logs.js";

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
    const {
      exit: _exit,
      headline: _headline,
      ...threaded
    } = await desk.json(`audit verify log --root ${root.publicKey} --recorder ${recorder.publicKey}`, {
      process: true,
    });
    expect(threaded.error?.code).toBe(code);
    expect(threaded).toEqual(JSON.parse(JSON.stringify(await auditLog(log))));
  }
});
