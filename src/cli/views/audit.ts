/** An audit's headline and summary. */
import {
  type ActionCalls,
  type AuditResult,
  FINDINGS,
  type FindingType,
  type Headline,
  type Incident,
  type LogSummary,
} from "../../audit/index.js";
import { clip } from "../../core/index.js";
import { columns, type Line, type Style, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

const FINDINGS_SHOWN = 5;

const tallied = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ") || "none";

function logLines(
  { name, ledger, verified, recorders, checkpoint, counts, problem, pruned }: LogSummary,
  who: Names,
): Line[] {
  const label = !problem
    ? styled("green", "intact: ")
    : problem.code === "untrusted_recorder"
      ? styled("red", "not trusted: ")
      : problem.kind === "Tampered"
        ? styled("red", "tampered: ")
        : styled("yellow", "incomplete: ");
  const rows = [
    ["ledger", verified > 0 && ledger],
    ["starts at", verified > 0 && pruned && `record ${pruned.to + 1}; ${who.short(pruned.by)} pruned those before it`],
    ["period", counts?.from && `${counts.from} to ${counts.until}`],
    ["recorded by", counts && recorders.map(who.full).join(", ")],
    ["records", counts && tallied(counts.kinds)],
    ["calls", counts && tallied(counts.calls)],
    ["checkpoint", checkpoint !== null && `matches at ${checkpoint} records`],
  ];
  return [
    [label, `${name}: ${Math.max(0, verified - (pruned?.to ?? 0))} record(s) verified`],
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

const STYLES: Readonly<Record<Headline["level"], Style>> = {
  broken: "red",
  incomplete: "yellow",
  grave: "red",
  review: "yellow",
  quiet: "green",
};

function actionText({ action, calls, agents, agent_count: count }: ActionCalls, who: Names): string {
  const names = [...agents.map(who.briefly), ...(count > agents.length ? [`${count - agents.length} more`] : [])];
  return `${calls} × ${action || "unnamed"}${count > 0 ? `, by ${names.join(", ")}` : ""}`;
}

function incidentRows({ count, blocked, deeds, state, next }: Incident, who: Names): string[][] {
  const labelled = (label: string, texts: readonly string[]): string[][] =>
    texts.map((text, at) => [at === 0 ? label : "", text]);
  const rest = count - deeds.reduce((sum, { calls }) => sum + calls, 0);
  const more = deeds.length > 0 && rest > 0 ? [`and ${rest} more`] : [];
  return [
    ...labelled(blocked ? "blocked" : "calls", [...deeds.map((group) => actionText(group, who)), ...more]),
    ...labelled("stopped", state ? [`${state.stopped}: ${state.text}`] : []),
    ...labelled(
      "next",
      next.flatMap(({ does, command }) => (command ? [`${does}:`, `  ${command}`] : `${does}.`)),
    ),
  ];
}

function headlineLines({ level, text, integrity, incidents: [first, ...others] }: Headline, who: Names): Line[] {
  const isFaulty = level === "broken" || level === "incomplete";
  // The lesser findings are listed further down.
  const also = others.filter(({ grave, finding }) => grave || !finding).map(({ text }) => ["also", text]);
  return [
    [styled(STYLES[level], text)],
    ...(isFaulty ? [`  ${integrity}`] : []),
    ...(isFaulty && first ? ["", [styled(first.grave ? "red" : "yellow", first.text)]] : []),
    ...(first ? columns([...incidentRows(first, who), ...also], "  ") : []),
  ];
}

export function summaryLines(result: AuditResult & { readonly headline: Headline }, who: Names): Line[] {
  const findings = findingLines(result, who);
  const none = result.records > 0 ? ["", "No findings."] : [];
  return [
    ...headlineLines(result.headline, who),
    "",
    ...result.logs.flatMap((log) => logLines(log, who)),
    ...(findings.length > 0 ? ["", ...findings] : none),
  ];
}
