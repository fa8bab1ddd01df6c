/** What `audit log` does: hand each verified record that passes a filter to a writer. */

import { auditOf, auditOptionsOf } from "../../cli/commands/audit/shared.js";
import type { AuditFlags } from "../../cli/flags/audit.js";
import type { Audit } from "../check/audit.js";
import type { FindingType } from "../check/findings.js";
import { withSources } from "../check/log-file.js";
import type { Problem } from "../check/problem.js";
import { Recorders } from "../check/trust.js";
import { HeldAnswers } from "./held-answers.js";
import { INDEX_GAP, readByAgent } from "./indexed.js";
import { type Filter, passes, type Row, rowOf } from "./rows.js";

export interface Listed {
  readonly error?: Problem;
  readonly not_checked: readonly string[];
}

type Emit = (row: Row) => Promise<void>;

type ListFlags = AuditFlags & { follow?: boolean; full?: boolean; finding?: readonly FindingType[] };

async function listAudited(audit: Audit, filter: Filter, { follow, finding }: ListFlags, emit: Emit): Promise<Listed> {
  const kept = new HeldAnswers<Row>(audit.scratch);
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
    if (finding?.some((type) => audit.hasFound(type, row)) ?? true) await emit(row);
  }
  return result;
}

export function listRecords(flags: ListFlags, logs: readonly string[], filter: Filter, emit: Emit): Promise<Listed> {
  const { follow, full, finding, checkpoint, audited } = flags;
  return withSources(flags, logs, async (opened) => {
    const { agent, descendants, token } = filter;
    if (!opened.ledger || !agent || descendants || token || follow || full || finding || checkpoint || audited) {
      return auditOf(flags, opened, (audit) => listAudited(audit, filter, flags, emit));
    }
    const options = await auditOptionsOf(flags, opened);
    const error = await readByAgent(opened.ledger, agent, new Recorders(options), async (reviewed) => {
      if (passes(filter, reviewed)) await emit(rowOf(reviewed));
    });
    return { error, not_checked: [INDEX_GAP] };
  });
}
