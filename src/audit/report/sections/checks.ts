/** What the audit read, whom it trusted, and what it could not check. */
import type { LogSummary } from "../../check/log-audit.js";
import { counted, figure, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import { type Section, when, whoInFull } from "../parts.js";

const RECORDERS_SHOWN = 10;

const fact = (name: string, value: Content): Html => html`<dt>${name}</dt><dd>${value}</dd>`;

/** Shows a log's ledger, recorders and hashes only if every record that was read from it verified. */
function logFacts(report: Report, log: LogSummary, at: number): Content {
  const { name, verified, records, recorders, checkpoint, problem, shared, pruned } = log;
  const several = report.result.logs.length > 1;
  const state = `${counted(Math.max(0, verified - (pruned?.to ?? 0)), "record")} verified${several && problem ? `; ${problem.message}` : ""}`;
  const overlap = shared && `. Its records ${shared.from} to ${shared.to} are counted once, in log ${shared.log + 1}`;
  const title = fact(several ? `Log ${at + 1}` : "Log", html`<bdi>${name}</bdi>: ${state}${overlap}`);
  if (verified === 0 || verified < records) return title;
  const more = recorders.length - RECORDERS_SHOWN;
  return [
    title,
    fact("Ledger", html`<code>${log.ledger}</code>`),
    pruned && fact("Starts at", `record ${pruned.to + 1}; ${nameIn(report, pruned.by)} pruned those before it`),
    fact("Recorded by", [
      recorders.slice(0, RECORDERS_SHOWN).map((did) => html`<div>${whoInFull(report, did)}</div>`),
      more > 0 && `and ${figure(more)} more`,
    ]),
    fact("Checkpoint", checkpoint === null ? "none" : `matches the first ${counted(checkpoint, "record")}`),
    fact(`Id of record ${verified}`, html`<code>${log.head}</code>`),
  ];
}

export function checksSection(report: Report): Section {
  const { result, roots, timeline } = report;
  const body = html`<dl class="facts">
    ${timeline && fact(report.part ? "Period shown, UTC" : "Period, UTC", `${when(timeline.first)} to ${when(timeline.last)}`)}
    ${
      roots.length > 0 &&
      fact(
        "Trusted roots",
        roots.map((did) => html`<div>${whoInFull(report, did)}</div>`),
      )
    }
    ${result.logs.map((log, at) => logFacts(report, log, at))}</dl>
    <h3>What this audit could not check</h3>
    <ul class="dim">${result.not_checked.map((gap) => html`<li>${gap}</li>`)}
    <li>anything that was done without passing through a gate that writes to ${result.logs.length > 1 ? "these logs" : "this log"}</li></ul>`;
  return { id: "checks", title: "What was checked", body };
}
