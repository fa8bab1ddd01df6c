/** Bringing statements that were signed elsewhere into a ledger. */

import type { Signed } from "../core/crypto/statement.js";
import { rootsAt } from "../core/crypto/terms.js";
import { APPROVAL } from "../core/statements/approval.js";
import { PAUSE, RESUME } from "../core/statements/pause.js";
import { REVOCATION } from "../core/statements/revocation.js";
import { supersedes } from "../core/verify/weigh-approvals.js";
import { revocationsOf } from "../ledger/facts/facts.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Transaction } from "../ledger/recorder.js";
import { addStatement, type StatementKind } from "../ledger/records/entries.js";
import { type Effect, effectsIn, latestAnswer } from "./effect.js";
import { knownRootSet, notARoot } from "./known-roots.js";
import { kindOfStatement, type LedgerAccess, transact } from "./recording.js";

export interface Carried extends Effect {
  readonly id: string;
  readonly kind: StatementKind;
  /** The record that was added for it. Null if the ledger had it already, or it would have changed nothing. */
  readonly record: number | null;
}

/** Whether recording a statement would tell the ledger anything. It goes by the facts, which every ledger has kept. */
const IS_NEWS: Readonly<Record<StatementKind, (signed: Signed, sheet: FactSheet) => Promise<boolean>>> = {
  async revocation(signed, sheet) {
    const known = await revocationsOf([REVOCATION.read(signed).payload.subject], sheet);
    return known.every(({ id }) => id !== signed.id);
  },
  async approval(signed, sheet) {
    const answer = APPROVAL.read(signed);
    const latest = await latestAnswer(answer, sheet);
    return latest?.id !== answer.id && supersedes(answer, latest);
  },
  assessment: async ({ id }, sheet) => (await sheet.read(FACT.assessment(id))) === undefined,
  async pause(signed, sheet) {
    const known = (await sheet.read(FACT.paused(PAUSE.read(signed).payload.subject))) ?? [];
    return known.every(({ id }) => id !== signed.id);
  },
  async resume(signed, sheet) {
    const { subject, pauses } = RESUME.read(signed).payload;
    const known = (await sheet.read(FACT.paused(subject))) ?? [];
    return known.some(({ id, resumedBy }) => pauses.includes(id) && !resumedBy.includes(signed.signer));
  },
};

export function isNews(signed: Signed, ledger: Ledger): Promise<boolean> {
  return IS_NEWS[kindOfStatement(signed)](signed, new FactSheet(ledger));
}

/**
 * Records each statement that is news to the ledger, and says what effect each has there. A gate weighs the signer of
 * every other kind, but obeys any pause on record. So a pause from a key that is not known to be a root or the
 * recorder is refused, and then nothing is recorded.
 */
export async function carryIn(access: LedgerAccess, statements: readonly Signed[]): Promise<Carried[]> {
  const entries = statements.map((signed) => ({ signed, kind: kindOfStatement(signed) }));
  const set = await knownRootSet(access);
  const before = new FactSheet(access.ledger);
  const roots = rootsAt(set, Date.now());
  for (const { signed, kind } of entries) {
    if (kind !== "pause" || signed.signer === access.recorder.did || roots.includes(signed.signer)) continue;
    if (await IS_NEWS.pause(signed, before))
      throw notARoot(signed.signer, "nothing was recorded: only a root or the recorder may pause");
  }
  const addAll = async (transaction: Transaction): Promise<Map<object, number>> => {
    const records = new Map<object, number>();
    // A resume ends only a pause that is on record before it.
    for (const entry of entries.toSorted((a, b) => Number(a.kind === "resume") - Number(b.kind === "resume"))) {
      if (await IS_NEWS[entry.kind](entry.signed, transaction.facts))
        records.set(entry, await addStatement(transaction, entry.kind, entry.signed));
    }
    return records;
  };
  const revocations = entries.flatMap(({ kind, signed }) => (kind === "revocation" ? REVOCATION.read(signed) : []));
  const records = await transact(access, addAll, revocations);

  const effectOf = effectsIn(access.ledger, set);
  const carried = [] as Carried[];
  for (const entry of entries) {
    const { signed, kind } = entry;
    carried.push({ id: signed.id, kind, record: records.get(entry) ?? null, ...(await effectOf(kind, signed)) });
  }
  return carried;
}
