/** That one log's records are all there, in order, signed by trusted recorders and true to their checkpoints. */
import type { Did } from "../../core/crypto/identity.js";
import type { Placed } from "../../ledger/records/unknown.js";
import { type Checkpoint, isSignedBy } from "../../ledger/tree/checkpoint.js";
import { Frontier } from "../../ledger/tree/merkle.js";
import { gravest, type Problem, problem } from "./problem.js";
import type { Recorders, Tenure } from "./trust.js";

export class Sequence {
  tree: Frontier = new Frontier();
  /** The records up to this one were not read: a snapshot stands for them. */
  start = 0;
  /** What the snapshot gave of their subtrees. */
  startSubtrees: ReadonlyMap<number, readonly string[]> = new Map();
  readonly tenures = new Map<Did, Tenure>();
  head: string | null = null;
  /** The tree's root at each size that a checkpoint names. */
  private readonly roots = new Map<number, string | undefined>();

  constructor(
    public ledger: string | undefined,
    private readonly checkpoints: readonly Checkpoint[],
  ) {
    for (const { size } of checkpoints) this.roots.set(size, size === 0 ? this.tree.root() : undefined);
  }

  get next(): number {
    return this.tree.size + 1;
  }

  /** Carries on after the records of this tree. */
  resume(ledger: string, tree: Frontier, head: string): void {
    this.ledger = ledger;
    this.tree = tree;
    this.head = head;
    this.start = tree.size;
    this.startSubtrees = tree.subtrees();
    if (this.roots.has(tree.size)) this.roots.set(tree.size, tree.root());
  }

  /** The root at each checkpoint's size that the tree has reached. */
  rootsMet(): [number, string][] {
    return [...this.roots].filter((met): met is [number, string] => met[1] !== undefined);
  }

  /** After `resume`: the auditor itself read the records after `start`, and met these roots among them. */
  recall(start: number, roots: Iterable<readonly [number, string]>): void {
    this.start = start;
    for (const [size, root] of roots) if (this.roots.has(size)) this.roots.set(size, root);
  }

  /** Why this record cannot be the next one. Unless `isLinked`, it need not name the id of the one before. */
  misfit({ seq, payload }: Placed, isLinked = true): Problem | undefined {
    const record = this.next;
    if (payload.ledger !== (this.ledger ?? payload.ledger)) {
      // Only record 1 says which ledger this is, and it may be the stranger.
      if (record === 2) {
        return problem("record_misplaced", "record 1 or record 2 is from another ledger", { record: 1 });
      }
      return problem("record_misplaced", `record ${record} was inserted or replaced: it is from another ledger`, {
        record,
      });
    }
    if (seq > record)
      return problem("record_missing", `record ${record} was removed or moved: record ${seq} is in its place`, {
        record,
        ...(record === 1 && {
          hint: "if this is one of a pruned ledger's archives, audit that ledger with its archives",
        }),
      });
    if (seq < record)
      return problem("record_misplaced", `record ${seq} was inserted again where record ${record} should be`, {
        record,
      });
    if (payload.prev === this.head || !isLinked) return undefined;
    return problem(
      "record_misplaced",
      `record ${record} does not follow record ${record - 1}: one of the two was replaced`,
      { record: Math.max(1, record - 1) },
    );
  }

  /** Returns the hashes of the subtrees that end with the record. */
  append({ id, seq, recorder, wire, payload }: Placed): string[] {
    const tenure = this.tenures.get(recorder) ?? { publicKey: wire.public_key, first: seq, last: seq };
    tenure.last = seq;
    this.tenures.set(recorder, tenure);
    this.ledger = payload.ledger;
    this.head = id;
    const subtrees = this.tree.push(id);
    if (this.roots.has(seq)) this.roots.set(seq, this.tree.root());
    return subtrees;
  }

  /** The checkpoints that this log can be held to. */
  own(): Checkpoint[] {
    return this.checkpoints.filter(({ origin, size }) => origin === this.ledger && (size === 0 || size >= this.start));
  }

  matches(checkpoint: Checkpoint, recorders: Recorders): boolean {
    return !this.against(checkpoint, recorders);
  }

  /** The size of the largest checkpoint that the records match. */
  anchored(recorders: Recorders): number | undefined {
    const sizes = this.own()
      .filter((checkpoint) => this.matches(checkpoint, recorders))
      .map(({ size }) => size);
    return sizes.length > 0 ? Math.max(...sizes) : undefined;
  }

  /**
   * Everything wrong with the records so far. A later record can change the answer, by attesting or revoking a recorder.
   * If the log goes on `unread`, a checkpoint of more records says nothing either way.
   */
  problems(recorders: Recorders, unread = false): Problem[] {
    const checkpoints = this.own().filter(({ size }) => !unread || size <= this.tree.size);
    const doubts = [...this.tenures].map(([recorder, tenure]) =>
      recorders.doubt(recorder, this.ledger as string, tenure),
    );
    return [gravest(doubts), ...checkpoints.map((checkpoint) => this.against(checkpoint, recorders))].filter(
      (found) => found !== undefined,
    );
  }

  private isTrusted(checkpoint: Checkpoint, recorders: Recorders): boolean {
    const met = [...this.tenures.values()].map(({ publicKey }) => publicKey);
    return recorders.checkpointKeys(checkpoint.origin, checkpoint.size, met).some((key) => isSignedBy(checkpoint, key));
  }

  private against(checkpoint: Checkpoint, recorders: Recorders): Problem | undefined {
    const { size, root } = checkpoint;
    if (!this.isTrusted(checkpoint, recorders)) {
      return problem(
        "checkpoint_unsigned",
        `the checkpoint at ${size} records was altered, or is not signed by a trusted recorder`,
      );
    }
    if (size > this.tree.size) {
      return problem("tail_cut", `record ${this.next} is missing: a checkpoint shows that there were ${size} records`, {
        record: this.next,
      });
    }
    if (this.roots.get(size) === root) return undefined;
    const matched = this.own().filter(
      (other) => other.size < size && this.roots.get(other.size) === other.root && this.isTrusted(other, recorders),
    );
    const record = Math.max(0, ...matched.map((other) => other.size)) + 1;
    return problem(
      "history_rewritten",
      `records ${record} to ${size} are not the ones that a checkpoint signed: history was rewritten`,
      { record },
    );
  }
}
