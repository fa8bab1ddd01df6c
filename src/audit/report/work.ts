/** What a run did: the files that its tools changed, its commands, its hosts, and what stopped. */
import type { TempStore } from "../check/temp-store.js";
import type { RecordRef } from "../queries/trace.js";
import type { Listed, Part } from "./listed.js";
import type { Topic } from "./topic.js";

const MOST_LINES = 200;

/** Calls that are told as one line. */
export interface Line {
  readonly latest: Listed;
  readonly name: string;
  readonly calls: number;
  readonly failed: number;
  /** Those with no outcome on record. */
  readonly open: number;
  readonly writes: number;
}

export interface Work {
  readonly files: Part<Line>;
  readonly commands: Part<Line>;
  readonly hosts: Part<Line>;
  /** Requests come before refusals. */
  readonly stopped: Part<Line>;
  readonly counts: {
    /** The files with an edit that did not fail. */
    readonly changed: number;
    readonly commands: number;
    readonly reads: number;
    readonly others: number;
    /** The calls that went ahead, and whose arguments are gone. */
    readonly unknown: number;
    readonly ran: number;
    readonly requests: number;
    readonly blocked: number;
  };
}

type Group = RecordRef & Omit<Line, "latest">;

// With one max() in a query, SQLite takes the plain columns from the row that has it.
const grouped = (where: string, by = "name"): string => `
  SELECT topics.log, topics.seq, max(topics.seq) AS last, name, count(*) AS calls, total(failed) AS failed,
    total(failed ISNULL) AS open, total(writes) AS writes
  FROM topics JOIN noted USING (log, seq) LEFT JOIN folded ON folded.log = topics.log AND folded.of = topics.seq
  WHERE ${where} GROUP BY ${by}`;

const about = (topic: Topic["topic"]): string => `topic = '${topic}'`;

const REQUESTS = `${about("stopped")} AND verdict = 'needs-human'`;
/** A call that is sent again after a person's no is refused, and its request has told that already. */
const REFUSALS = `${about("stopped")} AND verdict != 'needs-human'
  AND NOT (code IS 'denied' AND name IN (SELECT name FROM topics JOIN noted USING (log, seq) WHERE ${REQUESTS}))`;

/** A request that was sent again while it waited is one request. One that comes after its call has run is another. */
function requestsOf(scratch: TempStore, listedAt: (place: RecordRef) => Listed): Line[] {
  const lines = new Map<string, Line>();
  for (const group of [...scratch.each<Group>(grouped(REQUESTS, "topics.log, topics.seq"))]) {
    const latest = listedAt(group);
    const key = `${group.name} ${latest.fate?.state} ${latest.fate?.ran}`;
    lines.set(key, { ...group, latest, calls: (lines.get(key)?.calls ?? 0) + 1 });
  }
  return [...lines.values()];
}

export function workOf(scratch: TempStore, listedAt: (place: RecordRef) => Listed): Work {
  const callsOf = (where: string): number =>
    scratch.count(`SELECT 1 FROM topics JOIN noted USING (log, seq) WHERE ${where}`);
  const linesOf = (groups: string, order: string): Part<Line> => {
    const found = [...scratch.each<Group>(`${groups} ORDER BY ${order} LIMIT ?`, MOST_LINES)];
    return { items: found.map((group) => ({ ...group, latest: listedAt(group) })), total: scratch.count(groups) };
  };
  const requests = requestsOf(scratch, listedAt);
  const refusals = linesOf(grouped(REFUSALS, "name, code"), "last");
  const files = grouped(about("file"));
  return {
    files: linesOf(files, "total(failed) = count(*) DESC, calls DESC, name"),
    commands: linesOf(grouped(about("command")), "last DESC"),
    hosts: linesOf(grouped(about("host")), "writes DESC, calls DESC, name"),
    stopped: { items: [...requests.slice(-MOST_LINES), ...refusals.items], total: requests.length + refusals.total },
    counts: {
      changed: scratch.count(`${files} HAVING total(failed) < count(*)`),
      commands: callsOf(about("command")),
      reads: callsOf(about("read")),
      others: callsOf(about("other")),
      unknown: callsOf(about("unknown")),
      ran: callsOf(`NOT ${about("stopped")}`),
      requests: requests.length,
      blocked: callsOf(REFUSALS),
    },
  };
}
