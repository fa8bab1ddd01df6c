/** Listing records: each verified one that passes a filter is handed to a writer. */

import type { Ledger } from "../../ledger/ledger.js";
import type { Audit } from "../check/audit.js";
import type { FindingType } from "../check/findings.js";
import type { Problem } from "../check/problem.js";
import { Recorders, type Trust } from "../check/trust.js";
import { HeldAnswers } from "./held-answers.js";
import { INDEX_GAP, readByAgent } from "./indexed.js";
import { type Filter, passes, type RecordRow, rowOf } from "./rows.js";

export interface Listed {
  readonly error?: Problem;
  readonly not_checked: readonly string[];
}

type Emit = (row: RecordRow) => unknown;

export interface ListOptions extends Filter {
  /** Only records with one of these findings. */
  readonly findings?: readonly FindingType[];
  /** Whether the audit's source is being followed, so that rows are given whenever it has caught up. */
  readonly follow?: boolean;
}

/** Runs the audit. */
export async function listRecords(audit: Audit, filter: ListOptions, emit: Emit): Promise<Listed> {
  const { follow, findings } = filter;
  const kept = new HeldAnswers<RecordRow>(audit.scratch);
  const result = await audit.run({
    onRecord(reviewed) {
      if (passes(filter, reviewed)) kept.add(reviewed, rowOf(reviewed));
    },
    async onBatch(size) {
      if (!follow || size > 0) return false;
      const logs = audit.logs.map((log) => log.summary());
      if (logs.some(({ problem }) => problem)) return true;
      for (const row of kept.believed(logs)) await emit(row);
      kept.clear();
      return false;
    },
  });
  for (const row of kept.believed(result.logs)) {
    if (findings?.some((type) => audit.hasFound(type, row)) ?? true) await emit(row);
  }
  return result;
}

/** Whether a ledger's index of agents can answer this, with no audit of the other records. */
export function isIndexed({ agent, descendants, token, follow, findings }: ListOptions): boolean {
  return agent !== undefined && !(descendants || token || follow || findings);
}

/** For a filter that `isIndexed`. */
export async function listIndexed(ledger: Ledger, trust: Trust, filter: Filter, emit: Emit): Promise<Listed> {
  const error = await readByAgent(ledger, filter.agent as string, new Recorders(trust), async (reviewed) => {
    if (passes(filter, reviewed)) await emit(rowOf(reviewed));
  });
  return { error, not_checked: [INDEX_GAP] };
}
