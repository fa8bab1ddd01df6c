/** Where an audit's records come from: a ledger, or the bytes of a custody log however it was saved. */

import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { type Entry, LineSplitter } from "../../core/json/lines.js";
import { type Ledger, type PackedRecord, pages, type StoredRecord } from "../../ledger/ledger.js";
import { prunedTo, pruneOf } from "../../ledger/pruned.js";
import { RECORD_BYTES } from "../../ledger/records/record.js";
import { decoderFor } from "../../system/text.js";
import { leadOf } from "./lead.js";

/** The records that an archive's name says it holds. `ledger` is the part of the name that stands for their ledger. */
export type Span = { readonly ledger: string; readonly first: number; readonly last: number };

export interface Source {
  /** What messages call it. */
  readonly name: string;
  /** Known beforehand only for a ledger. */
  readonly ledgerId?: string;
  /** The records in order, in batches. A source that is being followed gives an empty batch whenever it has caught up. */
  readonly batches: AsyncIterable<readonly Entry[]>;
  /** The same from the start, if it has an end and can be read twice. */
  again?(): Source["batches"];
  /** Set if the log is a pruned ledger's archive, or several in a row. */
  readonly span?: Span;
  /** The archive that a record was read from, if it was read from one. */
  fileOf?(seq: number): string | undefined;
}

const taken = new WeakSet<Source["batches"]>();

/** The source from its start, for one reader. Batches that were read once would look like a log with nothing in it. */
export function fromStart(source: Source): Source {
  if (!taken.has(source.batches)) {
    taken.add(source.batches);
    return source;
  }
  if (!source.again)
    throw usage(`${source.name} can be read only once, and was already given to an audit`, "open it again");
  return fromStart({ ...source, batches: source.again() });
}

/** A ledger's record as an entry. Its text is not unpacked until something reads it. */
export class StoredEntry implements Entry {
  readonly unfinished = false;

  constructor(readonly record: StoredRecord & Partial<PackedRecord>) {}

  get text(): string {
    return this.record.line;
  }

  get line(): number {
    return this.record.seq;
  }
}

export const POLL_INTERVAL = 250;

/** A gap is for the audit to report, unless a prune made it after the reading began. */
async function checkNotOvertaken(ledger: Ledger, read: number): Promise<void> {
  if ((await prunedTo(ledger)) > read)
    throw new Refusal("unreadable", "it was pruned while it was being read; run this again");
}

/** A ledger's records. Those of a pruned one follow its lead. */
export function ledgerSource(ledger: Ledger, follow = false): Source {
  const records = (ledger.packedRecords ?? ledger.records).bind(ledger);
  async function* batches(): AsyncGenerator<Entry[]> {
    const prune = await pruneOf(ledger);
    if (prune) {
      yield* leadOf(ledger, prune);
      await checkNotOvertaken(ledger, prune.payload.size);
    }
    for (let after = prune?.payload.size ?? 0; ; await sleep(POLL_INTERVAL)) {
      for await (const page of pages({ records }, after)) {
        if (page.at(-1)?.seq !== after + page.length) await checkNotOvertaken(ledger, after);
        yield page.map((record) => new StoredEntry(record));
        after = page.at(-1)?.seq ?? after;
      }
      if (!follow) return;
      yield [];
    }
  }
  return { name: ledger.place, ledgerId: ledger.id, batches: batches(), again: follow ? undefined : batches };
}

type Bytes = AsyncIterable<Uint8Array>;

/** The same bytes, with a first chunk that is long enough to show a byte-order mark. */
async function* withWholeMark(bytes: Bytes): Bytes {
  let start: Uint8Array | undefined = new Uint8Array();
  for await (const chunk of bytes) {
    if (!start || chunk.length === 0) {
      yield chunk;
      continue;
    }
    start = Buffer.concat([start, chunk]);
    if (start.length < 2) continue;
    yield start;
    start = undefined;
  }
  if (start?.length) yield start;
}

async function* gunzipped(bytes: Bytes): Bytes {
  const chunks = bytes[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const all = (async function* (): Bytes {
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => chunks };
  })();
  // An error on either side destroys the last stream, and so reaches whoever reads it.
  yield* first.value[0] === 0x1f ? pipeline(all, createGunzip(), () => undefined) : all;
}

/** A custody log, gzipped or not. An empty chunk says that a followed file has no more for now. */
export function logSource(name: string, bytes: Bytes): Source {
  async function* batches(): AsyncGenerator<Entry[]> {
    const splitter = new LineSplitter(RECORD_BYTES);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for await (const chunk of withWholeMark(gunzipped(bytes))) {
      if (chunk.length === 0) {
        yield [];
        continue;
      }
      decoder ??= decoderFor(chunk);
      const entries = splitter.push(decoder.decode(chunk, { stream: true }));
      if (entries.length > 0) yield entries;
    }
    yield splitter.end();
  }
  return { name, batches: batches() };
}
