/**
 * One agent's records, through a ledger's index, in time that does not grow with the ledger. Each record is checked
 * as an audit would check it alone; that none is missing, only a full audit can show.
 */

import { attempt, Refusal } from "../../core/base/refusal.js";
import { FACT } from "../../ledger/facts/keys.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { type Ledger, pages } from "../../ledger/ledger.js";
import { prunedTo } from "../../ledger/pruned.js";
import { checkStatementsKnown, type OpenedLine, openLine, type Reviewed } from "../../ledger/records/open.js";
import { agentOf, openRecord } from "../../ledger/records/record.js";
import { type Placed, placed, type SignedRecord, UnknownRecord } from "../../ledger/records/unknown.js";
import { recordedAgainst } from "../../ledger/roots.js";
import { type Problem, problem, unopened } from "../check/problem.js";
import type { Recorders } from "../check/trust.js";

export const INDEX_GAP =
  "that no record is missing and that each verdict holds: only this agent's records were read, and a full audit reads them all";

/** Tells `recorders` what the ledger's roots have signed about one of them. */
async function vet(recorder: string, ledger: Ledger, recorders: Recorders): Promise<void> {
  const sheet = new FactSheet(ledger);
  for (const dated of await recordedAgainst(recorder, sheet)) recorders.noteRevocation(...dated);
  recorders.noteGateRoots((await sheet.read(FACT.roots)) ?? [], await sheet.read(FACT.terms));
  const frozen = await sheet.read(FACT.kernel(recorder));
  const [stored] = frozen ? await ledger.records(frozen.record - 1, 1) : [];
  const record = stored && attempt(() => openRecord(stored.line));
  if (record instanceof UnknownRecord) recorders.noteStatementIn(record.record);
  else if (record && !(record instanceof Refusal)) recorders.noteStatementIn(record);
}

function open(line: string): OpenedLine {
  const opened = openLine(line);
  checkStatementsKnown(opened.record);
  return opened;
}

/**
 * Hands over each record that verifies, and stops with a problem at the first that does not. From the first record of a
 * later release it hands over no more, and only looks for tampering.
 */
export async function readByAgent(
  ledger: Ledger,
  agent: string,
  recorders: Recorders,
  take: (reviewed: Reviewed) => Promise<void>,
): Promise<Problem | undefined> {
  const vetted = new Set<string>();
  const doubtOf = async ({ recorder }: SignedRecord, seq: number): Promise<Problem | undefined> => {
    if (!vetted.has(recorder)) await vet(recorder, ledger, recorders);
    vetted.add(recorder);
    return recorders.doubt(recorder, ledger.id, { first: seq, last: seq });
  };
  const isAt = (record: Placed, seq: number): boolean => record.seq === seq && record.payload.ledger === ledger.id;
  const misplaced = (seq: number): Problem =>
    problem("record_misplaced", `record ${seq} was inserted or replaced`, { record: seq });
  let undecided: Problem | undefined;
  for await (const page of pages(ledger, await prunedTo(ledger), agent)) {
    for (const { seq, line } of page) {
      const opened = attempt(() => open(line));
      if (opened instanceof UnknownRecord) {
        const claim = placed(opened.record);
        const tampering = claim && !isAt(claim, seq) ? misplaced(seq) : await doubtOf(opened.record, seq);
        if (tampering) return tampering;
        undecided ??= unopened(seq, opened);
        continue;
      }
      if (opened instanceof Refusal) return unopened(seq, opened);
      const { record, invocation } = opened;
      if (invocation instanceof Refusal) return unopened(seq, invocation);
      if (!isAt(record, seq) || agentOf(record) !== agent) return misplaced(seq);
      recorders.noteTime(record);
      const doubt = await doubtOf(record, seq);
      if (doubt) return doubt;
      if (!undecided) await take({ log: 0, record, invocation, chain: undefined });
    }
  }
  return undecided;
}
