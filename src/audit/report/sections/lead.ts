/**
 * This folder has one file for each section of the report.
 *
 * The first screen: what happened, what those calls did, whether the key is stopped, and what to do next.
 */
import { clip } from "../../../core/base/refusal.js";
import type { Did } from "../../../core/crypto/identity.js";
import type { Headline } from "../../queries/incident/headline.js";
import type { ActionCalls, Incident, KeyState } from "../../queries/incident/incident.js";
import { counted, figure, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import { anchorOf } from "../listed.js";
import { findingLink, recordLink, type Tone, when } from "../parts.js";

const TONES: Readonly<Record<Headline["level"], Tone>> = {
  broken: "bad",
  incomplete: "warn",
  grave: "bad",
  review: "warn",
  quiet: "good",
};

const STATES: Readonly<Record<KeyState["stopped"], readonly [Tone, string]>> = {
  yes: ["good", "is stopped"],
  no: ["bad", "is not stopped"],
  unknown: ["warn", "may not be stopped"],
};

const AFTER_TAMPERING =
  "keep this copy as evidence, compare it with an earlier export or a backup, and find out who can write to it";

const toneOf = ({ grave }: Incident): Tone => (grave ? "bad" : "warn");

/** The end of the span leaves out the date if that is the same. */
function spanOf({ first, last }: ActionCalls): string {
  const from = when(first).slice(0, 16);
  const to = when(last).slice(0, 16);
  return from === to ? from : `${from} to ${to.startsWith(from.slice(0, 10)) ? to.slice(11) : to}`;
}

function actionItem(report: Report, group: ActionCalls, leaked: Did | null): Html {
  const { action, calls, agents, agent_count: count, records } = group;
  const names = agents.map((did) => nameIn(report, did));
  const below =
    leaked && agents.length === count && !agents.includes(leaked) && `, on ${nameIn(report, leaked)}'s authority`;
  if (count > agents.length) names.push(`${figure(count - agents.length)} more`);
  const examples = records.map((place) => {
    const args = report.records.get(anchorOf(place))?.args;
    return html`<p class="example"><small>record ${recordLink(report, place)}</small>
      ${args && args !== "{}" && html`<code>${clip(args, 120)}</code>`}</p>`;
  });
  return html`<li><p><b>${figure(calls)} × <bdi>${action || "unnamed"}</bdi></b>${count > 0 && ` by ${names.join(", ")}`}${below}
    <small>${spanOf(group)}</small></p>${examples}</li>`;
}

function callsPart(report: Report, { deeds, count, finding, grave, key }: Incident): Content {
  if (!finding || deeds.length === 0) return undefined;
  const rest = count - deeds.reduce((sum, { calls }) => sum + calls, 0);
  return html`<div id="calls"><h3>${grave ? "What those calls did" : "The calls"}</h3>
    <ul>${deeds.map((group) => actionItem(report, group, key))}</ul>
    <p>${rest > 0 && `${counted(rest, "more record")} with other actions. `}${findingLink(finding, `Show the ${finding} records`)}</p></div>`;
}

function statePart({ state, key }: Incident): Content {
  if (!state) return undefined;
  const [tone, words] = STATES[state.stopped];
  return html`<div id="state" class="note ${tone}"><h3>${key ? "The key" : "Every call"} ${words}</h3><p>${state.text}</p></div>`;
}

function incidentPart(report: Report, incident: Incident): Html {
  const steps = incident.next.map(
    ({ does, command }) => html`<li>${does}${command ? html`:<code>${command}</code>` : "."}</li>`,
  );
  return html`<div class="incident">${callsPart(report, incident)}<div>${statePart(incident)}
    <div id="next"><h3>What to do next</h3><ol>${steps}</ol></div></div></div>`;
}

function alsoPart(incidents: readonly Incident[]): Content {
  const items = incidents.map((incident) => {
    const { text, finding, state } = incident;
    return html`<li class="${toneOf(incident)}">${finding ? findingLink(finding, text) : text}${
      state && state.stopped !== "yes" && html`. <b>It ${STATES[state.stopped][1]}.</b> ${state.text}`
    }</li>`;
  });
  return items.length > 0 && html`<div id="also"><h3>Also in this audit</h3><ul>${items}</ul></div>`;
}

function figures({ result, timeline, agents }: Report): Content {
  if (!timeline) return undefined;
  const { calls } = timeline;
  const shown = Object.entries({
    "Calls allowed": calls.allowed ?? 0,
    "Calls refused": calls.refused ?? 0,
    "Sent to a human": calls["needs-human"] ?? 0,
    "Could not decide": calls["cannot-decide"],
    "Ran with no proof": calls.unauthenticated,
    "Ran unauthorised, observed": calls.observed,
    "Agents that called": agents.total,
    Findings: Object.values(result.finding_counts).reduce((sum, count) => sum + count, 0),
  });
  return html`<dl class="figures">${shown.map(
    ([name, count]) => count !== undefined && html`<div><dt>${name}</dt><dd>${figure(count)}</dd></div>`,
  )}</dl>`;
}

export function leadSection(report: Report): Html {
  const { level, text, integrity, incidents } = report.headline;
  const [first, ...others] = incidents;
  const { error } = report.result;
  const isFaulty = level === "broken" || level === "incomplete";
  const hint = error?.hint ?? (level === "broken" && AFTER_TAMPERING);
  const failure =
    error && html`<p class="note"><bdi>${error.message}</bdi>${hint && html`<br><small>Next: ${hint}</small>`}</p>`;
  const standing = html`<p id="integrity" class="${isFaulty ? TONES[level] : "good"}"><b>${integrity}</b>
    <a href="#checks">What was checked</a></p>`;
  return html`<section id="lead" class="${TONES[level]}"><h1>${text}</h1>${failure}${isFaulty && standing}
    ${isFaulty && first && html`<h2 class="${toneOf(first)}">${first.text}</h2>`}
    ${first && incidentPart(report, first)}${!isFaulty && standing}${alsoPart(others)}${figures(report)}</section>`;
}
