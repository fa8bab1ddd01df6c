/** What a reader needs first: can the log be believed, what does it hold, and what was not checked? */
import type { AuditResult } from "../../check/audit.js";
import type { LogSummary } from "../../check/log-audit.js";
import type { VerdictClass } from "../../check/tally.js";
import { type Content, type Html, html } from "../html.js";
import { counted, figure, type Tone, type View, when, whoInFull } from "../parts.js";
import { findingTag, typesFound } from "./findings.js";

const RECORDERS_SHOWN = 10;

export const findingsIn = ({ finding_counts }: AuditResult): number =>
  Object.values(finding_counts).reduce((sum, count) => sum + count, 0);

export function headlineOf(result: AuditResult): readonly [tone: Tone, words: string] {
  const [{ error, logs }, found] = [result, findingsIn(result)];
  const [one, all] = logs.length > 1 ? ["A log", "The logs are"] : ["The log", "The log is"];
  if (error?.code === "untrusted_recorder") return ["bad", `${one} is signed by a key that is not trusted`];
  if (error?.kind === "Tampered") return ["bad", `${one} was tampered with`];
  if (error?.kind === "Findings") return ["bad", "Findings fail this audit"];
  if (error) return ["warn", `${one} could not be fully checked`];
  return found > 0 ? ["warn", `${all} intact, with ${counted(found, "finding")} to review`] : ["good", `${all} intact`];
}

function extentOf({ error, records, logs }: AuditResult): string | undefined {
  if (records === 0) return "No record could be verified, so this report shows none.";
  if (logs.some(({ problem }) => problem))
    return `This report covers only the ${counted(records, "record")} that verified. It says nothing of any other.`;
  if (error?.kind === "Tampered") return "The records below are correctly signed, but may not be the true history.";
  return undefined;
}

function explanation({ result }: View): Html {
  const { error, records } = result;
  if (!error && records === 0) return html`<p>It holds no records yet.</p>`;
  if (!error)
    return html`<p>${counted(records, "record")} verified: each is in its place, and signed by a trusted recorder.</p>`;
  const extent = extentOf(result);
  return html`<p class="note"><bdi>${error.message}</bdi>${error.hint && html`<br><small>Next: ${error.hint}</small>`}</p>
    ${extent && html`<p><b>${extent}</b></p>`}`;
}

function figures({ result, timeline, agents }: View): Content {
  if (!timeline) return undefined;
  const calls = (verdict: VerdictClass): number => timeline.spans.reduce((sum, span) => sum + (span[verdict] ?? 0), 0);
  const rare = {
    "Could not decide": calls("cannot-decide"),
    "Ran with no proof": calls("unauthenticated"),
    "Ran unauthorised, observed": calls("observed"),
  };
  const shown = Object.entries({
    "Calls allowed": calls("allowed"),
    "Calls refused": calls("refused"),
    "Sent to a human": calls("needs-human"),
    ...Object.fromEntries(Object.entries(rare).filter(([, count]) => count > 0)),
    "Agents that called": agents.total,
    Findings: findingsIn(result),
  });
  return html`<dl class="figures">${shown.map(([name, count]) => html`<div><dt>${name}</dt><dd>${figure(count)}</dd></div>`)}</dl>`;
}

const fact = (name: string, value: Content): Html => html`<dt>${name}</dt><dd>${value}</dd>`;

/** Shows a log's ledger, recorders and hashes only if every record that was read from it verified. */
function logFacts(view: View, log: LogSummary, at: number): Content {
  const { name, verified, records, recorders, checkpoint, problem } = log;
  const several = view.result.logs.length > 1;
  const state = `${counted(verified, "record")} verified${several && problem ? `; ${problem.message}` : ""}`;
  const title = fact(several ? `Log ${at + 1}` : "Log", html`<bdi>${name}</bdi>: ${state}`);
  if (verified === 0 || verified < records) return title;
  const more = recorders.length - RECORDERS_SHOWN;
  return [
    title,
    fact("Ledger", html`<code>${log.ledger}</code>`),
    fact("Recorded by", [
      recorders.slice(0, RECORDERS_SHOWN).map((did) => html`<div>${whoInFull(view, did)}</div>`),
      more > 0 && `and ${figure(more)} more`,
    ]),
    fact("Checkpoint", checkpoint === null ? "none" : `matches the first ${counted(checkpoint, "record")}`),
    fact(`Id of record ${verified}`, html`<code>${log.head}</code>`),
  ];
}

export function verdictSection(view: View): Html {
  const { result, roots, timeline } = view;
  const [tone, headline] = headlineOf(result);
  const ledgers = result.logs.flatMap(({ ledger }) => ledger ?? []);
  const found = typesFound(view).map(
    (type) => html`<span>${findingTag(type)} ${figure(result.finding_counts[type] ?? 0)}</span>`,
  );
  const overlap = new Set(ledgers).size < ledgers.length;
  return html`<section id="verdict" class="${tone}"><h1>${headline}</h1>${explanation(view)}${figures(view)}
    ${overlap && html`<p>Some of these logs are of one ledger. A record that is in two of them is counted twice.</p>`}
    <dl class="facts">
    ${found.length > 0 && fact("Findings", html`<span class="legend">${found}</span>`)}
    ${timeline && fact("Period, UTC", `${when(timeline.first)} to ${when(timeline.last)}`)}
    ${
      roots.length > 0 &&
      fact(
        "Trusted roots",
        roots.map((did) => html`<div>${whoInFull(view, did)}</div>`),
      )
    }
    ${result.logs.map((log, at) => logFacts(view, log, at))}</dl>
    <h3>What this audit could not check</h3>
    <ul class="dim">${result.not_checked.map((gap) => html`<li>${gap}</li>`)}
    <li>anything that was done without passing through a gate that writes to ${result.logs.length > 1 ? "these logs" : "this log"}</li></ul>
    </section>`;
}
