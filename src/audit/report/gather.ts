/**
 * Runs an audit and gathers what its report shows. It uses only verified records, and limits the length of each list.
 */
import type { Did } from "../../core/crypto/identity.js";
import type { Audit, AuditResult } from "../check/audit.js";
import { FINDINGS, type Finding, type FindingType } from "../check/findings.js";
import type { TempStore } from "../check/temp-store.js";
import { type Place, type Step, Tracer } from "../queries/trace.js";
import { CALL_COUNTS, type Calls, type Graph, graphOf } from "./graph.js";
import { type Brief, briefOf, Notes } from "./notes.js";
import { type Timeline, timelineOf } from "./timeline.js";

export const SHOWN = { records: 1000, findings: 20, events: 20, agents: 15, steps: 100, producers: 3 } as const;

/** Some of a longer list. */
export interface Part<T> {
  readonly items: readonly T[];
  readonly total: number;
}

export type Listed = Brief & { readonly findings: readonly FindingType[] };
export type TracedCall = Brief & Pick<Step, "distance" | "after">;

export interface Trace {
  readonly input: string;
  readonly producers: Part<TracedCall>;
  /** The calls that the input may have influenced, with the nearest first. */
  readonly downstream: Part<TracedCall>;
  readonly agents: number;
  readonly allowed: number;
}

export interface Report {
  readonly result: AuditResult;
  readonly roots: readonly Did[];
  readonly graph: Graph;
  readonly timeline: Timeline | undefined;
  /** Revocations, pauses and the other things that people did. */
  readonly events: Part<Brief>;
  readonly agents: Part<Calls & { readonly agent: Did }>;
  /** The first few findings of each type. */
  readonly findings: readonly Finding[];
  readonly records: readonly Listed[];
  readonly trace: Trace | undefined;
}

const TYPES = Object.keys(FINDINGS) as FindingType[];
const LATEST = "ORDER BY time DESC, log DESC, seq DESC LIMIT ?";

const inOrder = (a: Brief, b: Brief): number => a.log - b.log || a.seq - b.seq;

const countOf = (scratch: TempStore, rows: string): number =>
  scratch.first<{ total: number }>(`SELECT count(*) AS total FROM (${rows})`)?.total ?? 0;

function briefAt(scratch: TempStore, { log, seq }: Place): Brief {
  const row = scratch.first<{ brief: string }>("SELECT brief FROM briefs WHERE log = ? AND seq = ?", log, seq);
  return JSON.parse(row?.brief as string);
}

function eventsOf(scratch: TempStore): Report["events"] {
  const events = "SELECT log, seq FROM noted WHERE kind IN ('revocation', 'pause', 'resume', 'kernel', 'approval')";
  const latest = [...scratch.each<Place>(`${events} ${LATEST}`, SHOWN.events)];
  return { items: latest.reverse().map((place) => briefAt(scratch, place)), total: countOf(scratch, events) };
}

function agentsOf(scratch: TempStore): Report["agents"] {
  const agents = `SELECT agent, ${CALL_COUNTS} FROM noted WHERE kind = 'action' AND agent NOTNULL GROUP BY agent`;
  const sql = `${agents} ORDER BY count(*) DESC, agent LIMIT ?`;
  return { items: [...scratch.each<Calls & { agent: Did }>(sql, SHOWN.agents)], total: countOf(scratch, agents) };
}

/**
 * Chooses the records to list: first those that the page cites, then the latest calls that were not allowed, then the
 * latest records of any kind.
 */
function recordsOf(scratch: TempStore, cited: readonly Place[]): Listed[] {
  const stopped = scratch.each<Place>(
    `SELECT log, seq FROM noted WHERE verdict != 'allowed' ${LATEST}`,
    SHOWN.records / 4,
  );
  const latest = scratch.each<Place>(`SELECT log, seq FROM noted ${LATEST}`, SHOWN.records);
  const places = new Map([...cited, ...stopped, ...latest].map((place) => [`${place.log} ${place.seq}`, place]));
  const isFound = "SELECT 1 FROM findings WHERE type = ? AND log = ? AND record = ?";
  return [...places.values()]
    .slice(0, SHOWN.records)
    .map((place) => ({
      ...briefAt(scratch, place),
      findings: TYPES.filter((type) => scratch.first(isFound, type, place.log, place.seq)),
    }))
    .sort(inOrder);
}

function shownTrace(input: string, steps: Iterable<Step>): Trace {
  const producers = { items: [] as TracedCall[], total: 0 };
  const downstream = { items: [] as TracedCall[], total: 0 };
  const agents = new Set<Did>();
  let allowed = 0;
  for (const step of steps) {
    const [part, most] = step.distance === 0 ? [producers, SHOWN.producers] : [downstream, SHOWN.steps];
    if (++part.total <= most) part.items.push({ ...briefOf(step), distance: step.distance, after: step.after });
    if (part === producers) continue;
    if (step.agent) agents.add(step.agent);
    if (step.verdict === "allowed") allowed++;
  }
  return { input, producers, downstream, agents: agents.size, allowed };
}

/** `input` is the hash to trace, if any. */
export async function gatherReport(audit: Audit, input?: string): Promise<Report> {
  const { scratch } = audit;
  const [notes, tracer] = [new Notes(scratch), input === undefined ? undefined : new Tracer(scratch)];
  const result = await audit.run({
    onRecord(reviewed) {
      notes.take(reviewed);
      tracer?.take(reviewed);
    },
  });
  notes.settle(result.logs);
  const trace = input === undefined ? undefined : shownTrace(input, tracer?.from(input, result.logs) ?? []);
  const findings = TYPES.flatMap((type) => result.findings.filter((one) => one.type === type).slice(0, SHOWN.findings));
  const events = eventsOf(scratch);
  const cited = [
    ...findings.map(({ log, record }) => ({ log, seq: record })),
    ...events.items,
    ...(trace ? [...trace.producers.items, ...trace.downstream.items] : []),
  ];
  return {
    result,
    roots: audit.recorders.roots,
    graph: graphOf(scratch, [...audit.revocations.values()]),
    timeline: timelineOf(scratch),
    events,
    agents: agentsOf(scratch),
    findings,
    records: recordsOf(scratch, cited),
    trace,
  };
}
