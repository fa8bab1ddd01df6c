/** Chooses the records that the page lists, and counts exactly what that leaves out. */
import type { Did } from "../../core/crypto/identity.js";
import type { Chain } from "../../core/token/chain.js";
import type { RecordKind } from "../../ledger/records/kinds.js";
import type { FindingType } from "../check/findings.js";
import type { VerdictClass } from "../check/tally.js";
import type { TempStore } from "../check/temp-store.js";
import type { Fate } from "../queries/fates.js";
import { BY_GRAVITY, GRAVE } from "../queries/incident/from-findings.js";
import type { RecordRef } from "../queries/trace.js";
import type { Brief } from "./notes.js";

/**
 * The list has `usual` rows. It grows up to `most` to hold the records that are grave, and those that the page cites.
 * The first screen's calls and the approved ones are listed even then.
 */
const RECORDS = { usual: 1000, most: 5000, stopped: 250, approved: 1000 } as const;

export const LATEST = "ORDER BY time DESC, log DESC, seq DESC LIMIT ?";

/** Some of a longer list. */
export interface Part<T> {
  readonly items: readonly T[];
  readonly total: number;
}

export interface Approved {
  readonly by: Did;
  /** Null if the log does not hold the approval itself. */
  readonly time: number | null;
  readonly reason: string | null;
}

export interface Outcome {
  readonly seq: number;
  readonly status: string;
  readonly duration: number;
  readonly failed: boolean;
}

export interface Listed extends Brief {
  readonly findings: readonly FindingType[];
  /** For a call whose proof verified, and for a grant. */
  readonly chain: Chain | undefined;
  readonly approvals: readonly Approved[];
  readonly outcome: Outcome | undefined;
  /** For a call that stopped for a human. */
  readonly fate: Fate | undefined;
}

export interface Listing {
  /** By `anchorOf`, in the order of the logs. */
  readonly records: ReadonlyMap<string, Listed>;
  /** The verified records that no row tells, by kind and verdict. */
  readonly leftOut: readonly { kind: RecordKind; verdict: VerdictClass | null; count: number }[];
}

export const anchorOf = ({ log, seq }: RecordRef): string => `record-${log + 1}-${seq}`;

export function briefAt(scratch: TempStore, { log, seq }: RecordRef): Brief {
  const row = scratch.first<{ brief: string }>("SELECT brief FROM briefs WHERE log = ? AND seq = ?", log, seq);
  return JSON.parse(row?.brief as string);
}

export function listedAt(scratch: TempStore, { log, seq }: RecordRef, fate: Fate | undefined): Listed {
  const brief = briefAt(scratch, { log, seq });
  const isFound = "SELECT 1 FROM findings WHERE type = ? AND log = ? AND record = ?";
  const approvals = `SELECT approver AS "by", time, reason FROM spent LEFT JOIN approvals USING (id)
    WHERE log = ? AND seq = ? ORDER BY time`;
  const ending = "SELECT seq, status, duration, failed FROM folded WHERE log = ? AND of = ?";
  const outcome = scratch.first<Outcome>(ending, log, seq);
  return {
    ...brief,
    findings: BY_GRAVITY.filter((type) => scratch.first(isFound, type, log, seq)),
    chain: brief.agent && brief.token ? scratch.chain(brief.token) : undefined,
    approvals: [...scratch.each<Approved>(approvals, log, seq)],
    outcome: outcome && { ...outcome, failed: Boolean(outcome.failed) },
    fate,
  };
}

export interface Cited {
  readonly onFirstScreen: readonly RecordRef[];
  readonly below: readonly RecordRef[];
}

const WITH_ROW = "SELECT log, seq FROM noted WHERE (log, seq) NOT IN (SELECT log, seq FROM rowless)";

/**
 * Takes the records with a grave finding, the first screen's and the approved calls before any other. Then come those
 * that the rest of the page cites, the latest calls that were not allowed, and the latest records of any kind.
 */
export function listingOf(scratch: TempStore, cited: Cited, rowAt: (place: RecordRef) => Listed): Listing {
  scratch.exec("CREATE TABLE listed (log INTEGER, seq INTEGER, PRIMARY KEY (log, seq)) WITHOUT ROWID");
  // A finding can be about a record that was pruned, of which there is no note.
  const add = "INSERT OR IGNORE INTO listed SELECT log, seq FROM noted WHERE log = ? AND seq = ?";
  let size = 0;
  const take = (places: Iterable<RecordRef>, limit: number): void => {
    for (const { log, seq } of [...places]) {
      if (size < limit) size += scratch.run(add, log, seq);
    }
  };
  const { usual, most, stopped, approved } = RECORDS;
  const found = "SELECT log, record AS seq FROM findings WHERE type = ? ORDER BY log, record LIMIT ?";
  for (const type of GRAVE) take(scratch.each(found, type, most), most);
  take(cited.onFirstScreen, Infinity);
  const spenders = `SELECT log, seq FROM noted WHERE (log, seq) IN (SELECT log, seq FROM spent) ${LATEST}`;
  take(scratch.each(spenders, approved), Infinity);
  take(cited.below, most);
  take(scratch.each(`SELECT log, seq FROM noted WHERE verdict != 'allowed' ${LATEST}`, stopped), usual);
  take(scratch.each(`${WITH_ROW} ${LATEST}`, usual), usual);
  const places = [...scratch.each<RecordRef>("SELECT log, seq FROM listed ORDER BY log, seq")];
  const rest = `SELECT kind, verdict, count(*) AS count FROM noted WHERE (log, seq) NOT IN (SELECT log, seq FROM listed)
    AND (log, seq) NOT IN (SELECT log, seq FROM rowless WHERE (log, of) IN (SELECT log, seq FROM listed))
    GROUP BY kind, verdict ORDER BY kind, count DESC`;
  return {
    records: new Map(places.map((place) => [anchorOf(place), rowAt(place)])),
    leftOut: [...scratch.each<Listing["leftOut"][number]>(rest)],
  };
}
