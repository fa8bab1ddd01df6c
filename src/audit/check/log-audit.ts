/**
 * The audit of one log, fed a batch at a time. It stops at the first record that it cannot place. From the first record
 * that it can place and not read, it judges no more, and checks only signatures and order, so that such a record cannot
 * hide tampering after it.
 */

import { caught, messageOf, Refusal } from "../../core/base/refusal.js";
import type { Entry } from "../../core/json/lines.js";
import type { Prune } from "../../core/statements/retention.js";
import type { OpenedLine, Reviewed } from "../../ledger/records/open.js";
import { type Placed, placed, refusalIn, UnknownRecord } from "../../ledger/records/unknown.js";
import type { Checkpoint } from "../../ledger/tree/checkpoint.js";
import { cutShortOf, LaterArchive } from "./archive-files.js";
import { openAll } from "./line-reader.js";
import type { OwnSnapshots } from "./own-snapshots.js";
import { gravest, type Problem, problem, unopened } from "./problem.js";
import { Review, type ReviewContext } from "./review.js";
import { Sequence } from "./sequence.js";
import type { Source } from "./source.js";
import { Start } from "./start.js";
import { type Counts, Tally } from "./tally.js";
import type { TempStore } from "./temp-store.js";

export interface Observer {
  /** Each record in order. Believe it only once the audit's `verified` count reaches it. */
  onRecord?(reviewed: Reviewed): void;
  /** The scratch tables that hold all that `onRecord` keeps. With them, it need not be told of audited records again. */
  readonly tables?: readonly string[];
  /** After each batch. An empty one means that a followed source has caught up. True stops the reading. */
  onBatch?(size: number): boolean | Promise<boolean>;
}

/** These records of a log are counted in another. */
export type Shared = { readonly log: number; readonly from: number; readonly to: number };

export type LogSummary = {
  readonly name: string;
  readonly ledger: string | null;
  /** For a pruned log: the last record that its snapshot stands for, and the root that signed that. */
  readonly pruned?: { readonly to: number; readonly by: string };
  /** The number of the last record read. */
  readonly records: number;
  /** Records 1 to this one can be believed. */
  readonly verified: number;
  readonly head: string | null;
  readonly tree_root: string;
  readonly recorders: readonly string[];
  /** The size of the largest checkpoint that the log matches. */
  readonly checkpoint: number | null;
  /** Null where they would count records that cannot be believed. */
  readonly counts: Counts | null;
  readonly problem: Problem | null;
  /** Its records that are counted in another of the logs. */
  readonly shared?: Shared;
};

export interface Reading {
  readonly checkpoints?: readonly Checkpoint[];
  /** Checkpoints that an earlier audit passed. The records under them are hashed and folded, and their signatures skipped. */
  readonly audited?: readonly Checkpoint[];
  /** Threads that check the signatures of a long log. The default is none. */
  readonly threads?: number;
}

const PART_OF_NULL = /: ?n(?:ul?)?$/;
const EMPTY = problem("unreadable", "it holds no records");

export class LogAudit {
  readonly sequence: Sequence;
  readonly tally = new Tally();
  readonly review: Review;
  readonly scratch: TempStore;
  readonly start: Start;
  prune: Prune | undefined;
  private readonly later: LaterArchive | undefined;
  private stopped: Problem | undefined;
  /** The first record from a later release. */
  private undecided: Problem | undefined;
  /** A later release may link to its new records in a new way, so the link back to one is not checked. */
  private followsUnknown = false;
  /** Why the latest line did not parse, if it was cut short. It is torn only if no line follows it. */
  private cut: Refusal | undefined;
  /** Why the source gave no more. */
  private broken: string | undefined;

  constructor(
    readonly source: Source,
    readonly log: number,
    private readonly reading: Reading,
    private readonly context: ReviewContext,
  ) {
    this.sequence = new Sequence(source.ledgerId, [...(reading.checkpoints ?? []), ...(reading.audited ?? [])]);
    this.review = new Review(log, context);
    this.scratch = context.scratch;
    this.start = new Start(this, context.recorders);
    this.later = source.span && source.span.first > 1 ? new LaterArchive(source.span) : undefined;
  }

  async run(observer: Observer, own?: OwnSnapshots): Promise<void> {
    const { threads = 0, audited = [] } = this.reading;
    const isAudited = ({ record: { payload } }: OpenedLine): boolean =>
      audited.some(({ origin, size }) => origin === payload.ledger && payload.seq <= size);
    const batches = this.batches(own);
    for await (const batch of openAll(batches, { threads, isAudited, hasAudited: audited.length > 0 })) {
      await this.review.prepare(batch.flatMap(([, opened]) => (opened instanceof Refusal ? [] : opened.record)));
      for (const [entry, opened] of batch) {
        this.stopped = this.later ? this.later.take(opened) : await this.take(entry, opened, observer);
        if (this.stopped) break;
        if (!this.undecided && !this.cut && !this.later) own?.took(entry);
      }
      this.review.flush();
      if ((await observer.onBatch?.(batch.length)) || this.stopped) return;
      if (this.undecided && batch.length === 0) return;
    }
    const record = this.sequence.next;
    if (this.start.problem) this.stopped = this.start.problem;
    else if (this.broken)
      this.stopped = problem("unreadable", `it cannot be read past record ${record - 1}: ${this.broken}`);
    else if (this.cut) {
      const hint = "export or copy the log again";
      this.stopped = problem("torn", `its last line is torn: record ${record} was cut short`, { record, hint });
    }
    if (this.later) this.stopped ??= this.later.end();
    if (this.source.span) this.stopped ??= cutShortOf(this.source.span, record - 1);
    if (this.sequence.ledger === undefined) this.stopped ??= EMPTY;
  }

