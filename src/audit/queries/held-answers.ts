/**
 * What a question keeps while its audit runs. A later record can show that an earlier one is not to be believed, so
 * nothing is answered until the audit has said how far each log holds.
 */
import { parseJson } from "../../core/json/parse.js";
import type { Json } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { Extent } from "../check/overlap.js";
import type { TempStore } from "../check/temp-store.js";

export type { Extent };

export class HeldAnswers<T extends Json> {
  constructor(private readonly scratch: TempStore) {}

  add({ log, record }: Pick<Reviewed, "log" | "record">, value: T): void {
    this.scratch.run("INSERT INTO kept VALUES (?, ?, ?)", log, record.seq, writeJson(value));
  }

  /** What was kept of verified records, in order. A record that several logs hold is given once. */
  *believed(logs: Extent): Generator<T> {
    const sql = "SELECT value FROM kept WHERE log = ? AND seq <= ? AND seq NOT BETWEEN ? AND ? ORDER BY seq";
    for (const [log, { verified, shared }] of logs.entries()) {
      for (const { value } of this.scratch.each<{ value: string }>(
        sql,
        log,
        verified,
        shared?.from ?? 0,
        shared?.to ?? 0,
      )) {
        yield parseJson(value, Number.POSITIVE_INFINITY) as T;
      }
    }
  }

  clear(): void {
    this.scratch.run("DELETE FROM kept");
  }
}
