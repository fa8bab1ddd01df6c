/** What an audit finds in logs that are themselves intact. */
import { describe, expect, test } from "vitest";
import type { AuditOptions } from "../../../src/audit/check/audit.js";
import { FINDINGS_LISTED } from "../../../src/audit/check/findings.js";
import { revokeKey, revokeLink } from "../../../src/core/statements/revocation.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { coder, edited, HOUR, link, MINUTE, NOW, proofOf, root, stranger, sub, tokenOf } from "../../support/core.js";
import {
  auditLog,
  gateOn,
  linesOf,
  logOf,
  newLedger,
  present,
  recorder,
  recordRevocation,
  rewritten,
  smallLog,
} from "../../support/custody.js";

/** Each finding as its type, its record and its agent. */
const found = async (lines: string[], options?: Partial<AuditOptions>) =>
  (await auditLog(lines, options)).findings.map(({ type, record, agent }) => [type, record, agent]);

describe("refused calls", () => {
  test("a replay is found, and fails the audit only when asked to", async () => {
    const proof = proofOf(tokenOf());
    const log = await logOf(proof, proof);
    expect(await found(log)).toEqual([["replay", 3, coder.did]]);
    expect((await auditLog(log, { failOn: ["scope-creep"] })).ok).toBe(true);
    expect((await auditLog(log, { failOn: ["replay"] })).error).toMatchObject({ kind: "Findings" });
  });

  test("a call beyond its token is scope creep, and an expired token is not", async () => {
    const beyond = proofOf(tokenOf({ action_scope: ["status"] }));
    const late = proofOf(tokenOf({ expires_at: "2030-01-01T11:00:00.000Z" }));
    expect(await found(await logOf(beyond, late))).toEqual([["scope-creep", 2, coder.did]]);
  });

  test("a link wider than its parent is scope creep by its issuer, once", async () => {
    const token = tokenOf({ action_scope: ["deploy"] }, { action_scope: ["deploy", "drop_db"] });
    expect(await found(await logOf(proofOf(token), proofOf(link(sub, coder, [], token))))).toEqual([
      ["scope-creep", 1, coder.did],
    ]);
  });

  test("a forged proof is spoofing, and never counts against the agent that it names", async () => {
    const forged = edited(proofOf(tokenOf()), "invocation.proof.signature", "00".repeat(64));
    expect(await found(await logOf(forged, proofOf(link(stranger, coder))))).toEqual([
      ["authority-spoofing", 1, null],
      ["authority-spoofing", 2, null],
    ]);
  });

  test("past the number that are listed, findings are still counted", async () => {
    const audit = await auditLog(await logOf(...Array(FINDINGS_LISTED + 6).fill(proofOf(tokenOf()))));
    expect([audit.finding_counts, audit.findings.length]).toEqual([{ replay: FINDINGS_LISTED + 5 }, FINDINGS_LISTED]);
  });
});

describe("a call that its recorder wrongly allowed fails the audit", () => {
  async function expectWrong(log: string[], cause: RegExp, options?: Partial<AuditOptions>) {
    expect(await auditLog(log, options)).toMatchObject({
      records: log.length,
      error: { kind: "Findings" },
      findings: [{ type: "wrongly-allowed", record: log.length, message: expect.stringMatching(cause) }],
    });
  }

  const allowingLast = (log: string[]) => rewritten(log, log.length, { fields: { verdict: "allowed" } });

  test("out of scope, replayed or over budget", async () => {
    const [proof, budgeted] = [proofOf(tokenOf()), tokenOf({ budget: 1 })];
    const spend = () => proofOf(budgeted, { args: { cost: 0.6 } });
    await expectWrong(allowingLast(await logOf(proofOf(tokenOf({ action_scope: ["status"] })))), /deploy/);
    await expectWrong(allowingLast(await logOf(proof, proof)), /already used/);
    await expectWrong(allowingLast(await logOf(spend(), spend())), /budget/);
  });

  test("after a revocation in the same log", async () => {
    const ledger = await newLedger();
    await recordRevocation(ledger, revokeKey(root, coder.did, { now: NOW }));
    await present(gateOn(ledger), proofOf(tokenOf()));
    await expectWrong(allowingLast(await linesOf(ledger)), /revoked/);
  });

  test("undercharged, misnamed, stale or with no invocation on record", async () => {
    const { lines } = await smallLog();
    await expectWrong(rewritten(lines, 6, { fields: { charges: [] } }), /not charged what it cost/);
    await expectWrong(rewritten(lines, 6, { fields: { action: "status" } }), /action is not the proof's/);
    await expectWrong(rewritten(lines, 6, { time: NOW + HOUR }), /old|ago/);
    await expectWrong(rewritten(lines, 6, { attachment: null }), /not on record/);
  });

  test("under a root that the auditor does not trust", async () => {
    const log = await logOf(proofOf(tokenOf()));
    await expectWrong(log, /root/, { roots: [stranger.did] });
    const rootless = await auditLog(log, { roots: [] });
    expect([rootless.ok, rootless.not_checked.at(-1)]).toEqual([true, expect.stringContaining("no root was given")]);
  });
});

describe("what was learned later", () => {
  const token = tokenOf([], []);

  /** Records 2, 3 and 4 are calls by `sub`, a minute apart. */
  async function threeCalls() {
    const ledger = await newLedger();
    for (const now of [NOW, NOW + MINUTE, NOW + 2 * MINUTE]) {
      await present(gateOn(ledger, { clock: () => now }), proofOf(token, { now }));
    }
    return ledger;
  }

  test("calls from the moment that a key above them was compromised", async () => {
    const ledger = await threeCalls();
    const revocation = revokeKey(root, coder.did, { now: NOW + HOUR, compromisedAt: NOW + MINUTE });
    await recordRevocation(ledger, revocation, recorder, NOW + HOUR);
    expect(await found(await linesOf(ledger))).toEqual([3, 4].map((record) => ["after-compromise", record, sub.did]));
    expect((await auditLog(await linesOf(ledger))).ok).toBe(true);
  });

  test("a compromise is believed only from a root", async () => {
    const revocations = [sub, stranger].map((by) => revokeKey(by, sub.did, { now: NOW + HOUR, compromisedAt: NOW }));
    expect(await found(await linesOf(await threeCalls()), { revocations })).toEqual([]);
  });

  test("calls after a revocation that the gate had not seen", async () => {
    const revocations = [revokeLink(root, openToken(token), { now: NOW + MINUTE, link: 1 })];
    expect(await found(await linesOf(await threeCalls()), { revocations })).toEqual([["after-revocation", 4, sub.did]]);
  });
});

test("an action that was started and never finished", async () => {
  const { lines } = await smallLog();
  expect([await found(lines.slice(0, 2)), await found(lines)]).toEqual([[["no-outcome", 2, coder.did]], []]);
});

test("a clock that runs backwards, but not two recorders whose clocks differ", async () => {
  const { lines } = await smallLog();
  expect(await found(rewritten(lines, 5, { time: NOW - 1 }))).toEqual([["clock-backwards", 5, null]]);
  const fleet = rewritten(lines, 5, { time: NOW - 1, by: sub });
  expect(await found(fleet, { recorders: [recorder.did, sub.did] })).toEqual([]);
});
