/** Keeps a note of each record in the audit's scratch file, until the audit knows which records verified. */

import { attempt, clip, Refusal } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { APPROVAL, type Approval } from "../../core/statements/approval.js";
import type { Chain } from "../../core/token/chain.js";
import { enclosuresOf } from "../../ledger/records/action.js";
import { startsRun } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { LogSummary } from "../check/log-audit.js";
import { dropUncounted } from "../check/overlap.js";
import type { TempStore } from "../check/temp-store.js";
import { maskedRow, type RecordRow, rowOf } from "../queries/rows.js";
import type { Selected } from "../queries/selection.js";
import type { RecordRef } from "../queries/trace.js";
import { type Subject, subjectOf } from "./subject.js";
import { hasFailed, topicOf, wasStopped } from "./topic.js";

/** A row whose texts are short. */
export type Brief = Omit<RecordRow, "args"> & { readonly subject: Subject | null };

const short = (text: string | null, length: number): string | null => (text === null ? null : clip(text, length));

export function briefOf({ args, ...row }: Omit<RecordRow, "args"> & Partial<RecordRow>, isRunStart = false): Brief {
  const action = short(row.action, 80);
  const code = short(row.code, 40);
  const rule = row.rule && clip(row.rule, 400);
  return { ...row, action, code, rule, subject: subjectOf(args, isRunStart), detail: short(row.detail, 300) };
}

/** The tables that have rows for some records. */
const BY_RECORD = ["noted", "briefs", "topics", "links", "endings", "spent"];

export class Notes {
  /** `selected` has the part of the log to keep, if the report is about a part. */
  constructor(
    private readonly scratch: TempStore,
    private readonly selected?: Selected,
  ) {
    scratch.exec(`
      CREATE TABLE noted (log INTEGER, seq INTEGER, time INTEGER, kind TEXT, verdict TEXT, agent TEXT, token TEXT,
        PRIMARY KEY (log, seq)) WITHOUT ROWID;
      CREATE TABLE briefs (log INTEGER, seq INTEGER, brief TEXT, PRIMARY KEY (log, seq));
      -- A link once for each log, with the first record and token that held it.
      CREATE TABLE links (id TEXT, log INTEGER, seq INTEGER, token TEXT, number INTEGER, holder TEXT, PRIMARY KEY (id, log));
      CREATE TABLE endings (log INTEGER, of INTEGER, seq INTEGER, status TEXT, duration INTEGER, failed INTEGER,
        PRIMARY KEY (log, of, seq)) WITHOUT ROWID;
      CREATE TABLE topics (log INTEGER, seq INTEGER, topic TEXT, name TEXT, writes INTEGER, code TEXT, PRIMARY KEY (log, seq));
      -- The approvals that each call spent, and what any approval said. Its id is its hash, so it is true wherever it was found.
      CREATE TABLE spent (log INTEGER, seq INTEGER, id TEXT, approver TEXT, PRIMARY KEY (log, seq, id)) WITHOUT ROWID;
      CREATE TABLE approvals (id TEXT PRIMARY KEY, time INTEGER, reason TEXT)`);
  }

  take(reviewed: Reviewed): void {
    const { log, record, chain } = reviewed;
    const row = maskedRow(rowOf(reviewed));
    const isRunStart = record.payload.kind === "action" && startsRun(record.payload);
    const brief = briefOf(row, isRunStart);
    const { seq, kind, verdict, agent } = brief;
    // If the proof did not verify, the call counts against neither the agent that it names nor the token.
    const token = agent && brief.token;
    this.scratch.run(
      "INSERT INTO noted VALUES (?, ?, ?, ?, ?, ?, ?)",
      log,
      seq,
      record.time,
      kind,
      verdict,
      agent,
      token,
    );
    this.scratch.run("INSERT INTO briefs VALUES (?, ?, ?)", log, seq, JSON.stringify(brief));
    if (this.selected && kind === "action" && (!isRunStart || wasStopped(row))) this.takeTopic(row);
    this.takeAnswers(reviewed);
    if (kind === "grant" && chain) this.takeLinks(chain, { log, seq });
  }

  /** Drops the notes of records that did not verify, that count in another log, or that are not selected. Call it first. */
  settle(logs: readonly LogSummary[]): void {
    for (const table of BY_RECORD) {
      dropUncounted(this.scratch, table, logs);
      this.selected?.narrow(table);
    }
    // The outcomes that are told in their calls' rows. One that has a finding keeps a row of its own too.
    this.scratch.exec(`
      CREATE TABLE folded (log INTEGER, of INTEGER, seq INTEGER, status TEXT, duration INTEGER, failed INTEGER,
        PRIMARY KEY (log, of)) WITHOUT ROWID;
      INSERT OR IGNORE INTO folded SELECT * FROM endings WHERE (log, of) IN (SELECT log, seq FROM noted) ORDER BY log, of, seq;
      CREATE TABLE rowless (log INTEGER, seq INTEGER, of INTEGER, PRIMARY KEY (log, seq)) WITHOUT ROWID;
      INSERT INTO rowless SELECT log, seq, of FROM folded WHERE (log, seq) NOT IN (SELECT log, record FROM findings)`);
    if (!this.selected && !logs.some(({ pruned }) => pruned)) return;
    // A call may use a token whose own record is in an archive, or outside the selection.
    const older = `SELECT token, log, min(seq) AS seq FROM noted
      WHERE token NOTNULL AND token NOT IN (SELECT id FROM links) GROUP BY token, log`;
    for (const { token, ...place } of [...this.scratch.each<RecordRef & { token: string }>(older)]) {
      const chain = this.scratch.chain(token);
      if (chain) this.takeLinks(chain, place);
    }
  }

  private takeTopic(row: RecordRow): void {
    const { topic, name = null, writes = false } = topicOf(row);
    this.scratch.run(
      "INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?)",
      row.log,
      row.seq,
      topic,
      name,
      Number(writes),
      row.code,
    );
  }

  private takeLinks({ links, leaf }: Chain, { log, seq }: RecordRef): void {
    for (const { id, number, delegate } of links)
      this.scratch.run(
        "INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?, ?)",
        id,
        log,
        seq,
        leaf.id,
        number,
        delegate,
      );
  }

  /** Notes how calls ended, and who approved them. */
  private takeAnswers({ log, record: { seq, payload, attachment } }: Reviewed): void {
    const { scratch } = this;
    const keep = ({ id, signedAt, payload: { reason } }: Approval): number =>
      scratch.run(
        "INSERT OR IGNORE INTO approvals VALUES (?, ?, ?)",
        id,
        signedAt,
        short(maskedForShow(null, reason ?? null).message, 200),
      );
    if (payload.kind === "outcome") {
      const { of, status, duration_ms: duration } = payload;
      const ending = [clip(status, 80), duration, Number(hasFailed(status))];
      scratch.run("INSERT INTO endings VALUES (?, ?, ?, ?, ?, ?)", log, of, seq, ...ending);
    }
    if (payload.kind === "approval") keep(APPROVAL.open(parseJson(payload.statement)));
    if (payload.kind !== "action" || !payload.approvals) return;
    for (const { id, by } of payload.approvals)
      scratch.run("INSERT OR IGNORE INTO spent VALUES (?, ?, ?, ?)", log, seq, id, by);
    // An enclosure that does not open is the audit's to report.
    const enclosures = attempt(() => enclosuresOf(attachment));
    if (!(enclosures instanceof Refusal)) enclosures.approvals.forEach(keep);
  }
}
