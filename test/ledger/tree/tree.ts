/** Trees of any size, held in memory. */
import { sha256 } from "../../../src/core/crypto/hash.js";
import { Frontier } from "../../../src/ledger/tree/merkle.js";

export const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);

/** The hash with one bit changed. */
export const flipped = (hex: string) => hex.slice(0, -1) + (Number.parseInt(hex.slice(-1), 16) ^ 1).toString(16);

export function treeOf(ids: readonly string[]) {
  const frontier = new Frontier();
  const roots = [frontier.root()];
  const stored = ids.map((id) => {
    const subtrees = frontier.push(id);
    roots.push(frontier.root());
    return subtrees;
  });
  return {
    ids,
    head: (size: number) => ({ size, root: roots[size] }),
    source: async (seq: number) => stored[seq - 1] ?? [],
  };
}

export const sampleTree = (size: number) => treeOf(upTo(size).map((seq) => sha256(`record ${seq}`)));
