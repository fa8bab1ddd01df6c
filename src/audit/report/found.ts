/** The findings that the page counts and lists. In a report on a part of the log, they are that part's alone. */
import type { AuditResult } from "../check/audit.js";
import { FINDINGS_LISTED, type Finding, type FindingType } from "../check/findings.js";
import type { TempStore } from "../check/temp-store.js";
import { BY_GRAVITY, GRAVE } from "../queries/incident/from-findings.js";

const FINDINGS_SHOWN = 20;

export interface Found {
  /** The first few findings of each type, and more of a grave one. */
  readonly findings: readonly Finding[];
  readonly findingCounts: AuditResult["finding_counts"];
}

export function findingsOf(scratch: TempStore): Found {
  const tally = "SELECT type, count(*) AS count FROM findings GROUP BY type";
  const counts = [...scratch.each<{ type: FindingType; count: number }>(tally)];
  const earliest = "SELECT * FROM findings WHERE type = ? ORDER BY log, record LIMIT ?";
  return {
    findings: BY_GRAVITY.flatMap((type) => [
      ...scratch.each<Finding>(earliest, type, GRAVE.includes(type) ? FINDINGS_LISTED : FINDINGS_SHOWN),
    ]),
    findingCounts: Object.fromEntries(counts.map(({ type, count }) => [type, count])),
  };
}
