/**
 * The snapshots that an auditor keeps of one log, each at the latest checkpoint of an audit that passed. A root's
 * snapshot is believed for its signature. One of these is believed because the auditor made it, under the same trust,
 * from the very text with which the log still begins.
 */
import { createHash } from "node:crypto";
import { messageOf } from "../../core/base/refusal.js";
import { toDid } from "../../core/crypto/identity.js";
import type { Entry } from "../../core/json/lines.js";
import type { Checkpoint } from "../../ledger/tree/checkpoint.js";
import { type AuditState, HISTORY_TABLES, readSnapshot, type Snapshot, writeSnapshot } from "./snapshot.js";
import type { SnapshotFolder } from "./snapshot-folder.js";
import { type Source, StoredEntry } from "./source.js";
import type { Trust } from "./trust.js";

type Batches = Source["batches"];

interface Given extends Trust {
  readonly checkpoints?: readonly Checkpoint[];
  readonly audited?: readonly Checkpoint[];
}

/** What a snapshot was made from: the log's first lines, with any lead, and the sizes of the checkpoints among them. */
interface Origin {
  readonly lines: number;
  readonly hash: string;
  readonly checkpoints: readonly number[];
}

const latest = (checkpoints: readonly Checkpoint[]): Checkpoint | undefined =>
  checkpoints.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size)[0];

export class OwnSnapshots {
  /** Why no snapshot was used, or none was kept. Neither changes the audit's result. */
  readonly notes: string[] = [];
  private readonly checkpoints: readonly Checkpoint[];
  /** The checkpoint at which this audit takes a snapshot. */
  private readonly target: Checkpoint | undefined;
  private read = { lines: 0, hash: createHash("sha256") };
  private draft: string | undefined;

  /** `tables` are where the audit's observer keeps what it is told. */
  constructor(
    private readonly folder: SnapshotFolder,
    private readonly state: AuditState,
    private readonly given: Given,
    private readonly tables: readonly string[],
  ) {
    this.checkpoints = [...(given.checkpoints ?? []), ...(given.audited ?? [])];
    this.target = latest(this.checkpoints);
  }

  /** The snapshot at the latest audited checkpoint and the lines after it or, with none to believe, all the lines. */
  async open(source: Source): Promise<{ snapshot?: Snapshot; batches: Batches }> {
    const audited = latest(this.given.audited ?? []);
    const found = audited && (await this.find(audited, source).catch((error) => this.unused(messageOf(error))));
    if (!found) return { batches: source.batches };
    const rest = await this.readPast(found.origin, source.batches).catch(() => undefined);
    if (rest) return { snapshot: found.snapshot, batches: rest };
    this.unused("the records that it covers are not the text that the earlier audit read");
    // What it holds may be from a record that has since been erased.
    this.trying(() => this.folder.forget(this.about(audited)));
    this.read = { lines: 0, hash: createHash("sha256") };
    return { batches: source.again?.() as Batches };
  }

  /** Give it each line, once the audit and its observer have taken that in. */
  took(entry: Entry): void {
    const { target, state } = this;
    if (!target || state.sequence.tree.size > target.size) return;
    this.hashLine(entry);
    if (state.sequence.tree.size === target.size) this.trying(() => this.writeDraft(target));
  }

  /** Keeps this audit's snapshot, if it passed. */
  async end(hasPassed: boolean): Promise<void> {
    const { draft, target, folder } = this;
    if (!draft || !target) return;
    if (hasPassed) await folder.keep(this.about(target), draft).catch((error) => this.unkept(error));
    this.trying(() => folder.drop(draft));
  }

  /** All that a snapshot depends on. Revocations from lists are not part of it: they are weighed after the last record. */
  private about({ origin, size, root }: Checkpoint): string {
    const { roots, recorders, terms = [] } = this.given;
    const keys = [roots, recorders].map((named) => [...new Set(named.map(toDid))].sort());
    return JSON.stringify([origin, size, root, keys, terms, HISTORY_TABLES, this.tables]);
  }

  private async find(audited: Checkpoint, source: Source): Promise<{ snapshot: Snapshot; origin: Origin }> {
    if (!source.again) throw new Error(`${source.name} can be read only once`);
    if (audited.origin !== (source.ledgerId ?? audited.origin)) throw new Error("it is of another ledger");
    const path = await this.folder.find(this.about(audited));
    if (!path) throw new Error("this home has no state from an audit of it with this trust and this release");
    const found = readSnapshot<Origin>({ path, tables: this.tables }, this.state.scratch);
    const unmet = this.checkpoints.find(({ size }) => size < audited.size && !found.origin.checkpoints.includes(size));
    if (unmet) throw new Error(`the earlier audit was not given the checkpoint at ${unmet.size} records`);
    return found;
  }

  /** The lines after those that a snapshot was made from. If those differ, it reads on, so that the file is closed. */
  private async readPast(origin: Origin, batches: Batches): Promise<Batches | undefined> {
    const reader = batches[Symbol.asyncIterator]();
    for (let next = await reader.next(); !next.done; next = await reader.next()) {
      const left = origin.lines - this.read.lines;
      for (const entry of next.value.slice(0, left)) this.hashLine(entry);
      if (this.read.lines < origin.lines || this.read.hash.copy().digest("hex") !== origin.hash) continue;
      const fresh = next.value.slice(left);
      return (async function* (): Batches {
        yield fresh;
        yield* { [Symbol.asyncIterator]: () => reader };
      })();
    }
    return undefined;
  }

  /** Hashes a line as it is stored, since unpacking it would cost more than the hash. */
  private hashLine(entry: Entry): void {
    const stored = (entry instanceof StoredEntry && entry.record.packed) || entry.text;
    this.read.hash.update(`${typeof stored} ${stored.length} `).update(stored);
    this.read.lines++;
  }

  private writeDraft(target: Checkpoint): void {
    const checkpoints = this.state.sequence.rootsMet().map(([size]) => size);
    const origin: Origin = { lines: this.read.lines, hash: this.read.hash.digest("hex"), checkpoints };
    const write = (path: string): void => writeSnapshot({ path, tables: this.tables }, this.state, origin);
    this.draft = this.folder.draft(this.about(target), write);
  }

  private unused(cause: string): undefined {
    this.notes.push(`the audited checkpoint saved little time: ${cause}`);
  }

  private unkept(error: unknown): void {
    this.notes.push(`this audit's state could not be kept in ${this.folder.path}: ${messageOf(error)}`);
  }

  private trying(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.unkept(error);
    }
  }
}
