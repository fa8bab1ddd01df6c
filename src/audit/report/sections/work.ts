/** The work of a run, as four short lists. Each unfolds to the rest of its lines. */
import { counted, countedWere, figure, nameIn } from "../../queries/incident/incident.js";
import type { Run } from "../../queries/runs.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import type { Part } from "../listed.js";
import { leftOut, recordLink, tag } from "../parts.js";
import type { Line, Work } from "../work.js";
import { callText, fateText, pathText, resultTags, ruleText, subjectText } from "./call.js";

const UNFOLDED = 6;

export function workSummary(report: Report, run: Run, { counts, hosts }: Work): string {
  if (run.ended?.startsWith("refused")) return "The run was blocked, and did not start";
  const { changed, commands, requests, blocked } = counts;
  const deeds = [
    changed > 0 && `changed ${counted(changed, "file")}`,
    commands > 0 && `ran ${counted(commands, "command")}`,
    hosts.total > 0 && `reached ${counted(hosts.total, "host")}`,
  ].filter((deed) => deed !== false);
  const did = new Intl.ListFormat("en-GB").format(deeds) || `made ${counted(counts.ran, "allowed call")}`;
  const stops = [
    blocked > 0 && `${countedWere(blocked, "call")} blocked`,
    requests > 0 && `${counted(requests, blocked > 0 ? "other" : "call")} needed an answer`,
  ].filter(Boolean);
  const who = run.agent ? nameIn(report, run.agent) : "An unverified agent";
  return `${who} ${did}. ${stops.join(", and ") || "Nothing was stopped"}`;
}

function failures({ calls, failed, open }: Line): Content {
  const share = (count: number, words: string): string => (calls === 1 ? words : `${figure(count)} ${words}`);
  return [failed > 0 && tag("warn", share(failed, "failed")), open > 0 && tag("plain", share(open, "with no outcome"))];
}

function lineOf(report: Report, line: Line, what: Content, count: Content): Html {
  return html`<li><p class="line">${what}<span class="marks">${failures(line)}<small>${count}</small>
    <small>${recordLink(report, line.latest, "record ")}</small></span></p></li>`;
}

const times = ({ calls }: Line): Content => calls > 1 && `${figure(calls)} times`;

function hostLine(report: Report, line: Line): Html {
  const { name, calls, writes } = line;
  const count = `${counted(calls, "request")}${writes > 0 ? `, with ${counted(writes, "write")}` : ""}`;
  return lineOf(report, line, html`<code>${name}</code>`, count);
}

function stoppedLine(report: Report, line: Line): Html {
  const { latest } = line;
  return html`<li><p class="stop">${resultTags(latest)}${callText(report, latest)}
    <small>${times(line)} ${recordLink(report, latest, "record ")}</small></p>
    <p class="why">${fateText(report, latest) ?? ruleText(report, latest, 120)}</p></li>`;
}

function list(
  id: string,
  title: string,
  { items, total }: Part<Line>,
  tell: (line: Line) => Html,
  note: Content,
  unfolded = UNFOLDED,
): Html {
  const rest = items.slice(unfolded);
  const whole = html`<code>trustchain audit log --run</code> lists every call.`;
  return html`<div id="${id}"><h3>${title}</h3>${note && html`<p class="why">${note}</p>`}
    ${total > 0 ? html`<ul>${items.slice(0, unfolded).map(tell)}</ul>` : html`<p class="dim">None on record.</p>`}
    ${rest.length > 0 && html`<details><summary>${figure(rest.length)} more</summary><ul>${rest.map(tell)}</ul>${leftOut(items.length, total, "lines", whole)}</details>`}</div>`;
}

export function workPart(report: Report, run: Run, work: Work): Html {
  const { reads, others, unknown } = work.counts;
  const fileLine = (line: Line): Html => {
    const count = line.failed === line.calls ? "not changed" : counted(line.calls, "edit");
    return lineOf(report, line, pathText(report, line.name), count);
  };
  const commandLine = (line: Line): Html => lineOf(report, line, subjectText(report, line.latest), times(line));
  const unseen = !run.sandboxed && "With no sandbox, the hosts that a command reaches are not listed.";
  const rest = [reads > 0 && counted(reads, "read"), others > 0 && counted(others, "other call")].filter(Boolean);
  const gone = `These lists leave out ${counted(unknown, "call")} whose arguments were erased or redacted.`;
  return html`${unknown > 0 && html`<p class="note warn">${gone}</p>`}
    ${work.stopped.total > 0 && html`<p class="jump"><a href="#stopped">Go to what stopped</a></p>`}<div id="work">
    ${list("files", "Files that its tools changed", work.files, fileLine, "What a command writes by itself is not listed.")}
    ${list("commands", "Commands", work.commands, commandLine, work.commands.total > 1 && "The latest comes first.")}
    ${list("hosts", "Hosts", work.hosts, (line) => hostLine(report, line), unseen)}
    ${list("stopped", "What stopped", work.stopped, (line) => stoppedLine(report, line), undefined, 2 * UNFOLDED)}</div>
    ${rest.length > 0 && html`<p class="dim">It also made ${rest.join(" and ")}. Those are among <a href="#records">the records</a>.</p>`}`;
}
