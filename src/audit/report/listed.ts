/** Chooses the records that the page lists, and counts exactly what that leaves out. */
import type { Did } from "../../core/crypto/identity.js";
import type { Chain } from "../../core/token/chain.js";
import type { RecordKind } from "../../ledger/records/kinds.js";
import type { FindingType } from "../check/findings.js";
import type { VerdictClass } from "../check/tally.js";
import type { TempStore } from "../check/temp-store.js";
import { BY_GRAVITY, GRAVE } from "../queries/incident/from-findings.js";
import type { RecordRef } from "../queries/trace.js";
import type { Brief } from "./notes.js";

/** The list holds `usual` records. It grows up to `most` to hold those that are grave, and those that the page cites. */
const RECORDS = { usual: 1000, most: 5000, stopped: 250 } as const;

export const LATEST = "ORDER BY time DESC, log DESC, seq DESC LIMIT ?";

export interface Approved {
  readonly by: Did;
  /** Null if the log does not hold the approval itself. */
  readonly time: number | null;
  readonly reason: string | null;
}

export interface Listed extends Brief {
  readonly findings: readonly FindingType[];
  /** For a call whose proof verified, and for a grant. */
  readonly chain: Chain | undefined;
  readonly approvals: readonly Approved[];
  /** The status in its outcome. */
  readonly outcome: string | undefined;
}

export interface Listing {
  /** By `anchorOf`, in the order of the logs. */
  readonly records: ReadonlyMap<string, Listed>;
  /** The verified records that are not listed, by kind and verdict. */
  readonly leftOut: readonly { kind: RecordKind; verdict: VerdictClass | null; count: number }[];
}

export const anchorOf = ({ log, seq }: RecordRef): string => `record-${log + 1}-${seq}`;

export function briefAt(scratch: TempStore, { log, seq }: RecordRef): Brief {
  const row = scratch.first<{ brief: string }>("SELECT brief FROM briefs WHERE log = ? AND seq = ?", log, seq);
  return JSON.parse(row?.brief as string);
}

function listedAt(scratch: TempStore, { log, seq }: RecordRef): Listed {
  const brief = briefAt(scratch, { log, seq });
  const isFound = "SELECT 1 FROM findings WHERE type = ? AND log = ? AND record = ?";
  const approvals = `SELECT approver AS "by", time, reason FROM spent LEFT JOIN approvals USING (id)
    WHERE log = ? AND seq = ? ORDER BY time`;
  const ending = "SELECT status FROM endings WHERE log = ? AND of = ? ORDER BY seq";
  return {
    ...brief,
    findings: BY_GRAVITY.filter((type) => scratch.first(isFound, type, log, seq)),
    chain: brief.agent && brief.token ? scratch.chain(brief.token) : undefined,
    approvals: [...scratch.each<Approved>(approvals, log, seq)],
    outcome: scratch.first<{ status: string }>(ending, log, seq)?.status,
  };
}

/**
 * Takes the records with a grave finding before any other. Then come those that the page cites, the latest calls that
 * were not allowed, and the latest records of any kind.
 */
export function listingOf(scratch: TempStore, cited: readonly RecordRef[]): Listing {
  scratch.exec("CREATE TABLE listed (log INTEGER, seq INTEGER, PRIMARY KEY (log, seq)) WITHOUT ROWID");
  // A finding can be about a record that was pruned, of which there is no note.
  const add = "INSERT OR IGNORE INTO listed SELECT log, seq FROM noted WHERE log = ? AND seq = ?";
  let size = 0;
  const take = (places: Iterable<RecordRef>, limit: number): void => {
    for (const { log, seq } of [...places]) {
      if (size < limit) size += scratch.run(add, log, seq);
    }
  };
  const { usual, most, stopped } = RECORDS;
  const found = "SELECT log, record AS seq FROM findings WHERE type = ? ORDER BY log, record LIMIT ?";
  for (const type of GRAVE) take(scratch.each(found, type, most), most);
  take(cited, most);
  take(scratch.each(`SELECT log, seq FROM noted WHERE verdict != 'allowed' ${LATEST}`, stopped), usual);
  take(scratch.each(`SELECT log, seq FROM noted ${LATEST}`, usual), usual);
  const places = [...scratch.each<RecordRef>("SELECT log, seq FROM listed ORDER BY log, seq")];
  const rest = `SELECT kind, verdict, count(*) AS count FROM noted WHERE (log, seq) NOT IN (SELECT log, seq FROM listed)
    GROUP BY kind, verdict ORDER BY kind, count DESC`;
  return {
    records: new Map(places.map((place) => [anchorOf(place), listedAt(scratch, place)])),
    leftOut: [...scratch.each<Listing["leftOut"][number]>(rest)],
  };
}
