/** Shows the findings by type, with the most serious first. */
import { clip } from "../../../core/base/refusal.js";
import { FINDINGS, type Finding, type FindingType } from "../../check/findings.js";
import { type Html, html } from "../html.js";
import { figure, leftOut, message, recordLink, type Section, table, tag, type View, who } from "../parts.js";

/** These findings mean that a call ran which should not have. */
const GRAVE: readonly FindingType[] = ["wrongly-allowed", "double-spend", "after-compromise", "after-revocation"];

export const findingTag = (type: FindingType): Html => tag(GRAVE.includes(type) ? "bad" : "warn", type);

function group(view: View, type: FindingType): Html {
  const found = view.findings.filter((finding) => finding.type === type);
  const total = view.result.finding_counts[type] ?? 0;
  const rows = table<Finding>(
    [
      { head: "Record", width: "slim", cell: ({ log, record }) => recordLink(view, { log, seq: record }) },
      {
        head: "Agent",
        width: "mid",
        cell: ({ agent }) => (agent ? who(view, agent) : html`<span class="dim">none verified</span>`),
      },
      { head: "Detail", cell: (finding) => message(view, clip(finding.message, 400)) },
    ],
    found,
  );
  return html`<details ${(total <= 5 || GRAVE.includes(type)) && html`open`}>
    <summary>${findingTag(type)} <b>${figure(total)}</b> · ${FINDINGS[type]}</summary>${rows}
    ${leftOut(found.length, total, "findings", "These are the earliest.")}</details>`;
}

export function typesFound({ result }: View): FindingType[] {
  const types = new Set([...GRAVE, ...(Object.keys(FINDINGS) as FindingType[])]);
  return [...types].filter((type) => result.finding_counts[type]);
}

export function findingsSection(view: View): Section {
  const groups = typesFound(view).map((type) => group(view, type));
  const body = groups.length > 0 ? groups : html`<p class="dim">None in the records that verified.</p>`;
  return { id: "findings", title: "Findings", body };
}
