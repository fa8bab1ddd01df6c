/** Shows the findings by type, with the most serious first. */
import { clip } from "../../../core/base/refusal.js";
import { FINDINGS, type Finding, type FindingType } from "../../check/findings.js";
import { BY_GRAVITY, GRAVE } from "../../queries/incident/from-findings.js";
import { figure } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Html, html } from "../html.js";
import { findingLink, leftOut, message, recordLink, type Section, table, tag, who } from "../parts.js";

export const findingTag = (type: FindingType): Html => tag(GRAVE.includes(type) ? "bad" : "warn", type);

function group(report: Report, type: FindingType): Html {
  const found = report.findings.filter((finding) => finding.type === type);
  const total = report.findingCounts[type] ?? 0;
  const rows = table<Finding>(
    [
      { head: "Record", width: "slim", cell: ({ log, record }) => recordLink(report, { log, seq: record }) },
      {
        head: "Agent",
        width: "mid",
        cell: ({ agent }) => (agent ? who(report, agent) : html`<span class="dim">none verified</span>`),
      },
      { head: "Detail", cell: (finding) => message(report, clip(finding.message, 400)) },
    ],
    found,
  );
  const listed = listedWith(report, type);
  const which =
    listed < total
      ? `${figure(listed)} of the ${figure(total)} records`
      : total > 1
        ? `all ${figure(total)} records`
        : "its record";
  return html`<details ${(total <= 5 || GRAVE.includes(type)) && html`open`}>
    <summary>${findingTag(type)} <b>${figure(total)}</b> · ${FINDINGS[type]} · ${findingLink(type, `show ${which}`)}</summary>${rows}
    ${leftOut(found.length, total, "findings", html`These are the earliest. The table of records has ${findingLink(type, which)}.`)}</details>`;
}

export const typesFound = ({ findingCounts }: Report): FindingType[] =>
  BY_GRAVITY.filter((type) => findingCounts[type]);

/** How many of the listed records have this finding. */
export const listedWith = ({ records }: Report, type: FindingType): number =>
  [...records.values()].filter(({ findings }) => findings.includes(type)).length;

export function findingsSection(report: Report): Section {
  const groups = typesFound(report).map((type) => group(report, type));
  const body =
    groups.length > 0
      ? groups
      : html`<p class="dim">None in the ${report.part ? "part of the log that this page covers" : "records that verified"}.</p>`;
  return { id: "findings", title: "Findings", body };
}
