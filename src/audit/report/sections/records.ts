/** The table of records, and the form that filters it. */
import type { Listed } from "../gather.js";
import { type Content, html } from "../html.js";
import type { Brief } from "../notes.js";
import {
  anchorOf,
  leftOut,
  message,
  placeColumns,
  resultTag,
  type Section,
  table,
  VERDICTS,
  type View,
  who,
} from "../parts.js";
import { findingTag } from "./findings.js";

const groupOf = ({ verdict, kind }: Brief): string => (verdict ? VERDICTS[verdict].words : kind);

/** Shows who made a call. If the proof did not verify, the name is marked as only claimed. */
export function agentCell(view: View, { agent, claimed_agent: claimed }: Brief): Content {
  if (agent) return who(view, agent);
  return claimed && html`<span class="dim">unverified</span> <small>claims to be ${message(view, claimed)}</small>`;
}

function detailCell(view: View, { action, args, code, detail, findings }: Listed): Content {
  const said = detail && message(view, detail);
  return [
    action === null ? said : html`<b><bdi>${action}</bdi></b> `,
    findings.map((type) => html` ${findingTag(type)} `),
    args && args !== "{}" && html`<code>${args}</code> `,
    (action !== null || code) && html`<small>${code && html`<code>${code}</code> `}${action !== null && said}</small>`,
  ];
}

export function recordsSection(view: View): Section {
  const { records, result } = view;
  const groups = [...new Set(records.map(groupOf))].sort();
  const rows = table<Listed>(
    [
      ...placeColumns(view, false),
      { head: "Result", width: "mid", cell: resultTag },
      { head: "Agent", width: "mid", cell: (row) => agentCell(view, row) },
      { head: "Detail", cell: (row) => detailCell(view, row) },
    ],
    records,
    (row) => html`id="${anchorOf(row)}" data-group="${groupOf(row)}"`,
  );
  const chosen = html`They are those cited above, the latest calls that were not allowed, and the latest of all. The filter
    searches only these; <code>trustchain audit log</code> searches every one.`;
  const body = html`<p class="dim">Long texts are cut at “…”. <code>trustchain audit show N</code> gives a record in full.</p>
    ${leftOut(records.length, result.records, "verified records", chosen)}
    <form id="filters" autocomplete="off" hidden>
    <input name="words" type="search" aria-label="Filter by words" placeholder="Filter by agent, action, finding or any text">
    <select name="result" aria-label="Filter by result"><option value="">every result</option>
    ${groups.map((group) => html`<option>${group}</option>`)}</select><output name="shown" class="dim"></output></form>
    <div class="scroll" tabindex="0" role="region" aria-label="Records">${rows}</div>`;
  return { id: "records", title: "Records", body };
}