  /** If another log `goesOn` from this one, a checkpoint of more records is for that log to match. */
  summary(goesOn = false): LogSummary {
    const { sequence, context } = this;
    const records = sequence.tree.size;
    // What lies past a record that could not be read is unknown, which is not the same as cut.
    const cutShort = this.stopped !== undefined && this.stopped.code !== "torn";
    const unvouched = this.start.doubt(!!(this.stopped ?? this.undecided));
    const problems = [
      this.stopped,
      this.undecided,
      unvouched,
      ...sequence.problems(context.recorders, cutShort || goesOn || this.source.span !== undefined),
    ];
    const unbroken = Math.min(records, ...problems.map((found) => (found?.record ?? Number.POSITIVE_INFINITY) - 1));
    const checkpoint = sequence.anchored(context.recorders) ?? null;
    // Records whose signatures were skipped stand on their checkpoint alone.
    const unanchored = sequence
      .own()
      .some((own) => this.reading.audited?.includes(own) && !sequence.matches(own, context.recorders));
    const { prune } = this;
    const verified = unanchored ? 0 : unbroken;
    return {
      name: this.source.name,
      ledger: sequence.ledger ?? null,
      ...(prune && { pruned: { to: prune.payload.size, by: prune.signer } }),
      records,
      verified,
      head: sequence.head,
      tree_root: sequence.tree.root(),
      recorders: [...sequence.tenures.keys()],
      checkpoint,
      counts: verified === records ? this.tally.counts(this.review.erasures.counts) : null,
      problem: gravest(problems) ?? null,
    };
  }

  /** The name of the file that holds a problem's record or, with no problem, the first redacted call. */
  nameFor(found: Problem | null): string {
    const record = found ? found.record : this.review.erasures.firstRedacted();
    return (record && this.source.fileOf?.(record)) || this.source.name;
  }

  /** Whether the log was read to its end, and held nothing at all. */
  get empty(): boolean {
    return this.stopped === EMPTY;
  }

  private async *batches(own: OwnSnapshots | undefined): Source["batches"] {
    try {
      yield* this.start.records(this.source, own);
    } catch (error) {
      this.broken = messageOf(error);
    }
  }

  private refuse({ text }: Entry, refusal: Refusal): Problem | undefined {
    const cut = text.startsWith("{") && (refusal.details.topic === "cut_short" || PART_OF_NULL.test(text.slice(-8)));
    if (cut && this.source.ledgerId === undefined) {
      this.cut = refusal;
      return undefined;
    }
    return unopened(this.sequence.next, refusal);
  }

  private takeUnknown(unknown: UnknownRecord): Problem | undefined {
    const { next, ledger = "" } = this.sequence;
    const record = placed(unknown.record);
    if (!record) {
      const doubt = this.context.recorders.doubt(unknown.record.recorder, ledger, { first: next, last: next });
      return doubt ?? unopened(next, unknown);
    }
    const misfit = this.skim(record);
    if (!misfit) this.undecided ??= unopened(next, unknown);
    this.followsUnknown = true;
    return misfit;
  }

  /** Puts a record in its place without judging it. Its recorder is checked with all the others, in the summary. */
  private skim(record: Placed): Problem | undefined {
    const misfit = this.sequence.misfit(record, !this.followsUnknown);
    if (misfit) return misfit;
    this.followsUnknown = false;
    this.context.recorders.noteStatementIn(record);
    this.sequence.append(record);
    return undefined;
  }

  private async take(entry: Entry, opened: OpenedLine | Refusal, observer: Observer): Promise<Problem | undefined> {
    const record = this.sequence.next;
    if (this.cut) return unopened(record, this.cut);
    if (opened instanceof UnknownRecord) return this.takeUnknown(opened);
    if (opened instanceof Refusal) return this.refuse(entry, opened);
    if (this.undecided) return this.skim(opened.record);
    const misfit = this.sequence.misfit(opened.record);
    if (misfit) return misfit;
    const reviewed = await caught(this.review.take(opened));
    if (reviewed instanceof Refusal) {
      const refusal = refusalIn(opened.record, reviewed);
      return refusal instanceof UnknownRecord ? this.takeUnknown(refusal) : unopened(record, refusal);
    }
    this.tally.count(opened.record);
    const subtrees = this.sequence.append(opened.record);
    observer.onRecord?.(Object.assign(reviewed, { subtrees }));
    return undefined;
  }
}
