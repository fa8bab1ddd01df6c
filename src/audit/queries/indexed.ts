/**
 * One agent's records, through a ledger's index, in time that does not grow with the ledger. Each record is checked
 * as an audit would check it alone; that none is missing, only a full audit can show.
 */

import { attempt, Refusal } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import { FREEZE } from "../../core/kernel/policy.js";
import { revocationsOf } from "../../ledger/facts/facts.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { type Ledger, pages } from "../../ledger/ledger.js";
import { openLine, type Reviewed } from "../../ledger/records/open.js";
import { agentOf, isKind, openRecord } from "../../ledger/records/record.js";
import { type Problem, problem, unopened } from "../check/problem.js";
import type { Recorders } from "../check/trust.js";

export const INDEX_GAP =
  "that no record is missing and that each verdict holds: only this agent's records were read (give --full)";

/** Tells `recorders` what the ledger's roots have signed about one of them. */
async function vet(recorder: string, ledger: Ledger, recorders: Recorders): Promise<void> {
  const sheet = new FactSheet(ledger);
  for (const revocation of await revocationsOf([recorder], sheet)) recorders.noteRevocation(revocation);
  recorders.noteGateRoots((await sheet.read(FACT.roots)) ?? []);
  const frozen = await sheet.read(FACT.kernel(recorder));
  const [stored] = frozen ? await ledger.records(frozen.record - 1, 1) : [];
  attempt(() => {
    const record = stored && openRecord(stored.line);
    if (record && isKind(record, "kernel")) recorders.noteFreeze(FREEZE.open(parseJson(record.payload.statement)));
  });
}

/** Hands over each record that verifies, and stops with a problem at the first that does not. */
export async function readByAgent(
  ledger: Ledger,
  agent: string,
  recorders: Recorders,
  take: (reviewed: Reviewed) => Promise<void>,
): Promise<Problem | undefined> {
  const vetted = new Set<string>();
  for await (const page of pages(ledger, 0, agent)) {
    for (const { seq, line } of page) {
      const opened = attempt(() => openLine(line));
      if (opened instanceof Refusal) return unopened(seq, opened);
      const { record, invocation } = opened;
      if (invocation instanceof Refusal) return unopened(seq, invocation);
      if (record.seq !== seq || record.payload.ledger !== ledger.id || agentOf(record) !== agent) {
        return problem("record_misplaced", `record ${seq} was inserted or replaced`, { record: seq });
      }
      if (!vetted.has(record.recorder)) await vet(record.recorder, ledger, recorders);
      vetted.add(record.recorder);
      const doubt = recorders.doubt(record.recorder, ledger.id, { first: seq, last: seq });
      if (doubt) return doubt;
      await take({ log: 0, record, invocation, chain: undefined });
    }
  }
  return undefined;
}
