/**
 * This folder has one file for each section of the report.
 *
 * The first screen: what happened, what those calls did, whether the key is stopped, and what to do next. For a run, it
 * tells the work.
 */
import type { Did } from "../../../core/crypto/identity.js";
import type { Headline } from "../../queries/incident/headline.js";
import type { ActionCalls, Incident, KeyState } from "../../queries/incident/incident.js";
import { counted, figure, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import { anchorOf, type Listed } from "../listed.js";
import { findingLink, type Tone, when } from "../parts.js";
import { exampleLine } from "./call.js";
import { coversPart, partHeadline, wholeLogPart } from "./part.js";
import { workPart } from "./work.js";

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

const examplesOf = ({ records: listed }: Report, { records }: ActionCalls): Listed[] =>
  records.flatMap((place) => listed.get(anchorOf(place)) ?? []);

function actionItem(report: Report, group: ActionCalls, leaked: Did | null, isBlocked: boolean): Html {
  const { action, calls, agents, agent_count: count } = group;
  const names = agents.map((did) => nameIn(report, did));
  const below =
    leaked && agents.length === count && !agents.includes(leaked) && `, on ${nameIn(report, leaked)}'s authority`;
  if (count > agents.length) names.push(`${figure(count - agents.length)} more`);
  const examples = examplesOf(report, group).map((row) => exampleLine(report, row));
  return html`<li><p><b>${figure(calls)} × <bdi>${action || "unnamed"}</bdi></b>${count > 0 && `${isBlocked ? ", tried" : ""} by ${names.join(", ")}`}${below}
    <small>${spanOf(group)}</small></p>${examples}</li>`;
}

function callsPart(report: Report, { deeds, count, finding, grave, key, blocked }: Incident): Content {
  if (!finding || deeds.length === 0) return undefined;
  const rest = count - deeds.reduce((sum, { calls }) => sum + calls, 0);
  const title = blocked ? "What was blocked, and did not run" : grave ? "What those calls did" : "The calls";
  return html`<div id="calls"><h3>${title}</h3>
    <ul>${deeds.map((group) => actionItem(report, group, key, blocked))}</ul>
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

/** Above the work of a run, a finding is a sentence and a few of its calls. */
function findingNote(report: Report, incident: Incident): Content {
  const { text, finding, deeds } = incident;
  // These calls are the usual refusals, which the work lists with their rules.
  if (finding === null || finding === "scope-creep") return undefined;
  const examples = deeds.flatMap((group) => examplesOf(report, group)).slice(0, 3);
  return html`<div class="finding note ${toneOf(incident)}"><h3>${findingLink(finding, text)}</h3>
    ${examples.map((row) => exampleLine(report, row, true))}</div>`;
}

function figures({ findingCounts, timeline, agents }: Report): Content {
  if (!timeline) return undefined;
  const { calls } = timeline;
  const shown = Object.entries({
    "Calls allowed": calls.allowed ?? 0,
    "Calls blocked": calls.refused ?? 0,
    "Sent to a human": calls["needs-human"] ?? 0,
    "Could not decide": calls["cannot-decide"],
    "Ran with no proof": calls.unauthenticated,
    "Ran unauthorised, observed": calls.observed,
    "Agents that called": agents.total,
    Findings: Object.values(findingCounts).reduce((sum, count) => sum + count, 0),
  });
  return html`<dl class="figures">${shown.map(
    ([name, count]) => count !== undefined && html`<div><dt>${name}</dt><dd>${figure(count)}</dd></div>`,
  )}</dl>`;
}

const isFault = (level: Headline["level"]): boolean => level === "broken" || level === "incomplete";

/** A fault in the log comes first, whichever part of it the report is about. */
export const titleOf = (report: Report): string =>
  report.part && !isFault(report.headline.level) ? partHeadline(report, report.part) : report.headline.text;

function levelOf({ headline, part }: Report): Headline["level"] {
  if (!part || isFault(headline.level)) return headline.level;
  const [first] = part.incidents;
  if (first?.grave) return "grave";
  return first || headline.level === "grave" ? "review" : "quiet";
}

export function leadSection(report: Report): Html {
  const { part, headline } = report;
  const { integrity } = headline;
  const { incidents } = part ?? headline;
  const [first, ...others] = incidents;
  const { error } = report.result;
  const level = levelOf(report);
  const isFaulty = isFault(level);
  const hint = error?.hint ?? (level === "broken" && AFTER_TAMPERING);
  const failure =
    error && html`<p class="note"><bdi>${error.message}</bdi>${hint && html`<br><small>Next: ${hint}</small>`}</p>`;
  const standing = html`<p id="integrity" class="${isFaulty ? TONES[level] : "good"}"><b>${integrity}</b>
    <a href="#checks">What was checked</a></p>`;
  const top = html`<h1>${titleOf(report)}</h1>${part && coversPart(report, part)}${failure}${isFaulty && standing}
    ${part && wholeLogPart(report, part)}`;
  if (part?.run && part.work) {
    return html`<section id="lead" class="run ${TONES[level]}">${top}
      ${incidents.map((incident) => findingNote(report, incident))}
      ${first?.grave && incidentPart(report, { ...first, deeds: [] })}
      ${workPart(report, part.run, part.work)}${!isFaulty && standing}</section>`;
  }
  return html`<section id="lead" class="${TONES[level]}">${top}
    ${isFaulty && first && html`<h2 class="${toneOf(first)}">${first.text}</h2>`}
    ${first && incidentPart(report, first)}${!isFaulty && standing}${alsoPart(others)}${figures(report)}</section>`;
}
