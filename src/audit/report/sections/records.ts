/** The table of records, and the form that filters it. */

import { GRAVE } from "../../queries/incident/from-findings.js";
import { counted, figure, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import type { Listed, Listing } from "../listed.js";
import { anchorOf } from "../listed.js";
import type { Brief } from "../notes.js";
import { leftOut, message, placeColumns, resultTag, type Section, table, VERDICTS, who } from "../parts.js";
import { chainPart } from "./chain.js";
import { findingTag, listedWith, typesFound } from "./findings.js";

const groupOf = ({ verdict, kind }: Brief): string => (verdict ? VERDICTS[verdict].words : kind);

/** Shows who made a call. If the proof did not verify, the name is marked as only claimed. */
export function agentCell(report: Report, { agent, claimed_agent: claimed }: Brief): Content {
  if (agent) return who(report, agent);
  return claimed && html`<span class="dim">unverified</span> <small>claims to be ${message(report, claimed)}</small>`;
}

function detailCell(report: Report, { action, args, code, detail, findings }: Listed): Content {
  const said = detail && message(report, detail);
  return [
    action === null ? said : html`<b><bdi>${action}</bdi></b> `,
    findings.map((type) => html` ${findingTag(type)} `),
    args && args !== "{}" && html`<code>${args}</code> `,
    (action !== null || code) && html`<small>${code && html`<code>${code}</code> `}${action !== null && said}</small>`,
  ];
}

function leftOutText({ kind, verdict, count }: Listing["leftOut"][number]): string {
  return verdict ? `${counted(count, "call")} (${VERDICTS[verdict].words})` : counted(count, `${kind} record`);
}

function leftOutNote(report: Report): Content {
  const { records, result } = report;
  const missing = typesFound(report)
    .map((type) => ({ type, count: (result.finding_counts[type] ?? 0) - listedWith(report, type) }))
    .filter(({ count }) => count > 0);
  const isGraveCut = missing.some(({ type }) => GRAVE.includes(type));
  const findings = missing.map(({ type, count }) => `${figure(count)} ${type}`).join(", ");
  const rest = html`Those are ${report.leftOut.map(leftOutText).join(", ")}.
    ${findings ? `Findings on those records: ${findings}.` : "None has a finding."}
    <b>${isGraveCut ? "There are more grave records than a page can hold, so it lists no others." : "No record with a grave finding is left out."}</b>
    The filter searches only what is shown; <code>trustchain audit log</code> searches every record.`;
  return leftOut(records.size, result.records, "verified records", rest);
}

function choice(name: string, every: string, options: readonly (readonly [value: string, words: string])[]): Html {
  return html`<select name="${name}" aria-label="Filter by ${name}"><option value="">${every}</option>
    ${options.map(([value, words]) => html`<option value="${value}">${words}</option>`)}</select>`;
}

function filters(report: Report, records: readonly Listed[]): Html {
  const agents = [...new Set(records.flatMap(({ agent }) => agent ?? []))]
    .map((did) => [did, nameIn(report, did)] as const)
    .sort(([a, one], [b, other]) => Number(!report.nameOf(a)) - Number(!report.nameOf(b)) || one.localeCompare(other));
  const findings = typesFound(report).map((type) => [type, type] as const);
  const results = [...new Set(records.map(groupOf))].sort().map((group) => [group, group] as const);
  return html`<form id="filters" autocomplete="off" hidden>
    <input name="words" type="search" aria-label="Filter by words" placeholder="Filter by any text">
    ${choice("agent", "every agent", agents)}${choice("finding", "with or without a finding", findings)}
    ${choice("result", "every result", results)}<output name="shown" class="dim"></output></form>`;
}

export function recordsSection(report: Report): Section {
  const records = [...report.records.values()];
  const rows = table<Listed>(
    [
      ...placeColumns(report, false),
      { head: "Result", width: "mid", cell: resultTag },
      { head: "Agent", width: "mid", cell: (row) => agentCell(report, row) },
      { head: "Detail", cell: (row) => [detailCell(report, row), chainPart(report, row)] },
    ],
    records,
    (row) => html`id="${anchorOf(row)}" data-result="${groupOf(row)}" data-agent="${row.agent}"
      data-findings="${row.findings.join(" ")}"`,
  );
  const body = html`<p class="dim">Each call opens to its chain. Long texts are cut at “…”, and
    <code>trustchain audit show N</code> gives a record in full.</p>${leftOutNote(report)}${filters(report, records)}
    <div class="scroll" tabindex="0" role="region" aria-label="Records">${rows}</div>`;
  return { id: "records", title: "Records", body };
}
