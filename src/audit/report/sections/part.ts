/** What the first screen says when the report is about a part of the log. */
import { clip } from "../../../core/base/refusal.js";
import { counted, countedWere, figure, nameIn } from "../../queries/incident/incident.js";
import type { Run } from "../../queries/runs.js";
import type { LogPart, Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import { when } from "../parts.js";
import { clipPath } from "../subject.js";
import { workSummary } from "./work.js";

/** A grave finding comes before the work of a run. */
export function partHeadline(report: Report, { run, work, incidents: [first], records }: LogPart): string {
  if (run && work && !first?.grave) return workSummary(report, run, work);
  if (first) return first.text;
  if (records === 0) return "No record is in this part of the log";
  return `No findings in this part of the log: ${countedWere(report.timeline?.calls.allowed ?? 0, "call")} allowed`;
}

function runFacts({ sandboxed, command, project, started, until, ended }: Run): Html {
  const end = until.startsWith(started.slice(0, 10)) ? when(until).slice(11) : when(until);
  const what = command === null ? "It" : html`<code>${clip(command, 200)}</code>`;
  const where = project !== null && html` in <code>${clipPath(project)}</code>`;
  const ending = ended === null ? ". No end is on record." : html`, and ended with <code>${ended}</code>.`;
  return html`${what} ran${where} from ${when(started)} to ${end} UTC${sandboxed ? ending : ". No sandbox is on record for it."}`;
}

export function coversPart(report: Report, { selection, run, records }: LogPart): Html {
  const { agent, since } = selection;
  const id = run?.id ?? selection.run;
  const terms = [
    id === undefined ? "the records" : html`run <code title="${id}">${id.slice(0, 12)}</code>`,
    agent && html` of <b title="${agent}">${nameIn(report, agent)}</b>`,
    since !== undefined && ` since ${when(since)} UTC`,
  ];
  return html`<p id="covers" class="dim">This page covers only ${terms}: ${figure(records)} of
    ${counted(report.result.records, "verified record")}. ${run && !run.ended?.startsWith("refused") && runFacts(run)}</p>`;
}

/** A part that looks quiet must not hide a leak, a pause or a grave finding in the rest of the log. */
export function wholeLogPart({ headline }: Report, { incidents }: LogPart): Content {
  const untold = headline.incidents.filter(
    ({ grave, state, text }) => (grave || state) && incidents.every((own) => own.text !== text),
  );
  if (untold.length === 0) return undefined;
  return html`<div id="whole" class="note ${untold.some(({ grave }) => grave) ? "bad" : "warn"}"><h3>In the whole log</h3>
    <ul>${untold.map(({ text }) => html`<li>${text}</li>`)}</ul>
    <small>A report on the whole log tells more.</small></div>`;
}
