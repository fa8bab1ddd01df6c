/** Keeps who called what in the audit's scratch file, so that an incident can say what its calls did. */
import { clip } from "../../../core/base/refusal.js";
import { formatTime } from "../../../core/base/time.js";
import type { Did } from "../../../core/crypto/identity.js";
import { startsRun } from "../../../ledger/records/kinds.js";
import type { Reviewed } from "../../../ledger/records/open.js";
import { agentOf, isKind } from "../../../ledger/records/record.js";
import type { FindingType } from "../../check/findings.js";
import { dropUncounted, type Extent } from "../../check/overlap.js";
import { classOf, type VerdictClass } from "../../check/tally.js";
import type { TempStore } from "../../check/temp-store.js";
import { RUN_START_NAME } from "../rows.js";
import type { RecordRef } from "../trace.js";
import type { ActionCalls, Incident } from "./incident.js";

const ACTIONS_TOLD = 5;
const EXAMPLES = 3;

/** The calls whose chains run through a key, or that went ahead on its word, from some time on. */
export interface Under {
  readonly key: Did;
  readonly since: number;
}

const UNDER = `time >= ? AND (token IN (SELECT token FROM members WHERE subject = ?)
  OR (callers.log, callers.seq) IN (SELECT log, seq FROM reliance WHERE key = ?))`;

const valuesOf = (under: Under | undefined): (number | string)[] => (under ? [under.since, under.key, under.key] : []);

type Group = { action: string; calls: number; first: number; last: number; agent_count: number };

export class Calls {
  constructor(private readonly scratch: TempStore) {
    scratch.exec(`CREATE TABLE callers (log INTEGER, seq INTEGER, time INTEGER, verdict TEXT, caller TEXT, token TEXT,
      action TEXT, PRIMARY KEY (log, seq)) WITHOUT ROWID`);
  }

  take({ log, record }: Reviewed): void {
    if (!isKind(record, "action")) return;
    const { verdict, token } = record.payload;
    const action = startsRun(record.payload) ? RUN_START_NAME : record.payload.action;
    const agent = agentOf(record);
    // If the proof did not verify, the call counts against neither the agent that it names nor the token.
    const call = [classOf(verdict), agent, agent && token, clip(action ?? "", 80)];
    this.scratch.run("INSERT INTO callers VALUES (?, ?, ?, ?, ?, ?, ?)", log, record.seq, record.time, ...call);
  }

  /** Drops the calls that did not verify, or that count in another log. Call this before asking anything. */
  settle(logs: Extent): void {
    dropUncounted(this.scratch, "callers", logs);
  }

  count(verdict: VerdictClass, under?: Under): number {
    const sql = `SELECT count(*) AS calls FROM callers WHERE verdict = ? ${under ? `AND ${UNDER}` : ""}`;
    return this.scratch.first<{ calls: number }>(sql, verdict, ...valuesOf(under))?.calls ?? 0;
  }

  /** How many of the records with this finding are refused calls. A finding about the record itself has none. */
  blockedWith(finding: FindingType): number {
    if (finding === "erased" || finding === "clock-backwards") return 0;
    const sql = `SELECT count(*) AS calls FROM findings JOIN callers ON callers.log = findings.log AND seq = record
      WHERE type = ? AND verdict = 'refused'`;
    return this.scratch.first<{ calls: number }>(sql, finding)?.calls ?? 0;
  }

  /** The calls that have this finding, by action, in the order in which each action was first called. */
  withFinding(finding: FindingType, under?: Under): Pick<Incident, "finding" | "count" | "deeds"> {
    const { scratch } = this;
    const calls = `FROM findings JOIN callers ON callers.log = findings.log AND seq = record
      WHERE type = ? ${under ? `AND ${UNDER}` : ""}`;
    const values = [finding, ...valuesOf(under)];
    const groups = scratch.each<Group>(
      `SELECT action, count(*) AS calls, min(time) AS first, max(time) AS last, count(DISTINCT caller) AS agent_count
        ${calls} GROUP BY action ORDER BY first, min(seq) LIMIT ${ACTIONS_TOLD}`,
      ...values,
    );
    const examples = <T>(columns: string, action: string, rest: string): T[] => [
      ...scratch.each<T>(`SELECT ${columns} ${calls} AND action = ? ${rest} LIMIT ${EXAMPLES}`, ...values, action),
    ];
    const deeds = [...groups].map(({ action, first, last, ...counts }): ActionCalls => {
      const agents = examples<{ caller: Did }>("caller", action, "AND caller NOTNULL GROUP BY 1 ORDER BY min(time)");
      return {
        action,
        ...counts,
        first: formatTime(first),
        last: formatTime(last),
        agents: agents.map(({ caller }) => caller),
        records: examples<RecordRef>("callers.log, seq", action, "ORDER BY time, 1, 2").map(({ log, seq }) => ({
          log,
          seq,
        })),
      };
    });
    const count = scratch.first<{ calls: number }>(`SELECT count(*) AS calls ${calls}`, ...values)?.calls ?? 0;
    return { finding, count, deeds };
  }
}
