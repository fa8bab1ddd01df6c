/** Which of a log's missing attachments a root has answered for. */

import { clip } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import type { Erasure } from "../../core/statements/retention.js";
import { WENT_AHEAD } from "../../ledger/records/kinds.js";
import { agentOf, type CustodyRecord, isKind, isRedacted } from "../../ledger/records/record.js";
import type { Finding } from "./findings.js";
import type { TempStore } from "./temp-store.js";

/** A call whose attachment is missing. */
interface Bare {
  readonly agent: Did | null;
  readonly ahead: number;
}

export class Erasures {
  /** How many calls that went ahead were erased, and how many others. */
  readonly counts = { ahead: 0, refused: 0 };

  constructor(
    private readonly log: number,
    private readonly scratch: TempStore,
  ) {
    scratch.exec(`CREATE TABLE IF NOT EXISTS bare (
      log INTEGER, seq INTEGER, id TEXT, agent TEXT, ahead INTEGER, PRIMARY KEY (log, seq)) WITHOUT ROWID`);
  }

  /** Give it each record, in order. */
  note(record: CustodyRecord): void {
    if (!isKind(record, "action") || !isRedacted(record)) return;
    const ahead = Number(WENT_AHEAD.includes(record.payload.verdict));
    this.scratch.run(
      "INSERT INTO bare VALUES (?, ?, ?, ?, ?)",
      this.log,
      record.seq,
      record.id,
      agentOf(record),
      ahead,
    );
  }

  /** The first call that went ahead, lacks its attachment, and was not erased. */
  firstRedacted(): number | undefined {
    return this.scratch.first<{ seq: number }>("SELECT seq FROM bare WHERE log = ? AND ahead ORDER BY seq", this.log)
      ?.seq;
  }

  /** Takes a root's erasure, which record `at` holds. It answers for the one record that it names, and only once. */
  accept({ signer, payload: { seq, id, reason } }: Erasure, at: number): Finding {
    const sql = "DELETE FROM bare WHERE log = ? AND seq = ? AND id = ? RETURNING agent, ahead";
    const bare = this.scratch.first<Bare>(sql, this.log, seq, id);
    if (bare) this.counts[bare.ahead ? "ahead" : "refused"]++;
    const order = `${signer} ordered record ${seq} erased${bare ? `, in record ${at}` : ""}`;
    const message = `${order}${bare?.ahead ? ", so the call was not decided again" : ""}: ${clip(reason, 500)}`;
    return { type: "erased", log: this.log, record: bare ? seq : at, agent: bare?.agent ?? null, message };
  }
}
