/**
 * Runs an audit and gathers what its report shows. It uses only verified records, and limits the length of each list.
 */

import type { Did } from "../../core/crypto/identity.js";
import type { Audit, AuditResult } from "../check/audit.js";
import type { TempStore } from "../check/temp-store.js";
import { Fates } from "../queries/fates.js";
import { BY_GRAVITY, findingIncident } from "../queries/incident/from-findings.js";
import { auditedOf, type Headline, headlineFrom } from "../queries/incident/headline.js";
import type { HeadlineOptions, Incident } from "../queries/incident/incident.js";
import type { Run } from "../queries/runs.js";
import { isPartial, Selected, type Selection } from "../queries/selection.js";
import { type Coverage, type RecordRef, type Step, Tracer } from "../queries/trace.js";
import { type Found, findingsOf } from "./found.js";
import { CALL_COUNTS, type Calls, type Graph, graphOf } from "./graph.js";
import { HelperNames } from "./helpers.js";
import { briefAt, LATEST, type Listed, type Listing, listedAt, listingOf, type Part } from "./listed.js";
import { type Brief, briefOf, Notes } from "./notes.js";
import { type Timeline, timelineOf } from "./timeline.js";
import { type Work, workOf } from "./work.js";

export const SHOWN = { events: 20, agents: 15, steps: 100, producers: 3 } as const;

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

/** The part of the log that a report was asked for. */
export interface LogPart {
  readonly selection: Selection;
  readonly records: number;
  /** Its own findings, the gravest first. */
  readonly incidents: readonly Incident[];
  readonly run: Run | undefined;
  readonly work: Work | undefined;
}

/** `result`, `headline` and `trace` are about the whole log. If there is a `part`, the rest is about that part alone. */
export interface Report extends HeadlineOptions, Listing, Found {
  readonly result: AuditResult;
  readonly headline: Headline;
  readonly part: LogPart | undefined;
  readonly roots: readonly Did[];
  readonly graph: Graph;
  readonly timeline: Timeline | undefined;
  /** Revocations, pauses and the other things that people did. */
  readonly events: Part<Brief>;
  readonly agents: Part<Calls & { readonly agent: Did }>;
  readonly trace: Trace | undefined;
}

function eventsOf(scratch: TempStore): Report["events"] {
  const events = "SELECT log, seq FROM noted WHERE kind NOT IN ('action', 'outcome', 'grant', 'assessment')";
  // Approvals can be many, and must not crowd out a revocation.
  const order = LATEST.replace("BY", "BY kind = 'approval',");
  const items = [...scratch.each<RecordRef>(`${events} ${order}`, SHOWN.events)].map((place) =>
    briefAt(scratch, place),
  );
  items.sort((a, b) => Date.parse(a.time) - Date.parse(b.time) || a.log - b.log || a.seq - b.seq);
  return { items, total: scratch.count(events) };
}

function agentsOf(scratch: TempStore): Report["agents"] {
  const agents = `SELECT agent, ${CALL_COUNTS} FROM noted WHERE kind = 'action' AND agent NOTNULL GROUP BY agent`;
  const sql = `${agents} ORDER BY count(*) DESC, agent LIMIT ?`;
  return { items: [...scratch.each<Calls & { agent: Did }>(sql, SHOWN.agents)], total: scratch.count(agents) };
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

function firstScreenOf(incidents: readonly Incident[], work: Work | undefined): RecordRef[] {
  const lists = work ? [work.files, work.commands, work.hosts, work.stopped] : [];
  return [
    ...incidents.flatMap(({ deeds }) => deeds.flatMap(({ records }) => records)),
    ...lists.flatMap(({ items }) => items.map(({ latest }) => latest)),
  ];
}

export interface Asked {
  readonly selection?: Selection;
  /** The hash to trace, and a second name for it. */
  readonly input?: string;
  readonly alias?: string;
}

export async function gatherReport(audit: Audit, telling: HeadlineOptions, asked: Asked = {}): Promise<Report> {
  const { selection = {}, input, alias } = asked;
  audit.rewind();
  const { scratch } = audit;
  const selected = isPartial(selection) ? new Selected(scratch, selection) : undefined;
  const notes = new Notes(scratch, selected);
  const fates = new Fates(scratch);
  const helpers = new HelperNames();
  const named = { ...telling, nameOf: helpers.besides((did) => telling.nameOf?.(did)) };
  const tracer = input === undefined ? undefined : new Tracer(scratch);
  const audited = await auditedOf(audit, named, (reviewed) => {
    for (const reader of [notes, fates, helpers, selected, tracer]) reader?.take(reviewed);
  });
  const { result, calls } = audited;
  const headline = await headlineFrom(audited);
  const trace = tracer && input !== undefined ? shownTrace(tracer, result, input, alias) : undefined;

  selected?.settle(result.logs);
  selected?.narrow("findings", "record");
  notes.settle(result.logs);
  const rowAt = (place: RecordRef): Listed => listedAt(scratch, place, fates.of(place, result.logs));
  const found = findingsOf(scratch);
  const part = selected && {
    selection,
    records: scratch.count("SELECT 1 FROM noted"),
    incidents: BY_GRAVITY.flatMap((type) => {
      const count = found.findingCounts[type];
      return count ? findingIncident(type, count, calls) : [];
    }),
    run: selected.run,
    work: selected.run && workOf(scratch, rowAt),
  };
  const events = eventsOf(scratch);
  const cited = {
    onFirstScreen: firstScreenOf((part ?? headline).incidents, part?.work),
    below: [
      ...found.findings.map(({ log, record }) => ({ log, seq: record })),
      ...events.items,
      ...(trace ? [...trace.producers.items, ...trace.downstream.items, ...trace.possible.items] : []),
    ],
  };
  return {
    ...named,
    result,
    headline,
    part,
    roots: audit.recorders.roots,
    graph: graphOf(scratch, [...audit.revocations.values()]),
    timeline: timelineOf(scratch),
    events,
    agents: agentsOf(scratch),
    ...found,
    ...listingOf(scratch, cited, rowAt),
    trace,
  };
}
