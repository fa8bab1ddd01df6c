/** The lines that lead a pruned log: the root's `prune/1`, and then the parts of its snapshot. */

import { attempt, type Refusal } from "../../core/base/refusal.js";
import type { Entry } from "../../core/json/lines.js";
import { parseJson } from "../../core/json/parse.js";
import { field } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { PRUNE, type Prune } from "../../core/statements/retention.js";
import type { Ledger } from "../../ledger/ledger.js";
import { snapshotKeys } from "../../ledger/pruned.js";
import { RECORD_BYTES } from "../../ledger/records/record.js";

/** Inside a record's text a quote is escaped, so neither of these can match a record. */
const isPrune = (text: string): boolean => /"type":\s*"prune\/1"/.test(text);
const isPart = (text: string): boolean => /^\{\s*"snapshot"/.test(text);

export const isLead = (text: string): boolean => isPart(text) || isPrune(text);

const entryOf = (text: string): Entry => ({ text, line: 0, unfinished: false });

/** A part that the ledger lacks is left out, so that the snapshot does not have its hash. */
export async function* leadOf(ledger: Ledger, { wire, payload }: Prune): AsyncGenerator<Entry[]> {
  yield [entryOf(writeJson(wire))];
  for (const keys of snapshotKeys(payload.snapshot)) {
    const parts = await ledger.facts(keys);
    if (parts.size > 0) yield keys.flatMap((key) => (parts.has(key) ? entryOf(`{"snapshot":${parts.get(key)}}`) : []));
  }
}

export interface LeadReader {
  onLine?(entry: Entry): void;
  onPart?(part: string): void;
  /** Is called once, after the last part and before any record, if the log is a pruned one. */
  onLead(prune: Prune | Refusal): AsyncIterable<readonly Entry[]> | Promise<void>;
}

function partIn(text: string): string {
  const part = field(
    attempt(() => parseJson(text, RECORD_BYTES)),
    "snapshot",
  );
  return typeof part === "string" ? part : "";
}

/** A log's records without its lead. Any records that `onLead` gives take the lead's place. */
export async function* afterLead(
  batches: AsyncIterable<readonly Entry[]>,
  reader: LeadReader,
): AsyncGenerator<readonly Entry[]> {
  let prune: Prune | Refusal | undefined;
  let isPast = false;
  async function* end(): AsyncGenerator<readonly Entry[]> {
    isPast = true;
    yield* (prune && (await reader.onLead(prune))) || [];
  }
  for await (const batch of batches) {
    let at = 0;
    for (; !isPast && at < batch.length; at++) {
      const entry = batch[at] as Entry;
      const { text } = entry;
      if (!prune && isPrune(text)) prune = attempt(() => PRUNE.open(parseJson(text)));
      else if (prune && isPart(text)) reader.onPart?.(partIn(text));
      else {
        yield* end();
        break;
      }
      reader.onLine?.(entry);
    }
    if (isPast || !prune) yield batch.slice(at);
  }
  if (!isPast) yield* end();
}
