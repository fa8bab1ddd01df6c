/**
 * Going on from the auditor's own earlier audit of one log. An audit that passes keeps its state at its latest
 * checkpoint. A later one that is given that checkpoint as audited only hashes the lines up to there. If they are the
 * very text that the first one read, under the same trust, it takes over that state. Otherwise it reads them all again.
 */
import { createHash, type Hash } from "node:crypto";
import { messageOf, Refusal } from "../../core/base/refusal.js";
import { toDid } from "../../core/crypto/identity.js";
import type { Entry } from "../../core/json/lines.js";
import type { Prune } from "../../core/statements/retention.js";
import type { Checkpoint } from "../../ledger/tree/checkpoint.js";
import { afterLead } from "./lead.js";
import type { AuditMemory } from "./memory.js";
import { readState, restoreState, type SavedState, saveState, TABLES } from "./saved-state.js";
import { type AuditState, Snapshot } from "./snapshot.js";
import { type Source, StoredEntry } from "./source.js";
import type { Start } from "./start.js";
import type { Trust } from "./trust.js";

type Batches = Source["batches"];

interface Given extends Trust {
  readonly checkpoints?: readonly Checkpoint[];
  readonly audited?: readonly Checkpoint[];
}

const latest = (checkpoints: readonly Checkpoint[]): Checkpoint | undefined =>
  checkpoints.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size)[0];

/** Hashes a line as it is stored, since unpacking it would cost more than the hash. */
function addLine(hash: Hash, entry: Entry): void {
  const stored = (entry instanceof StoredEntry && entry.record.packed) || entry.text;
  hash.update(`${typeof stored} ${stored.length} `).update(stored);
}

export class Onward {
  /** The number of the last record that was only hashed. */
  skipped = 0;
  /** Why no state was used, or none was kept. Neither changes the audit's result. */
  readonly notes: string[] = [];
  private readonly checkpoints: readonly Checkpoint[];
  private readonly target: Checkpoint | undefined;
  private hash = createHash("sha256");
  private draft: string | undefined;
  private isDrafted = false;

  /** `tables` are where the audit's observer keeps what it is told. */
  constructor(
    private readonly memory: AuditMemory,
    private readonly state: AuditState & { readonly source: Source; readonly start: Start },
    private readonly given: Given,
    private readonly tables: readonly string[],
  ) {
    this.checkpoints = [...(given.checkpoints ?? []), ...(given.audited ?? [])];
    this.target = latest(this.checkpoints);
  }

  /** What there is to read: the records after those `skipped` or, if none was, the whole log. */
  async begin(): Promise<Batches> {
    const { source, start } = this.state;
    const audited = latest(this.given.audited ?? []);
    const found = audited && (await this.find(audited).catch((error: unknown) => this.unused(messageOf(error))));
    if (!found) return source.batches;
    const past = await this.hashPast(found.saved).catch(() => undefined);
    if (!past) {
      this.unused("the records that it covers are not the text that the earlier audit read");
      // What it holds may be from a record that has since been erased.
      this.trying(() => this.memory.forget(this.about(audited)));
      this.hash = createHash("sha256");
      return source.again?.() as Batches;
    }
    await restoreState(found.path, this.state, found.saved, { prune: past.prune, tables: this.tables });
    start.prune = past.prune;
    this.skipped = audited.size;
    return past.rest;
  }

  /** Give it the line of each record, once the audit and its observer have taken that in. */
  took(entry: Entry): void {
    const { sequence, start } = this.state;
    const { target } = this;
    if (!target || sequence.tree.size > target.size) return;
    addLine(this.hash, entry);
    if (sequence.tree.size < target.size) return;
    const lines = target.size - sequence.start;
    const text = this.hash.digest("hex");
    this.trying(() => {
      this.draft = this.memory.draft(this.about(target));
      saveState(this.draft, this.state, { prune: start.prune?.id ?? null, lines, text }, this.tables);
      this.isDrafted = true;
    });
  }

  async end(hasPassed: boolean): Promise<void> {
    const { draft, target } = this;
    if (!draft || !target) return;
    if (hasPassed && this.isDrafted)
      await this.memory.keep(this.about(target), draft).catch((error: unknown) => this.unkept(error));
    this.trying(() => this.memory.drop(draft));
  }

  /** All that a state depends on. Revocations from lists are not part of it, since they are weighed after the last record. */
  private about({ origin, size, root }: Checkpoint): string {
    const { roots, recorders, terms = [] } = this.given;
    const keys = [roots, recorders].map((named) => [...new Set(named.map(toDid))].sort());
    return JSON.stringify([origin, size, root, keys, terms, TABLES, this.tables]);
  }

  private async find(audited: Checkpoint): Promise<{ path: string; saved: SavedState }> {
    const { source, scratch } = this.state;
    if (!source.again) throw new Error(`${source.name} can be read only once`);
    if (audited.origin !== (source.ledgerId ?? audited.origin)) throw new Error("it is of another ledger");
    const path = await this.memory.find(this.about(audited));
    if (!path) throw new Error("this home has no state from an audit of it with this trust and this release");
    const saved = readState(path, scratch);
    const unmet = this.checkpoints.find(({ size }) => size < audited.size && !new Map(saved.roots).has(size));
    if (unmet) throw new Error(`the earlier audit was not given the checkpoint at ${unmet.size} records`);
    return { path, saved };
  }

  /** Reads past the lines that a state was made from. If they differ, it reads to the end, so that the file is closed. */
  private async hashPast(saved: SavedState): Promise<{ prune?: Prune; rest: Batches } | undefined> {
    const snapshot = new Snapshot(this.state.scratch);
    let [prune, isSame, left]: [Prune | undefined, boolean, number] = [undefined, saved.prune === null, saved.lines];
    const batches = afterLead(this.state.source.batches, {
      onPart: (part) => snapshot.add(part),
      async onLead(lead) {
        prune = lead instanceof Refusal ? undefined : lead;
        isSame = prune?.id === saved.prune && prune.payload.snapshot.hash === snapshot.hash;
      },
    });
    for (let next = await batches.next(); !next.done; next = await batches.next()) {
      const old = next.value.slice(0, left);
      const fresh = next.value.slice(left);
      for (const entry of old) addLine(this.hash, entry);
      left -= old.length;
      if (left > 0 || !isSame || this.hash.copy().digest("hex") !== saved.text) continue;
      async function* rest(): Batches {
        yield fresh;
        yield* batches;
      }
      return { prune, rest: rest() };
    }
    return undefined;
  }

  private unused(cause: string): undefined {
    this.notes.push(`the audited checkpoint saved little time: ${cause}`);
  }

  private unkept(error: unknown): void {
    this.notes.push(`this audit's state could not be kept in ${this.memory.folder}: ${messageOf(error)}`);
  }

  private trying(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.unkept(error);
    }
  }
}
