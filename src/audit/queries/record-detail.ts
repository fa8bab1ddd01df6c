/** One record, with all that the rest of its log says about it. */

import { Refusal } from "../../core/base/refusal.js";
import { archiveOf } from "../../core/statements/retention.js";
import type { Payload } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { isKind } from "../../ledger/records/record.js";
import type { Audit, AuditResult } from "../check/audit.js";
import type { Finding } from "../check/findings.js";
import { type Fate, Fates } from "./fates.js";

export interface RecordDetail extends Reviewed {
  readonly outcome: Payload<"outcome"> | undefined;
  /** For a call that stopped for a human. */
  readonly fate: Fate | undefined;
  readonly findings: readonly Finding[];
}

/** Runs the audit of one log. There is no detail of a record that does not verify. */
export async function recordDetailOf(
  audit: Audit,
  seq: number,
): Promise<{ result: AuditResult; detail?: RecordDetail }> {
  const found: { subject?: Reviewed; ending?: Payload<"outcome"> } = {};
  audit.rewind();
  const fates = new Fates(audit.scratch);
  const result = await audit.run({
    onRecord(reviewed) {
      fates.take(reviewed);
      const { record } = reviewed;
      if (record.seq === seq) found.subject = reviewed;
      if (isKind(record, "outcome") && record.payload.of === seq) found.ending ??= record.payload;
    },
  });
  const { subject, ending } = found;
  const file = archiveOf(audit.logs[0]?.prune, seq);
  const verified = result.logs[0]?.verified ?? 0;
  if (file && !result.error)
    throw new Refusal("usage", `record ${seq} is in the archive ${file}`, {
      hint: "audit the ledger with its archives",
      topic: "in_archive",
    });
  if (!subject || seq > verified) return { result };
  const findings = [...audit.scratch.each<Finding>("SELECT * FROM findings WHERE record = ?", seq)];
  return {
    result,
    detail: {
      ...subject,
      findings,
      fate: fates.of({ log: 0, seq }, result.logs),
      outcome: ending && ending.seq <= verified ? ending : undefined,
    },
  };
}
