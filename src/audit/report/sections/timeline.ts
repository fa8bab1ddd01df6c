/** Calls over time as stacked bars, and what people did meanwhile. */
import { formatDuration } from "../../../core/base/time.js";
import { VERDICT_CLASSES } from "../../check/tally.js";
import { counted, nameIn } from "../../queries/incident/incident.js";
import type { Report } from "../gather.js";
import { type Content, type Html, html } from "../html.js";
import type { Brief } from "../notes.js";
import { leftOut, message, placeColumns, resultTag, type Section, table, VERDICTS, when } from "../parts.js";
import type { Bar, Span, Timeline } from "../timeline.js";

const TOP = 8;
const BASE = 138;
/** Each named mark has a line of text below the chart, so that no two can overlap. */
const LINE = 18;
const MARKS_NAMED = 6;
const BARS: readonly Bar[] = ["grave", ...VERDICT_CLASSES];
/** No bar is drawn thinner than this, so that one refusal among thousands of calls is still visible. */
const THINNEST = 2;
const FEWEST_SLOTS = 12;

const totalOf = (span: Span): number => Object.values(span).reduce((sum, calls) => sum + calls, 0);
const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

const wordsFor = (bar: Bar): string => (bar === "grave" ? "ran, with a grave finding" : VERDICTS[bar].words);

interface Mark {
  readonly kind: "leak" | "revocation";
  readonly time: string;
  readonly words: string;
  /** For a leak: when the key was revoked. */
  readonly until?: string;
}

function marksOf(report: Report): Mark[] {
  const marks = report.headline.incidents.flatMap(({ key, leaked_at: leaked, revoked_at: until }): Mark[] => {
    if (!key || !until) return [];
    const name = nameIn(report, key);
    const revoked = { kind: "revocation", time: until, words: `${name} revoked` } as const;
    return leaked ? [{ kind: "leak", time: leaked, words: `${name} leaked`, until }, revoked] : [revoked];
  });
  return marks.slice(0, MARKS_NAMED);
}

function chart({ start, step, spans }: Timeline, events: readonly Brief[], marks: readonly Mark[]): Html {
  const slots = Math.max(spans.length, FEWEST_SLOTS);
  const most = Math.max(...spans.map(totalOf));
  // A key may have leaked before the first record, or been revoked after the last. Its mark is then at the edge.
  const shareOf = (time: string): number => Math.min(1, Math.max(0, (Date.parse(time) - start) / step / slots));
  const bars = spans.map((span, at) => {
    let y = BASE;
    return BARS.map((bar) => {
      const calls = span[bar];
      if (!calls) return undefined;
      const height = Math.max(THINNEST, Math.round((calls / most) * (BASE - TOP)));
      y -= height;
      return html`<rect class="bar-${bar}" x="${percent((at + 0.1) / slots)}" width="${percent(0.8 / slots)}" y="${y}"
        height="${height}"><title>${when(start + at * step)}: ${counted(calls, "call")}, ${wordsFor(bar)}</title></rect>`;
    });
  });
  const dotted = events.map(({ time, kind }) => {
    const x = percent(shareOf(time));
    return html`<line class="event" x1="${x}" x2="${x}" y1="${TOP}" y2="${BASE + 5}"><title>${when(time)}: ${kind}</title></line>`;
  });
  const bands = marks.map(
    ({ time, until }) =>
      until &&
      html`<rect class="exposed" x="${percent(shareOf(time))}" width="${percent(Math.max(0, shareOf(until) - shareOf(time)))}"
        y="${TOP}" height="${BASE - TOP}"/>`,
  );
  const day = when(start).slice(0, 10);
  const isOneDay = when(start + slots * step).startsWith(day);
  const named = marks.map(({ kind, time, words }, at) => {
    const share = shareOf(time);
    const y = BASE + LINE * (at + 1);
    const x = percent(share);
    const [dx, anchor] = share > 0.5 ? [-5, "end"] : [5, "start"];
    return html`<g class="mark ${kind}"><title>${when(time)}: ${words}</title><line x1="${x}" x2="${x}" y1="0" y2="${y + 3}"/>
      <text x="${x}" dx="${dx}" y="${y}" text-anchor="${anchor}">${words} ${isOneDay && time.startsWith(day) ? when(time).slice(11, 16) : when(time).slice(0, 16)}</text></g>`;
  });
  const scale = `Calls in each ${formatDuration(step)}; the busiest had ${counted(most, "call")}`;
  return html`<p class="dim">${scale}.</p><div class="plot"><p class="axis"><span>${when(start)}</span><span>${when(start + slots * step)}</span></p>
    <svg class="chart" role="img" aria-label="${scale}" height="${BASE + LINE * marks.length + 6}">${bands}
    <line x2="100%" y1="${TOP}" y2="${TOP}"/><line x2="100%" y1="${BASE}" y2="${BASE}"/>${bars}${dotted}${named}</svg></div>`;
}

function legend(bars: readonly Bar[], hasLeak: boolean, hasEvents: boolean): Html {
  const swatch = (name: string, words: string): Html =>
    html`<span><svg width="10" height="10"><rect class="${name}" width="10" height="10"/></svg>${words}</span>`;
  return html`<p class="legend">${bars.map((bar) => swatch(`bar-${bar}`, wordsFor(bar)))}
    ${hasLeak && swatch("exposed", "from the leak to the revocation")}
    ${hasEvents && html`<span>Dotted lines are the events below.</span>`}</p>`;
}

function eventTable(report: Report): Content {
  const { items, total } = report.events;
  if (total === 0) return undefined;
  const rows = table<Brief>(
    [
      ...placeColumns(report),
      { head: "Event", width: "mid", cell: resultTag },
      { head: "Detail", cell: ({ detail }) => message(report, detail ?? "") },
    ],
    items,
  );
  return html`<h3>What people did</h3>
    <p class="dim">Each is what its signer stated, and has effect only where that signer has the authority.</p>${rows}
    ${leftOut(items.length, total, "events", "These are the latest, and approvals are the first to be left out.")}`;
}

export function timelineSection(report: Report): Section {
  const { timeline, events } = report;
  const bars = BARS.filter((bar) => timeline?.spans.some((span) => span[bar]));
  const marks = marksOf(report);
  const hasLeak = marks.some(({ kind }) => kind === "leak");
  const calls =
    timeline && bars.length > 0
      ? [chart(timeline, events.items, marks), legend(bars, hasLeak, events.total > 0)]
      : html`<p class="dim">No verified record is a call.</p>`;
  return { id: "timeline", title: "Timeline", body: [calls, eventTable(report)] };
}
