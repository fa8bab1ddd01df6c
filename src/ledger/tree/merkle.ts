/**
 * This folder has the Merkle tree over a log, its proofs and its checkpoints.
 *
 * The RFC 6962 tree over record ids. Each append yields the hashes of the subtrees that it completes; with those
 * stored, any root or proof costs O(log n) reads. Hashes are hex.
 */
import { sha256 } from "../../core/crypto/hash.js";

export const leafHash = (id: string): string => sha256(Buffer.from(`00${id}`, "hex"));
export const nodeHash = (left: string, right: string): string => sha256(Buffer.from(`01${left}${right}`, "hex"));

/** Looks up the hashes that `Frontier.push` returned for record number `seq`. Records are numbered from 1. */
export type SubtreeSource = (seq: number) => Promise<readonly string[]>;

/** Returns how many of `size` leaves go in the left subtree, which is the largest power of two below `size`. */
export function split(size: number): number {
  let left = 1;
  while (left * 2 < size) left *= 2;
  return left;
}

/** The peaks of a tree, largest first: the record that each ends with, and its place among that record's subtrees. */
export function peaksOf(to: number, from = 0): { seq: number; level: number }[] {
  const peaks = [];
  for (let seq = from; seq < to; ) {
    const width = split(to - seq + 1);
    seq += width;
    peaks.push({ seq, level: Math.log2(width) });
  }
  return peaks;
}

/** The right edge of a tree: the complete subtrees that it is made of, largest first. */
export class Frontier {
  constructor(
    public size = 0,
    readonly peaks: string[] = [],
  ) {}

  /**
   * Loads the frontier of the leaves from `from` up to `to`. `from` must be the first leaf of a subtree that holds them
   * all.
   */
  static async load(source: SubtreeSource, to: number, from = 0): Promise<Frontier> {
    const peaks: string[] = [];
    for (const { seq, level } of peaksOf(to, from)) {
      const peak = (await source(seq))[level];
      if (!peak) throw new Error(`the tree has no hash for record ${seq}`);
      peaks.push(peak);
    }
    return new Frontier(to - from, peaks);
  }

  /** Adds a record's id. Returns the hashes of the subtrees that end with it: its leaf, then each level up. */
  push(id: string): string[] {
    let hash = leafHash(id);
    const completed = [hash];
    for (let size = ++this.size; size % 2 === 0; size /= 2) {
      hash = nodeHash(this.peaks.pop() as string, hash);
      completed.push(hash);
    }
    this.peaks.push(hash);
    return completed;
  }

  /** As much of each record's subtrees as the frontier knows, which is all that any later record's proof needs. */
  subtrees(): Map<number, string[]> {
    return new Map(
      peaksOf(this.size).map(({ seq, level }, at) => [
        seq,
        [...Array<string>(level).fill(""), this.peaks[at] as string],
      ]),
    );
  }

  root(): string {
    return this.size === 0 ? sha256("") : this.peaks.reduceRight((right, left) => nodeHash(left, right));
  }
}
