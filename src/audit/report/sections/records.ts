/** The table of records, and the form that filters it. */

import { GRAVE } from "../../queries/incident/from-findings.js";
import { counted, figure, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import type { Listed, Listing } from "../listed.js";
import { anchorOf } from "../listed.js";
import type { Brief } from "../notes.js";
import { type Column, leftOut, message, placeColumns, type Section, table, VERDICTS, who } from "../parts.js";
import { wasStopped } from "../topic.js";
import { callText, fateText, resultsOf, resultTags, ruleText } from "./call.js";
import { chainPart } from "./chain.js";
import { findingTag, listedWith, typesFound } from "./findings.js";

const groupsOf = (row: Listed): string[] => resultsOf(row).map(({ words }) => words);

/** Shows who made a call. If the proof did not verify, the name is marked as only claimed. */
export function agentCell(report: Report, { agent, claimed_agent: claimed }: Brief): Content {
  if (agent) return who(report, agent);
  return claimed && html`<span class="dim">unverified</span> <small>claims to be ${message(report, claimed)}</small>`;
}

/** The lines under a call: its fate, why it was blocked, or how it ended. */
function aftermath(report: Report, row: Listed): Content {
  const { action, code, detail, rule, fate, outcome } = row;
  const codeText = code && html` (<code>${code}</code>)`;
  const lines: Content[] = [];
  if (fate) lines.push(fateText(report, row), rule && ruleText(report, row));
  else if (wasStopped(row))
    lines.push(html`It did not run. ${(rule || action !== null) && ruleText(report, row)}${codeText}`);
  else lines.push(action !== null && detail && message(report, detail), code && [ruleText(report, row), codeText]);
  if (outcome && !["ok", "ended"].includes(outcome.status)) lines.push(html`Ended with <code>${outcome.status}</code>`);
  return lines.map((line) => line && html`<small>${line}</small> `);
}

function detailCell(report: Report, row: Listed): Content {
  const { log, action, detail, findings, outcome } = row;
  // A link to the outcome's record leads to its call.
  const ending = outcome && anchorOf({ log, seq: outcome.seq });
  return [
    ending && !report.records.has(ending) && html`<span id="${ending}"></span>`,
    action === null && detail && html`${message(report, detail)} `,
    html`${callText(report, row)} `,
    findings.map((type) => html`${findingTag(type)} `),
    aftermath(report, row),
    chainPart(report, row),
  ];
}

function leftOutText({ kind, verdict, count }: Listing["leftOut"][number]): string {
  return verdict ? `${counted(count, "call")} (${VERDICTS[verdict].words})` : counted(count, `${kind} record`);
}

function leftOutNote(report: Report): Content {
  const { records: total } = report.part ?? report.result;
  const untold = report.leftOut.reduce((sum, { count }) => sum + count, 0);
  const missing = typesFound(report)
    .map((type) => ({ type, count: (report.findingCounts[type] ?? 0) - listedWith(report, type) }))
    .filter(({ count }) => count > 0);
  const isGraveCut = missing.some(({ type }) => GRAVE.includes(type));
  const findings = missing.map(({ type, count }) => `${figure(count)} ${type}`).join(", ");
  const rest = html`Those are ${report.leftOut.map(leftOutText).join(", ")}.
    ${findings ? `Findings on those records: ${findings}.` : "None has a finding."}
    <b>${isGraveCut ? "There are more grave records than a page can hold." : "No record with a grave finding is left out."}</b>
    The filter searches only what is shown; <code>trustchain audit log</code> searches every record.`;
  return leftOut(total - untold, total, "verified records", rest);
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
  const results = [...new Set(records.flatMap(groupsOf))].sort().map((group) => [group, group] as const);
  return html`<form id="filters" autocomplete="off" hidden>
    <input name="words" type="search" aria-label="Filter by words" placeholder="Filter by any text">
    ${choice("agent", "every agent", agents)}${choice("finding", "with or without a finding", findings)}
    ${choice("result", "every result", results)}<output name="shown" class="dim"></output></form>`;
}

export function recordsSection(report: Report): Section {
  const records = [...report.records.values()];
  const callers = new Set(records.filter(({ kind }) => kind === "action").map(({ agent }) => agent));
  // The first screen of a run has named its agent.
  const isAgentKnown = report.part?.run?.agent && callers.size === 1;
  const agent: Column<Listed> = { head: "Agent", width: "mid", cell: (row) => agentCell(report, row) };
  const rows = table<Listed>(
    [
      ...placeColumns(report, false),
      { head: "Result", width: "mid", cell: resultTags },
      ...(isAgentKnown ? [] : [agent]),
      { head: "Detail", cell: (row) => detailCell(report, row) },
    ],
    records,
    (row) => html`id="${anchorOf(row)}" data-results="${groupsOf(row).join("|")}" data-agent="${row.agent}"
      data-findings="${row.findings.join(" ")}"`,
  );
  const body = html`<p class="dim">A call and its outcome are one row, which opens to its chain. Long texts are cut at “…”, and
    <code>trustchain audit show N</code> gives a record in full.</p>${leftOutNote(report)}${filters(report, records)}
    <div class="scroll" tabindex="0" role="region" aria-label="Records">${rows}</div>`;
  return { id: "records", title: "Records", body };
}
