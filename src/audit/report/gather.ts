/**
 * Runs an audit and gathers what its report shows. It uses only verified records, and limits the length of each list.
 */
import type { Did } from "../../core/crypto/identity.js";
import type { Audit, AuditResult } from "../check/audit.js";
import type { Finding } from "../check/findings.js";
import type { TempStore } from "../check/temp-store.js";
import { BY_GRAVITY, GRAVE } from "../queries/incident/from-findings.js";
import { type Headline, headlineOf } from "../queries/incident/headline.js";
import type { HeadlineOptions } from "../queries/incident/incident.js";
import { type Coverage, type RecordRef, type Step, Tracer } from "../queries/trace.js";
import { CALL_COUNTS, type Calls, type Graph, graphOf } from "./graph.js";
import { briefAt, LATEST, type Listing, listingOf } from "./listed.js";
import { type Brief, briefOf, Notes } from "./notes.js";
import { type Timeline, timelineOf } from "./timeline.js";

export const SHOWN = { findings: 20, events: 20, agents: 15, steps: 100, producers: 3 } as const;

/** Some of a longer list. */
export interface Part<T> {
  readonly items: readonly T[];
  readonly total: number;
}

export type TracedCall = Brief & Pick<Step, "distance" | "after">;

export interface Trace {
  readonly input: string;
  readonly producers: Part<TracedCall>;
  /** The calls that the input may have influenced, with the nearest first. */
  readonly downstream: Part<TracedCall>;
  readonly agents: number;
  readonly allowed: number;
  /** Why more calls may be downstream. */
  readonly gaps: Coverage["gaps"];
  readonly possible: Part<TracedCall>;
}

export interface Report extends HeadlineOptions, Listing {
  readonly result: AuditResult;
  readonly headline: Headline;
  readonly roots: readonly Did[];
  readonly graph: Graph;
  readonly timeline: Timeline | undefined;
  /** Revocations, pauses and the other things that people did. */
  readonly events: Part<Brief>;
  readonly agents: Part<Calls & { readonly agent: Did }>;
  /** The first few findings of each type, and all the grave ones that the result lists. */
  readonly findings: readonly Finding[];
  readonly trace: Trace | undefined;
}

const countOf = (scratch: TempStore, rows: string): number =>
  scratch.first<{ total: number }>(`SELECT count(*) AS total FROM (${rows})`)?.total ?? 0;

function eventsOf(scratch: TempStore): Report["events"] {
  const events = "SELECT log, seq FROM noted WHERE kind NOT IN ('action', 'outcome', 'grant', 'assessment')";
  // Approvals can be many, and must not crowd out a revocation.
  const order = LATEST.replace("BY", "BY kind = 'approval',");
  const items = [...scratch.each<RecordRef>(`${events} ${order}`, SHOWN.events)].map((place) =>
    briefAt(scratch, place),
  );
  items.sort((a, b) => Date.parse(a.time) - Date.parse(b.time) || a.log - b.log || a.seq - b.seq);
  return { items, total: countOf(scratch, events) };
}

function agentsOf(scratch: TempStore): Report["agents"] {
  const agents = `SELECT agent, ${CALL_COUNTS} FROM noted WHERE kind = 'action' AND agent NOTNULL GROUP BY agent`;
  const sql = `${agents} ORDER BY count(*) DESC, agent LIMIT ?`;
  return { items: [...scratch.each<Calls & { agent: Did }>(sql, SHOWN.agents)], total: countOf(scratch, agents) };
}

const tracedCall = (step: Step): TracedCall => ({ ...briefOf(step), distance: step.distance, after: step.after });

function shownTrace(tracer: Tracer, { logs }: AuditResult, input: string, alias?: string): Trace {
  const producers = { items: [] as TracedCall[], total: 0 };
  const downstream = { items: [] as TracedCall[], total: 0 };
  const agents = new Set<Did>();
  let allowed = 0;
  for (const step of tracer.from(input, logs, alias)) {
    const [part, most] = step.distance === 0 ? [producers, SHOWN.producers] : [downstream, SHOWN.steps];
    if (++part.total <= most) part.items.push(tracedCall(step));
    if (part === producers) continue;
    if (step.agent) agents.add(step.agent);
    if (step.verdict === "allowed") allowed++;
  }
  const { gaps, possible } = tracer.coverage(logs);
  const items = possible.slice(0, SHOWN.steps).map(tracedCall);
  return {
    input,
    producers,
    downstream,
    agents: agents.size,
    allowed,
    gaps,
    possible: { items, total: possible.length },
  };
}

/** `input` is the hash to trace, if any, and `alias` a second name for it. */
export async function gatherReport(
  audit: Audit,
  telling: HeadlineOptions,
  input?: string,
  alias?: string,
): Promise<Report> {
  audit.rewind();
  const { scratch } = audit;
  const notes = new Notes(scratch);
  const tracer = input === undefined ? undefined : new Tracer(scratch);
  const { result, headline } = await headlineOf(audit, telling, (reviewed) => {
    notes.take(reviewed);
    tracer?.take(reviewed);
  });
  notes.settle(result.logs);
  const trace = tracer && input !== undefined ? shownTrace(tracer, result, input, alias) : undefined;
  const findings = BY_GRAVITY.flatMap((type) =>
    result.findings.filter((one) => one.type === type).slice(0, GRAVE.includes(type) ? undefined : SHOWN.findings),
  );
  const events = eventsOf(scratch);
  const cited = [
    ...headline.incidents.flatMap(({ deeds }) => deeds.flatMap(({ records }) => records)),
    ...findings.map(({ log, record }) => ({ log, seq: record })),
    ...events.items,
    ...(trace ? [...trace.producers.items, ...trace.downstream.items, ...trace.possible.items] : []),
  ];
  return {
    ...telling,
    result,
    headline,
    roots: audit.recorders.roots,
    graph: graphOf(scratch, [...audit.revocations.values()]),
    timeline: timelineOf(scratch),
    events,
    agents: agentsOf(scratch),
    findings,
    ...listingOf(scratch, cited),
    trace,
  };
}
