/**
 * A snapshot: all that an audit needs to carry on after some record as if it had read those before. It holds what the
 * records said, and not whom the audit trusted, so an audit that resumes still weighs recorders by its own lights.
 * Whoever resumes must have a reason to believe the snapshot's hash. Neither side holds more than one part in memory.
 *
 * A root signs one to prune a ledger. An auditor keeps one for itself, with its history: what was counted and found,
 * and each allowed call, so that the audit which resumes gives the result of a full one. That history is in tables
 * beside the parts, because copying a table is many times quicker than reading a row at a time.
 */
import { createHash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as v from "valibot";
import { messageOf, Refusal } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import { did, hex32, whole } from "../../core/json/shape.js";
import { writeJson } from "../../core/json/write.js";
import { PRUNE, type Prune } from "../../core/statements/retention.js";
import { RECORD_BYTES } from "../../ledger/records/record.js";
import { Frontier } from "../../ledger/tree/merkle.js";
import type { Erasures } from "./erasures.js";
import type { Review } from "./review.js";
import type { Sequence } from "./sequence.js";
import type { Tallied, Tally } from "./tally.js";
import type { TempStore } from "./temp-store.js";

/** The audit of one log, between two records. */
export interface AuditState {
  readonly log: number;
  readonly scratch: TempStore;
  readonly sequence: Sequence;
  readonly review: Review;
  readonly tally: Tally;
  /** The prune whose snapshot stands for the log's first records. */
  prune: Prune | undefined;
}

export const HISTORY_TABLES = ["facts", "tokens", "members", "lasting", "allowed", "relied", "findings", "bare"];

/** The SQLite file of a snapshot with its history. `tables` are the observer's. */
export interface SnapshotFile {
  readonly path: string;
  readonly tables: readonly string[];
}

/** The history that is in no table. */
interface Totals {
  readonly prune: string | null;
  readonly tally: Tallied;
  readonly erased: Erasures["counts"];
  readonly prunes: readonly (readonly [id: string, isByRoot: boolean])[];
  /** The tree's root at the size of each checkpoint that the audit had passed. */
  readonly roots: readonly (readonly [number, string])[];
}

const itemShape = v.variant("is", [
  v.strictObject({ is: v.literal("fact"), key: v.string(), value: v.string() }),
  v.strictObject({ is: v.literal("record"), time: v.number(), line: v.string() }),
  v.strictObject({ is: v.literal("unfinished"), seq: whole, agent: v.nullable(did) }),
  v.strictObject({ is: v.literal("recorder"), did, publicKey: hex32, first: whole, last: whole, clock: v.number() }),
  v.strictObject({
    is: v.literal("end"),
    ledger: v.string(),
    size: whole,
    head: hex32,
    peaks: v.array(hex32),
    time: v.number(),
  }),
]);

type Item = v.InferInput<typeof itemShape>;

/** About how much text goes into a part. DEFLATE looks no further back than half of this. */
const PART_BYTES = 2 ** 16;

let made = 0;

/** A snapshot's parts, kept in an audit's temporary store. Each is lines of JSON, deflated, in base64. */
export class Snapshot {
  parts = 0;
  private readonly id = made++;
  private readonly digest = createHash("sha256");

  constructor(
    private readonly scratch: TempStore,
    readonly history?: SnapshotFile & Totals,
  ) {
    scratch.exec("CREATE TABLE IF NOT EXISTS parts (id INTEGER, part INTEGER, text TEXT, PRIMARY KEY (id, part))");
  }

  get hash(): string {
    return this.digest.copy().digest("hex");
  }

  add(text: string): void {
    this.digest.update(`${text}\n`);
    this.scratch.run("INSERT INTO parts VALUES (?, ?, ?)", this.id, this.parts++, text);
  }

  part(number: number): string {
    const sql = "SELECT text FROM parts WHERE id = ? AND part = ?";
    return (this.scratch.first(sql, this.id, number) as { text: string }).text;
  }
}

function* itemsOf({ log, scratch, sequence, review, tally }: AuditState, besideTables: boolean): Generator<Item> {
  review.flush();
  const facts = "SELECT key, value FROM facts WHERE log = ? ORDER BY key";
  if (!besideTables)
    for (const fact of scratch.each<{ key: string; value: string }>(facts, log)) yield { is: "fact", ...fact };
  for (const { time, line } of scratch.lasting(log, !besideTables)) yield { is: "record", time, line };
  for (const [seq, agent] of tally.unfinished) yield { is: "unfinished", seq, agent };
  for (const [did, tenure] of sequence.tenures)
    yield { is: "recorder", did, ...tenure, clock: review.clocks.get(did) as number };
  const { ledger, head, tree } = sequence as Sequence & { ledger: string; head: string };
  yield { is: "end", ledger, size: tree.size, head, peaks: [...tree.peaks], time: review.time };
}

/**
 * Saves an audit's state. Call it from `onRecord`, or after the run. It is worth only what the audit then concludes.
 * One that is kept `besideTables` leaves out the facts and the tokens, which those hold.
 */
export function saveSnapshot(state: AuditState, besideTables = false): Snapshot {
  const snapshot = new Snapshot(state.scratch);
  let text = "";
  for (const item of itemsOf(state, besideTables)) {
    text += `${JSON.stringify(item)}\n`;
    if (text.length < PART_BYTES && item.is !== "end") continue;
    snapshot.add(deflateRawSync(text).toString("base64"));
    text = "";
  }
  return snapshot;
}

/** Saves a snapshot with its history into an empty file. `origin` is the caller's note of what it was made from. */
export function writeSnapshot({ path, tables }: SnapshotFile, state: AuditState, origin: object): void {
  const { scratch, sequence, review, tally, prune } = state;
  const snapshot = saveSnapshot(state, true);
  const parts = Array.from({ length: snapshot.parts }, (_, part) => snapshot.part(part));
  const totals: Totals = {
    prune: prune ? writeJson(prune.wire) : null,
    tally: tally.save(),
    erased: review.erasures.counts,
    prunes: [...review.prunes],
    roots: sequence.rootsMet(),
  };
  scratch.copyTo(path, [...HISTORY_TABLES, ...tables], JSON.stringify({ origin, parts, totals }));
}

/** Opens what `writeSnapshot` wrote. The file is not signed, so the caller must know that it wrote it. */
export function readSnapshot<Origin>(file: SnapshotFile, scratch: TempStore): { snapshot: Snapshot; origin: Origin } {
  const { origin, parts, totals } = JSON.parse(scratch.labelOf(file.path));
  const snapshot = new Snapshot(scratch, { ...totals, ...file });
  for (const part of parts) snapshot.add(part);
  return { snapshot, origin };
}

function itemsIn(part: string): Item[] {
  try {
    const text = inflateRawSync(Buffer.from(part, "base64"), { maxOutputLength: 2 * RECORD_BYTES }).toString();
    return text
      .trimEnd()
      .split("\n")
      .map((line) => v.parse(itemShape, JSON.parse(line)));
  } catch (error) {
    throw new Refusal("unknown_type", `this release cannot read the snapshot: ${messageOf(error)}`);
  }
}

/** Puts an audit that has read nothing in the state that a snapshot saved. */
export async function resumeFrom(snapshot: Snapshot, state: AuditState): Promise<void> {
  const { log, scratch, sequence, review, tally } = state;
  const { history } = snapshot;
  if (history) scratch.copyFrom(history.path, [...HISTORY_TABLES, ...history.tables]);
  for (let part = 0; part < snapshot.parts; part++) {
    for (const item of itemsIn(snapshot.part(part))) {
      if (item.is === "fact") scratch.saveFacts(log, new Map([[item.key, item.value]]));
      else if (item.is === "record") review.recall(item.line, item.time);
      else if (item.is === "unfinished") tally.unfinished.set(item.seq, item.agent);
      else if (item.is === "recorder") {
        sequence.tenures.set(item.did, { publicKey: item.publicKey, first: item.first, last: item.last });
        review.clocks.set(item.did, item.clock);
      } else {
        sequence.resume(item.ledger, new Frontier(item.size, item.peaks), item.head);
        await review.resume(item.ledger, item.time);
      }
    }
  }
  if (!history) return;
  state.prune = history.prune === null ? undefined : PRUNE.open(parseJson(history.prune));
  sequence.recall(state.prune?.payload.size ?? 0, history.roots);
  tally.restore(history.tally);
  Object.assign(review.erasures.counts, history.erased);
  for (const [id, isByRoot] of history.prunes) review.prunes.set(id, isByRoot);
}
