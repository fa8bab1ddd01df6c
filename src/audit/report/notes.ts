/** Keeps a note of each record in the audit's scratch file, until the audit knows which records verified. */

import { attempt, clip, Refusal } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import { writeJson } from "../../core/json/write.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { APPROVAL, type Approval } from "../../core/statements/approval.js";
import type { Chain } from "../../core/token/chain.js";
import { enclosuresOf } from "../../ledger/records/action.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { LogSummary } from "../check/log-audit.js";
import { dropUncounted } from "../check/overlap.js";
import type { TempStore } from "../check/temp-store.js";
import { maskedRow, type RecordRow, rowOf } from "../queries/rows.js";
import type { RecordRef } from "../queries/trace.js";

/** A row whose texts are short. */
export type Brief = Omit<RecordRow, "args"> & { readonly args: string | null };

const short = (text: string | null, length: number): string | null => (text === null ? null : clip(text, length));

export function briefOf(row: Omit<RecordRow, "args"> & Partial<RecordRow>): Brief {
  const args = row.args === undefined || row.args === null ? null : writeJson(row.args);
  const action = short(row.action, 80);
  const code = short(row.code, 40);
  return { ...row, action, code, args: short(args, 200), detail: short(row.detail, 300) };
}

export class Notes {
  constructor(private readonly scratch: TempStore) {
    scratch.exec(`
      CREATE TABLE noted (log INTEGER, seq INTEGER, time INTEGER, kind TEXT, verdict TEXT, agent TEXT, token TEXT,
        PRIMARY KEY (log, seq)) WITHOUT ROWID;
      CREATE TABLE briefs (log INTEGER, seq INTEGER, brief TEXT, PRIMARY KEY (log, seq));
      -- A link once for each log, with the first record and token that held it.
      CREATE TABLE links (id TEXT, log INTEGER, seq INTEGER, token TEXT, number INTEGER, holder TEXT, PRIMARY KEY (id, log));
      CREATE TABLE endings (log INTEGER, of INTEGER, seq INTEGER, status TEXT, PRIMARY KEY (log, of, seq)) WITHOUT ROWID;
      -- The approvals that each call spent, and what any approval said. Its id is its hash, so it is true wherever it was found.
      CREATE TABLE spent (log INTEGER, seq INTEGER, id TEXT, approver TEXT, PRIMARY KEY (log, seq, id)) WITHOUT ROWID;
      CREATE TABLE approvals (id TEXT PRIMARY KEY, time INTEGER, reason TEXT)`);
  }

  take(reviewed: Reviewed): void {
    const { log, record, chain } = reviewed;
    const brief = briefOf(maskedRow(rowOf(reviewed)));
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
    this.takeAnswers(reviewed);
    if (kind === "grant" && chain) this.takeLinks(chain, { log, seq });
  }

  /** Drops the notes of records that did not verify, or that count in another log. Call this before reading any note. */
  settle(logs: readonly LogSummary[]): void {
    for (const table of ["noted", "briefs", "links", "endings", "spent"]) dropUncounted(this.scratch, table, logs);
    if (!logs.some(({ pruned }) => pruned)) return;
    // A call in a pruned log may use a token whose own record is in an archive.
    const older = `SELECT token, log, min(seq) AS seq FROM noted
      WHERE token NOTNULL AND token NOT IN (SELECT id FROM links) GROUP BY token, log`;
    for (const { token, ...place } of [...this.scratch.each<RecordRef & { token: string }>(older)]) {
      const chain = this.scratch.chain(token);
      if (chain) this.takeLinks(chain, place);
    }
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
    if (payload.kind === "outcome")
      scratch.run("INSERT INTO endings VALUES (?, ?, ?, ?)", log, payload.of, seq, clip(payload.status, 80));
    if (payload.kind === "approval") keep(APPROVAL.open(parseJson(payload.statement)));
    if (payload.kind !== "action" || !payload.approvals) return;
    for (const { id, by } of payload.approvals)
      scratch.run("INSERT OR IGNORE INTO spent VALUES (?, ?, ?, ?)", log, seq, id, by);
    // An enclosure that does not open is the audit's to report.
    const enclosures = attempt(() => enclosuresOf(attachment));
    if (!(enclosures instanceof Refusal)) enclosures.approvals.forEach(keep);
  }
}
