/**
 * This folder answers questions about a log while it is audited.
 *
 * Listing records: each verified one that passes a filter is handed to a writer.
 */

import { closedOptions } from "../../core/base/options.js";
import { usage } from "../../core/base/usage.js";
import type { Did } from "../../core/crypto/identity.js";
import type { JsonObject } from "../../core/json/value.js";
import type { Ledger } from "../../ledger/ledger.js";
import { pruneOf } from "../../ledger/pruned.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { type Audit, prunedGaps } from "../check/audit.js";
import type { FindingType } from "../check/findings.js";
import type { LogSummary } from "../check/log-audit.js";
import { gravest, type Problem } from "../check/problem.js";
import { Recorders, type Trust } from "../check/trust.js";
import type { Cursor } from "./cursor.js";
import { Fates } from "./fates.js";
import { HeldAnswers } from "./held-answers.js";
import { INDEX_GAP, readByAgent } from "./indexed.js";
import { ocsfOf } from "./ocsf.js";
import { FILTER_FIELDS, type Filter, passes, type RecordRow, rowOf } from "./rows.js";
import { Selected } from "./selection.js";

export interface Listed {
  readonly error?: Problem;
  readonly not_checked: readonly string[];
}

/** `event` is there if `ocsf` was asked for. */
type Emit = (row: RecordRow, event?: JsonObject) => unknown;

export interface ListOptions extends Filter {
  /** Only the records of this run: its id, the start of just one, or `last`. */
  readonly run?: string;
  /** Only records with one of these findings. */
  readonly findings?: readonly FindingType[];
  /** Whether the audit's source is being followed, so that rows are given whenever it has caught up. */
  readonly follow?: boolean;
  /** Leaves out the arguments of calls, and the messages that may quote them. */
  readonly redact?: boolean;
  /** Also gives each record as an OCSF event, with these names for keys. */
  readonly ocsf?: { nameOf?(key: Did): string | undefined };
  /** Lists only what lies past it, and moves it on. The audit must be of one log. */
  readonly cursor?: Cursor;
}

type Item = { readonly row: RecordRow; readonly event?: JsonObject };

/** A listing that is killed repeats at most this many rows. */
const ROWS_A_SAVE = 1000;

function itemOf(reviewed: Reviewed, { redact, ocsf }: ListOptions): Item {
  const { record } = reviewed;
  const whole = rowOf(reviewed);
  const isQuoting = whole.detail === record.attachment?.message;
  const row = redact ? { ...whole, args: null, rule: undefined, detail: isQuoting ? null : whole.detail } : whole;
  return { row, event: ocsf && ocsfOf(record, row, ocsf.nameOf) };
}

const checkOptions = closedOptions<ListOptions>("the listing's options", {
  ...FILTER_FIELDS,
  run: "any",
  findings: "list",
  follow: "any",
  redact: "any",
  ocsf: "any",
  cursor: "any",
});

/** Runs the audit. */
export async function listRecords(audit: Audit, filter: ListOptions, emit: Emit): Promise<Listed> {
  checkOptions(filter);
  const { follow, findings, cursor, run } = filter;
  if (cursor && audit.logs.length !== 1) throw usage("a cursor is for one log");
  // A later record can add a finding to one that the cursor has passed.
  if (cursor && findings) throw usage("a cursor cannot be used with a filter on findings");
  audit.rewind();
  const kept = new HeldAnswers<Item>(audit.scratch);
  const fates = new Fates(audit.scratch);
  // With an agent, `last` is that agent's latest run.
  const agent = filter.descendants ? undefined : filter.agent;
  const selected = run === undefined ? undefined : new Selected(audit.scratch, { run, agent });
  const release = async (logs: readonly LogSummary[]): Promise<Problem | undefined> => {
    const log = logs[0] as LogSummary;
    const misfit = cursor?.misfit(logs[0] as LogSummary);
    if (misfit) return misfit;
    selected?.settle(logs);
    let last: RecordRow | undefined;
    let count = 0;
    const save = async (): Promise<void> =>
      last && cursor?.save({ ledger: log.ledger as string, seq: last.seq, id: last.id });
    for (const { row, event } of kept.believed(logs)) {
      if (findings && !findings.some((type) => audit.hasFound(type, row))) continue;
      if (selected && !selected.has(row)) continue;
      const fate = row.verdict === "needs-human" ? fates.of(row, logs) : undefined;
      try {
        await emit(fate ? { ...row, fate } : row, event);
      } catch (error) {
        // This only spares the next run some repeats, so its own failure must not hide the first.
        await save().catch(() => undefined);
        throw error;
      }
      last = row;
      if (++count % ROWS_A_SAVE === 0) await save();
    }
    await save();
    kept.clear();
    return undefined;
  };
  const result = await audit.run({
    onRecord(reviewed) {
      fates.take(reviewed);
      selected?.take(reviewed);
      if ((cursor?.isNew(reviewed.record) ?? true) && passes(filter, reviewed))
        kept.add(reviewed, itemOf(reviewed, filter));
    },
    async onBatch(size) {
      if (!follow || size > 0) return false;
      const logs = audit.logs.map((log) => log.summary());
      return logs.some(({ problem }) => problem) || (await release(logs)) !== undefined;
    },
  });
  const misfit = await release(result.logs);
  return misfit ? { ...result, error: gravest([result.error, misfit]) } : result;
}

/** Whether a ledger's index of agents can answer this, with no audit of the other records. */
export function isIndexed({ agent, descendants, token, follow, findings, cursor, run }: ListOptions): boolean {
  return agent !== undefined && !(descendants || token || follow || findings || cursor || run);
}

/** For a filter that `isIndexed`. */
export async function listIndexed(ledger: Ledger, trust: Trust, filter: ListOptions, emit: Emit): Promise<Listed> {
  const error = await readByAgent(ledger, filter.agent as string, new Recorders(trust), async (reviewed) => {
    if (!passes(filter, reviewed)) return;
    const { row, event } = itemOf(reviewed, filter);
    await emit(row, event);
  });
  const prune = await pruneOf(ledger);
  return {
    error,
    not_checked: [
      INDEX_GAP,
      ...prunedGaps([{ name: ledger.place, pruned: prune && { to: prune.payload.size, by: prune.signer } }]),
    ],
  };
}
