/** How a call is told wherever the page shows one: what it was about, what became of it, and which rule stopped it. */
import { clip } from "../../../core/base/refusal.js";
import type { Fate } from "../../queries/fates.js";
import { nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import type { Listed } from "../listed.js";
import { kindWords, message, recordLink, type Tone, tag, VERDICTS } from "../parts.js";
import { clipPath } from "../subject.js";
import { wasStopped } from "../topic.js";

type Result = { readonly words: string; readonly tone: Tone };

const FATES: Readonly<Record<Fate["state"], Result>> = {
  approved: { words: "approved", tone: "good" },
  denied: { words: "denied", tone: "bad" },
  waiting: { words: "still waiting", tone: "warn" },
};

/** A call has its verdict, and may also be approved or have failed. A request has its fate. */
export function resultsOf({ kind, verdict, fate, approvals, outcome }: Listed): Result[] {
  if (!verdict) return [{ words: kindWords(kind), tone: "plain" }];
  if (fate) return [FATES[fate.state]];
  const results = [VERDICTS[verdict]];
  if (approvals.length > 0) results.push(FATES.approved);
  if (outcome?.failed) results.push({ words: "failed", tone: "warn" });
  return results;
}

export const resultTags = (row: Listed): Content => resultsOf(row).map(({ tone, words }) => html`${tag(tone, words)} `);

/** In a run, a path inside its project starts from there. Where a line is too narrow, only the folder is cut. */
export function pathText(report: Report, path: string): Html {
  const project = `${report.part?.run?.project}/`;
  const isInside = report.part?.run?.project && path.startsWith(project) && path !== project;
  const shown = clipPath(isInside ? path.slice(project.length) : path);
  const cut = shown.lastIndexOf("/") + 1;
  return html`<code class="path" title="${clipPath(path)}"><span>${shown.slice(0, cut)}</span><b>${shown.slice(cut)}</b></code>`;
}

export function subjectText(report: Report, { subject }: Listed): Content {
  if (!subject) return undefined;
  const { kind, text, rest } = subject;
  return [
    kind === "path" ? pathText(report, text) : html`<code>${text}</code>`,
    rest && html` <code class="dim">${rest}</code>`,
  ];
}

/** A push is a `fetch` call, but its subject says what it does. */
export function callText(report: Report, row: Listed): Html {
  const isPush = row.action === "fetch" && row.subject?.kind === "push";
  return html`${!isPush && row.action !== null && html`<b><bdi>${row.action}</bdi></b> `}${subjectText(report, row)}`;
}

export function fateText(report: Report, { log, fate }: Listed): Content {
  if (!fate) return undefined;
  const { state, by, reason, ran } = fate;
  const names = by.map((did) => nameIn(report, did)).join(", ");
  if (state === "waiting")
    return names ? `Approved so far by ${names}. It has not run.` : "Nobody has answered. It has not run.";
  const answer = html`${state === "approved" ? "Approved" : "Denied"} by ${names}${reason && html`: <q>${reason}</q>`}.`;
  if (ran !== null) return html`${answer} It ran as record ${recordLink(report, { log, seq: ran })}.`;
  return html`${answer} It ${state === "approved" ? "has not" : "did not"} run.`;
}

/** Where no rule is known, the refusal's own message says why. */
export function ruleText(report: Report, row: Listed, length = 400): Content {
  const { rule, detail, code } = row;
  if (rule) return html`Rule: ${message(report, clip(rule, length))}`;
  return wasStopped(row) && html`Why: ${message(report, clip(detail ?? code ?? "", length))}`;
}

/** One line for a call that the first screen cites. A call that was stopped says so, and has its rule below it. */
export function exampleLine(report: Report, row: Listed, withAction = false): Html {
  const isStopped = wasStopped(row);
  return html`<p class="example"><small>record ${recordLink(report, row)}</small>
    ${(isStopped || row.outcome?.failed) && resultTags(row)}${withAction ? callText(report, row) : subjectText(report, row)}</p>
    ${isStopped && !withAction && html`<p class="why">${ruleText(report, row, 120)}</p>`}`;
}
