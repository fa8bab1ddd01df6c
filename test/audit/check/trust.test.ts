/** Whose records an audit believes, and what it does with those that it cannot decide on. */
import { describe, expect, test } from "vitest";
import type { Signer } from "../../../src/core/crypto/identity.js";
import { signStatement } from "../../../src/core/crypto/statement.js";
import { writeJson } from "../../../src/core/json/write.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import { lineOf, openRecord } from "../../../src/ledger/records/record.js";
import { HOUR, NOW, proofOf, root, signer, stranger, tokenOf } from "../../support/core.js";
import {
  auditLog,
  checkpointOf,
  linesOf,
  logOf,
  recorder,
  recordRevocation,
  rewritten,
  smallLog,
} from "../../support/custody.js";

const successor = signer("successor");
const untrustedFrom = (record: number) => ({ records: record - 1, error: { code: "untrusted_recorder", record } });

describe("recorders", () => {
  test.each([1, 2, 3, 4, 5, 6])("a chain carried on by another key from record %i fails there", async (from) => {
    const log = rewritten((await smallLog()).lines, from, { by: successor });
    expect(await auditLog(log)).toMatchObject(untrustedFrom(from));
    expect(await auditLog(log, { recorders: [recorder.did, successor.did] })).toMatchObject({ ok: true, records: 6 });
  });

  test("with none named, none is believed", async () => {
    expect(await auditLog((await smallLog()).lines, { recorders: [] })).toMatchObject(untrustedFrom(1));
  });

  test("a root's revocation takes effect from the record that it names, in the ledger that it names", async () => {
    const { ledger, lines } = await smallLog();
    const auditAfter = (recordsFrom?: { ledger: string; seq: number }) =>
      auditLog(lines, { revocations: [revokeKey(root, recorder.did, { now: NOW, recordsFrom })] });
    expect(await auditAfter({ ledger: ledger.id, seq: 4 })).toMatchObject(untrustedFrom(4));
    expect(await auditAfter({ ledger: ledger.id, seq: 7 })).toMatchObject({ ok: true });
    expect(await auditAfter({ ledger: "another", seq: 7 })).toMatchObject(untrustedFrom(1));
    expect(await auditAfter()).toMatchObject(untrustedFrom(1));
  });

  test("a revocation later in the log reaches back", async () => {
    const { ledger } = await smallLog();
    const revocation = revokeKey(root, recorder.did, { now: NOW, recordsFrom: { ledger: ledger.id, seq: 5 } });
    await recordRevocation(ledger, revocation, successor);
    const audit = await auditLog(await linesOf(ledger), { recorders: [recorder.did, successor.did] });
    expect(audit).toMatchObject(untrustedFrom(5));
  });

  test("only a root can revoke one, so a stolen key cannot disown its past", async () => {
    const revocations = [stranger, recorder].map((by) => revokeKey(by, recorder.did, { now: NOW }));
    expect(await auditLog((await smallLog()).lines, { revocations })).toMatchObject({ ok: true });
  });

  test("a revoked one cannot vouch for its successor's records", async () => {
    const { ledger, lines } = await smallLog();
    const log = rewritten(lines, 4, { by: successor });
    const revocations = [revokeKey(root, recorder.did, { now: NOW, recordsFrom: { ledger: ledger.id, seq: 4 } })];
    const options = { revocations, recorders: [recorder.did, successor.did] };
    const codeWith = async (by: Signer) =>
      (await auditLog(log, { ...options, checkpoints: [checkpointOf(log, by)] })).error?.code;
    expect([await codeWith(successor), await codeWith(recorder)]).toEqual([undefined, "checkpoint_unsigned"]);
  });
});

describe.each([{ type: "record/99" }, { kind: "from-the-future" }, { rules: 99 }])("a record with %j", (fields) => {
  async function logBy(by: Signer) {
    const { lines } = await smallLog();
    const { wire } = signStatement(by, { ...openRecord(lines[3]).payload, ...fields }, NOW);
    return lines.with(3, writeJson({ ...wire }));
  }

  test("cannot be decided, and the records before it stand", async () => {
    expect(await auditLog(await logBy(recorder))).toMatchObject({
      records: 3,
      error: { kind: "CannotDecide", code: "unknown_type", record: 4, hint: "upgrade trustchain" },
    });
  });

  test("is tampering if a stranger signed it, even as the first record", async () => {
    const log = await logBy(successor);
    expect(await auditLog(log)).toMatchObject(untrustedFrom(4));
    expect(await auditLog(log.slice(3))).toMatchObject({ error: { kind: "Tampered", record: 1 } });
  });
});

describe("redaction", () => {
  const redacted = (lines: string[]) => lines.map((line) => lineOf(openRecord(line), true));

  test("drops the arguments and keeps the chain, and the audit cannot decide unless told to accept that", async () => {
    const { lines } = await smallLog();
    const [log, checkpoints] = [redacted(lines), [checkpointOf(lines)]];
    expect([lines.join().includes("naïve"), log.join().includes("naïve")]).toEqual([true, false]);
    expect(await auditLog(log, { checkpoints })).toMatchObject({
      records: 6,
      error: { kind: "CannotDecide", code: "redacted" },
    });
    const accepted = await auditLog(log, { checkpoints, allowRedacted: true });
    expect(accepted).toMatchObject({ ok: true, logs: [{ checkpoint: 6, counts: { redacted: 2 } }] });
    expect(accepted.not_checked).toContainEqual(expect.stringContaining("2 redacted call(s)"));
  });

  test("of a refused call passes, and is reported", async () => {
    const { lines } = await smallLog();
    const audit = await auditLog(lines.with(3, redacted(lines)[3]));
    expect(audit).toMatchObject({ ok: true, logs: [{ counts: { redacted: 0, redacted_refusals: 1 } }] });
    expect(audit.not_checked).toContainEqual(expect.stringContaining("1 refused call(s) asked for was dropped"));
  });

  test("of a call that needed a human holds only if its record spent an approval", async () => {
    const lines = await logOf(proofOf(tokenOf({ scope_decay: { classes: {}, hops: [["read"]] } }, [])));
    const findingsWith = async (approvals?: object[]) => {
      const log = redacted(rewritten(lines, 2, { fields: { verdict: "allowed", approvals } }));
      return (await auditLog(log, { allowRedacted: true })).findings;
    };
    expect(await findingsWith([{ id: "0".repeat(64), by: root.did }])).toEqual([]);
    expect(await findingsWith()).toMatchObject([
      { type: "wrongly-allowed", message: expect.stringContaining("human") },
    ]);
  });

  test("does not hide what the signed part refutes", async () => {
    const { lines } = await smallLog();
    const { nonce } = JSON.parse(lines[1]).statement.payload;
    for (const fields of [{ nonce }, { agent: stranger.did }, { token: "0".repeat(64) }, { action: "drop_db" }]) {
      const audit = await auditLog(redacted(rewritten(lines, 6, { fields, time: NOW + HOUR })), {
        allowRedacted: true,
      });
      expect(audit.findings, JSON.stringify(fields)).toMatchObject([{ type: "wrongly-allowed", record: 6 }]);
    }
  });
});
