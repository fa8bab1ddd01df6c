/** Calls over time as stacked bars, and what people did meanwhile. */
import { formatDuration } from "../../../core/base/time.js";
import { VERDICT_CLASSES, type VerdictClass } from "../../check/tally.js";
import { type Content, type Html, html } from "../html.js";
import type { Brief } from "../notes.js";
import {
  counted,
  leftOut,
  message,
  placeColumns,
  resultTag,
  type Section,
  table,
  VERDICTS,
  type View,
  when,
} from "../parts.js";
import type { Span, Timeline } from "../timeline.js";

const [TOP, BASE] = [24, 164];
/** No bar is drawn thinner than this, so that one refusal among thousands of calls is still visible. */
const THINNEST = 2;
const FEWEST_SLOTS = 12;

const totalOf = (span: Span): number => Object.values(span).reduce((sum, calls) => sum + calls, 0);
const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

function chart({ start, step, spans }: Timeline, events: readonly Brief[]): Html {
  const [slots, most] = [Math.max(spans.length, FEWEST_SLOTS), Math.max(...spans.map(totalOf))];
  const bars = spans.map((span, at) => {
    let y = BASE;
    return VERDICT_CLASSES.map((verdict) => {
      const calls = span[verdict];
      if (!calls) return undefined;
      const height = Math.max(THINNEST, Math.round((calls / most) * (BASE - TOP)));
      y -= height;
      return html`<rect class="bar-${verdict}" x="${percent((at + 0.1) / slots)}" width="${percent(0.8 / slots)}" y="${y}"
        height="${height}"><title>${when(start + at * step)}: ${counted(calls, "call")}, ${VERDICTS[verdict].words}</title></rect>`;
    });
  });
  const marks = events.map(({ time, kind }) => {
    const x = percent((Date.parse(time) - start) / step / slots);
    return html`<line class="event" x1="${x}" x2="${x}" y1="${TOP}" y2="${BASE + 5}"><title>${when(time)}: ${kind}</title></line>`;
  });
  const scale = `Calls in each ${formatDuration(step)}; the busiest had ${counted(most, "call")}`;
  return html`<svg class="chart" role="img" aria-label="${scale}" height="${BASE + 22}"><text y="12">${scale}</text>
    <line x2="100%" y1="${TOP}" y2="${TOP}"/><line x2="100%" y1="${BASE}" y2="${BASE}"/>${bars}${marks}
    <text y="${BASE + 18}">${when(start)}</text>
    <text x="100%" y="${BASE + 18}" text-anchor="end">${when(start + slots * step)}</text></svg>`;
}

function legend(verdicts: readonly VerdictClass[], hasEvents: boolean): Html {
  const swatch = (verdict: VerdictClass): Html =>
    html`<span><svg width="10" height="10"><rect class="bar-${verdict}" width="10" height="10"/></svg>${VERDICTS[verdict].words}</span>`;
  return html`<p class="legend">${verdicts.map(swatch)}${hasEvents && html`<span>Dotted lines are the events below.</span>`}</p>`;
}

function eventTable(view: View): Content {
  const { items, total } = view.events;
  if (total === 0) return undefined;
  const rows = table<Brief>(
    [
      ...placeColumns(view),
      { head: "Event", width: "mid", cell: resultTag },
      { head: "Detail", cell: ({ detail }) => message(view, detail ?? "") },
    ],
    items,
  );
  return html`<h3>Revocations, approvals, pauses and kernels</h3>
    <p class="dim">Each is what its signer stated, and has effect only where that signer has the authority.</p>${rows}
    ${leftOut(items.length, total, "events", "These are the latest.")}`;
}

export function timelineSection(view: View): Section {
  const { timeline, events } = view;
  const verdicts = VERDICT_CLASSES.filter((verdict) => timeline?.spans.some((span) => span[verdict]));
  const calls =
    timeline && verdicts.length > 0
      ? [chart(timeline, events.items), legend(verdicts, events.total > 0)]
      : html`<p class="dim">No verified record is a call.</p>`;
  return { id: "timeline", title: "Timeline", body: [calls, eventTable(view)] };
}
