import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { Frontier } from "../../../src/ledger/tree/merkle.js";
import {
  checkConsistency,
  checkInclusion,
  proveConsistency,
  proveInclusion,
} from "../../../src/ledger/tree/merkle-proofs.js";
import { flipped, sampleTree, upTo } from "./tree.js";

const { ids, head, source } = sampleTree(64);
const pairs = upTo(64).flatMap((size) => upTo(size).map((seq) => [seq, size]));

/** RFC 6962, section 2.1, word for word. */
function treeHash(leaves: readonly string[]): string {
  const hash = (hex: string) => createHash("sha256").update(hex, "hex").digest("hex");
  if (leaves.length <= 1) return hash(leaves.length === 0 ? "" : `00${leaves[0]}`);
  const k = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return hash(`01${treeHash(leaves.slice(0, k))}${treeHash(leaves.slice(k))}`);
}

/** The proof with each hash corrupted, each hash dropped, and one added at either end. */
const damaged = (proof: string[]) => [
  ...proof.map((hash, at) => proof.with(at, flipped(hash))),
  ...proof.map((_, at) => proof.toSpliced(at, 1)),
  [...proof, ids[0]],
  [ids[0], ...proof],
];

const wrongRoot = (size: number) => ({ size, root: flipped(head(size).root) });

describe("the tree", () => {
  test("has the RFC's root at every size, appended or loaded", async () => {
    for (const size of [0, ...upTo(64)]) {
      const root = treeHash(ids.slice(0, size));
      expect([head(size).root, (await Frontier.load(source, size)).root()]).toEqual([root, root]);
    }
  });

  test("goes on from a loaded frontier as if it had never stopped", async () => {
    for (const size of upTo(64)) {
      expect((await Frontier.load(source, size - 1)).push(ids[size - 1])).toEqual(await source(size));
    }
  });

  test("loads with one read for each bit of its size", async () => {
    const read: number[] = [];
    await Frontier.load(async (seq) => Array(read.push(seq) && 64).fill(ids[0]), 2 ** 40 + 2 ** 20 + 3);
    expect(read).toEqual([2 ** 40, 2 ** 40 + 2 ** 20, 2 ** 40 + 2 ** 20 + 2, 2 ** 40 + 2 ** 20 + 3]);
  });

  test("does not load past what is stored", async () => {
    await expect(Frontier.load(source, 65)).rejects.toThrow("the tree has no hash for record 65");
  });
});

describe("proofs at every size up to 64", () => {
  test("inclusion holds, and fails if any hash, the record or its number is changed", async () => {
    for (const [seq, size] of pairs) {
      const [id, path] = [ids[seq - 1], await proveInclusion(source, seq, size)];
      expect(checkInclusion(id, seq, path, head(size)), `${seq} in ${size}`).toBe(true);
      const forgeries = [
        ...damaged(path).map((bad) => checkInclusion(id, seq, bad, head(size))),
        checkInclusion(flipped(id), seq, path, head(size)),
        checkInclusion(id, seq, path, wrongRoot(size)),
        checkInclusion(id, seq + 1, path, head(size)),
        checkInclusion(id, seq - 1, path, head(size)),
      ];
      expect(forgeries, `${seq} in ${size}`).not.toContain(true);
    }
  });

  test("consistency holds, and fails if any hash or either root is changed", async () => {
    for (const [older, size] of pairs) {
      const proof = await proveConsistency(source, older, size);
      expect(checkConsistency(head(older), head(size), proof), `${older} to ${size}`).toBe(true);
      const forgeries = [
        ...damaged(proof).map((bad) => checkConsistency(head(older), head(size), bad)),
        checkConsistency(wrongRoot(older), head(size), proof),
        checkConsistency(head(older), wrongRoot(size), proof),
        older < size && checkConsistency(head(size), head(older), proof),
        older < size && checkConsistency(head(older), head(size), []),
      ];
      expect(forgeries, `${older} to ${size}`).not.toContain(true);
    }
  });

  test.each([
    [0, 1],
    [-1, 1],
    [2, 1],
    [1, 0],
    [1.5, 2],
    [1, 1.5],
    [Number.NaN, 1],
    [1, Number.POSITIVE_INFINITY],
  ])("there is no proof for %d in %d", (seq, size) => {
    const { root } = head(1);
    expect(() => proveInclusion(source, seq, size)).toThrow(RangeError);
    expect(() => proveConsistency(source, seq, size)).toThrow(RangeError);
    expect(checkInclusion(ids[0], seq, [], { size, root })).toBe(false);
    expect(checkConsistency({ size: seq, root }, { size, root }, [])).toBe(false);
  });
});
