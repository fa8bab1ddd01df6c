/** How one input spread: the calls that produced it, and each call downstream. */

import { counted, figure, nameIn } from "../../queries/incident/incident.js";
import { type Card, diagram } from "../diagram.js";
import type { Report, Trace, TracedCall } from "../gather.js";
import { type Content, html } from "../html.js";
import { anchorOf } from "../listed.js";
import { leftOut, numberOf, placeColumns, recordLink, resultTag, type Section, table, when } from "../parts.js";
import { agentCell } from "./records.js";

const CALLS_DRAWN = 14;
const INPUT = "input";
const REST = html`<code>trustchain audit trace</code> lists them all.`;

function causeOf(report: Report, { distance, after }: TracedCall): string {
  if (distance === 0) return "produced the input";
  return after ? `relied on record ${numberOf(report, after)}` : "relied on the input";
}

function callCard(report: Report, call: TracedCall, from: string[]): Card {
  const { agent, action, distance, verdict, time } = call;
  return {
    id: anchorOf(call),
    from,
    tone: distance > 0 && verdict === "allowed" ? "warn" : "plain",
    body: html`<p>${resultTag(call)}<b title="${agent}">${agent ? nameIn(report, agent) : "no proof"}</b></p>
      <p><bdi>${action}</bdi></p><p class="dim">${causeOf(report, call)}</p>
      <p class="dim">${recordLink(report, call)} · ${when(time).slice(0, 16)}</p>`,
  };
}

function cardsOf(report: Report, { input, producers, downstream }: Trace): Card[] {
  const drawn = downstream.items.slice(0, CALLS_DRAWN);
  const ids = new Set([...producers.items, ...drawn].map(anchorOf));
  // Calls are drawn nearest first. So if a call's cause is not drawn, that cause produced the input, and the arrow
  // starts from the input's card.
  const parentOf = ({ after }: TracedCall): string => (after && ids.has(anchorOf(after)) ? anchorOf(after) : INPUT);
  const body = html`<p><b>The input</b></p><p><code>${input}</code></p>`;
  return [
    ...producers.items.map((call) => callCard(report, call, [])),
    { id: INPUT, from: producers.items.map(anchorOf), tone: "origin", body },
    ...drawn.map((call) => callCard(report, call, [parentOf(call)])),
  ];
}

function callTable(report: Report, calls: readonly TracedCall[], cause: (call: TracedCall) => string): Content {
  return table<TracedCall>(
    [
      ...placeColumns(report),
      { head: "Result", width: "mid", cell: resultTag },
      { head: "Agent", width: "mid", cell: (call) => agentCell(report, call) },
      { head: "Detail", cell: (call) => html`<b><bdi>${call.action}</bdi></b> ${cause(call)}` },
    ],
    calls,
  );
}

function spread(report: Report, trace: Trace): Content {
  const { producers, downstream } = trace;
  const rows = callTable(report, [...producers.items, ...downstream.items], (call) => causeOf(report, call));
  return html`${leftOut(producers.items.length, producers.total, "calls that produced it", REST)}
    ${leftOut(CALLS_DRAWN, downstream.total, "calls", "The nearest are drawn, and the list below goes further.")}
    ${diagram("trace", "The calls downstream of the input", cardsOf(report, trace))}
    <details><summary>The calls as a list</summary>${rows}
    ${leftOut(downstream.items.length, downstream.total, "calls", REST)}</details>`;
}

function reachOf({ downstream, agents, allowed, gaps }: Trace): string {
  if (downstream.total === 0)
    return gaps.length > 0 ? "This trace cannot tell whether any call is downstream" : "No verified call is downstream";
  const calls = `${counted(downstream.total, "call")} by ${counted(agents, "agent")}`;
  return `${gaps.length > 0 ? "At least " : ""}${calls} relied on it, directly or through other calls; ${figure(allowed)} allowed`;
}

function gapsPart(report: Report, { gaps, possible }: Trace): Content {
  if (gaps.length === 0) return undefined;
  const cause = (call: TracedCall): string => (call.after ? causeOf(report, call) : "its inputs are gone");
  return html`<div class="note warn"><h3>The trace is incomplete</h3>
    <ul>${gaps.map((gap) => html`<li>Not checked: ${gap}</li>`)}</ul></div>
    ${
      possible.total > 0 &&
      html`<p><b>${counted(possible.total, "call")} may be downstream.</b></p>${callTable(report, possible.items, cause)}
      ${leftOut(possible.items.length, possible.total, "calls", REST)}`
    }`;
}

export function traceSection(report: Report, trace: Trace): Section {
  const { input, producers, downstream } = trace;
  const body = html`<p class="dim">SHA-256 <code>${input}</code></p><p><b>${reachOf(trace)}.</b></p>
    <p class="dim">This covers declared inputs only, so a call that used it without saying so is not here.
    Each call is shown with its shortest path from the input.</p>
    ${producers.total + downstream.total > 0 && spread(report, trace)}${gapsPart(report, trace)}`;
  return { id: "trace", title: "Trace of an input", body };
}
