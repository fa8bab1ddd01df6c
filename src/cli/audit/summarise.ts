/** What `audit` and `audit verify` do. */

import { withSources } from "../../audit/check/log-file.js";
import { checkEvidence, type EvidenceResult } from "../../audit/evidence/evidence-check.js";
import { auditOf, auditOptionsOf, noteGaps } from "../commands/audit/shared.js";
import type { AuditFlags } from "../flags/audit.js";
import { usage } from "../framework/command.js";
import type { Output } from "../io/output.js";
import { type Line, styled } from "../io/terminal.js";
import { summaryLines } from "../views/audit.js";
import { rowLine, TABLE_HEAD } from "../views/rows.js";

function evidenceLines({ ok, records, ledger, checkpoint }: EvidenceResult, out: Output): Line[] {
  if (!ok) return [];
  const verdict = `${records.length} record(s) are in the checkpoint of ${ledger} at ${checkpoint} records`;
  return [[styled("green", "genuine: "), verdict], "", TABLE_HEAD, ...records.map((row) => rowLine(row, out.who))];
}

export function summarise(flags: AuditFlags, logs: readonly string[], out: Output): Promise<number> {
  return withSources(
    flags,
    logs,
    async (opened) => {
      if (opened.evidence && (flags.failOn ?? flags.audited))
        throw usage("--fail-on and --audited need a whole log, and this is an evidence file");
      const result = opened.evidence
        ? checkEvidence(opened.evidence, await auditOptionsOf(flags, opened))
        : await auditOf(flags, opened, (audit) => audit.run());
      if (!out.json)
        for (const line of "logs" in result ? summaryLines(result, out.who) : evidenceLines(result, out))
          out.print(line);
      if (result.error) return out.fail(result.error, result);
      out.result(result);
      noteGaps(result.not_checked, out);
      return 0;
    },
    true,
  );
}
