/** An audit's summary. */
import { type AuditResult, FINDINGS, type FindingType, type LogSummary } from "../../audit/index.js";
import { clip } from "../../core/index.js";
import { columns, type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

const FINDINGS_SHOWN = 5;

const tallied = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ") || "none";

function logLines({ name, ledger, verified, recorders, checkpoint, counts, problem }: LogSummary, who: Names): Line[] {
  const label = !problem
    ? styled("green", "intact: ")
    : problem.code === "untrusted_recorder"
      ? styled("red", "not trusted: ")
      : problem.kind === "Tampered"
        ? styled("red", "tampered: ")
        : styled("yellow", "incomplete: ");
  const rows = [
    ["ledger", verified > 0 && ledger],
    ["period", counts?.from && `${counts.from} to ${counts.until}`],
    ["recorded by", counts && recorders.map(who.full).join(", ")],
    ["records", counts && tallied(counts.kinds)],
    ["calls", counts && tallied(counts.calls)],
    ["checkpoint", checkpoint !== null && `matches at ${checkpoint} records`],
  ];
  return [
    [label, `${name}: ${verified} record(s) verified`],
    ...columns(
      rows.filter((row): row is string[] => Boolean(row[1])),
      "  ",
    ),
  ];
}

function findingLines({ logs, findings, finding_counts }: AuditResult, who: Names): Line[] {
  return Object.entries(finding_counts).flatMap(([type, count]): Line[] => [
    [styled("yellow", `${count} ${type}`), `: ${FINDINGS[type as FindingType]}`],
    ...findings
      .filter((finding) => finding.type === type)
      .slice(0, FINDINGS_SHOWN)
      .map(({ log, record, agent, message }) => {
        const place = `${logs.length > 1 ? `${logs[log]?.name} ` : ""}record ${record}`;
        return `  ${place}${agent ? `, ${who.short(agent)}` : ""}: ${who.briefly(clip(message, 200))}`;
      }),
    ...(count > FINDINGS_SHOWN
      ? [`  and ${count - FINDINGS_SHOWN} more; audit log --finding ${type} lists them all`]
      : []),
  ]);
}

export function summaryLines(result: AuditResult, who: Names): Line[] {
  const findings = findingLines(result, who);
  const none = result.records > 0 ? ["", "No findings."] : [];
  return [...result.logs.flatMap((log) => logLines(log, who)), ...(findings.length > 0 ? ["", ...findings] : none)];
}
