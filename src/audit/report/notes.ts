/** Keeps a note of each record in the audit's scratch file, until the audit knows which records verified. */

import { clip } from "../../core/base/refusal.js";
import { writeJson } from "../../core/json/write.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { TempStore } from "../check/temp-store.js";
import type { Extent } from "../queries/held-answers.js";
import { type RecordRow, rowOf } from "../queries/rows.js";

/** A row whose texts are short. */
export type Brief = Omit<RecordRow, "args"> & { readonly args: string | null };

const short = (text: string | null, length: number): string | null => (text === null ? null : clip(text, length));

export function briefOf(row: Omit<RecordRow, "args"> & Partial<RecordRow>): Brief {
  const args = row.args === undefined || row.args === null ? null : writeJson(row.args);
  const [action, code] = [short(row.action, 80), short(row.code, 40)];
  return { ...row, action, code, args: short(args, 200), detail: short(row.detail, 300) };
}

export class Notes {
  constructor(private readonly scratch: TempStore) {
    scratch.exec(`
      CREATE TABLE noted (log INTEGER, seq INTEGER, time INTEGER, kind TEXT, verdict TEXT, agent TEXT, token TEXT,
        PRIMARY KEY (log, seq)) WITHOUT ROWID;
      CREATE TABLE briefs (log INTEGER, seq INTEGER, brief TEXT, PRIMARY KEY (log, seq));
      -- A link once for each log, with the first record and token that held it.
      CREATE TABLE links (id TEXT, log INTEGER, seq INTEGER, token TEXT, number INTEGER, holder TEXT, PRIMARY KEY (id, log))`);
  }

  take(reviewed: Reviewed): void {
    const { log, record, chain } = reviewed;
    const brief = briefOf(rowOf(reviewed));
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
    if (kind !== "grant" || !chain) return;
    for (const { id, number, delegate } of chain.links) {
      this.scratch.run(
        "INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?, ?)",
        id,
        log,
        seq,
        chain.leaf.id,
        number,
        delegate,
      );
    }
  }

  /** Drops the notes of records that did not verify. Call this before reading any note. */
  settle(logs: Extent): void {
    for (const [log, { verified }] of logs.entries()) {
      for (const table of ["noted", "briefs", "links"]) {
        this.scratch.run(`DELETE FROM ${table} WHERE log = ? AND seq > ?`, log, verified);
      }
    }
  }
}
