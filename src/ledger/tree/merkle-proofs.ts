/**
 * Makes and checks RFC 6962 inclusion and consistency proofs. Making one reads stored subtrees, and checking one needs
 * only hashes.
 */
import { Frontier, leafHash, nodeHash, type SubtreeSource, split } from "./merkle.js";

export interface TreeHead {
  readonly size: number;
  readonly root: string;
}

interface Step {
  readonly from: number;
  readonly to: number;
  /** Whether this sibling lies to the left of the path. */
  readonly left: boolean;
}

/** Walks down to the leaf `index`, or until `stop` says so, and returns the siblings that it passed, lowest first. */
function descend(
  index: number,
  size: number,
  stop: (from: number, to: number) => boolean,
): { steps: Step[]; from: number } {
  const steps: Step[] = [];
  let from = 0;
  let to = size;
  while (!stop(from, to)) {
    const middle = from + split(to - from);
    steps.unshift(index < middle ? { from: middle, to, left: false } : { from, to: middle, left: true });
    [from, to] = index < middle ? [from, middle] : [middle, to];
  }
  return { steps, from };
}

const toLeaf = (seq: number, size: number): Step[] => descend(seq - 1, size, (from, to) => to - from === 1).steps;
const toEdge = (older: number, size: number): ReturnType<typeof descend> =>
  descend(older - 1, size, (_, to) => to === older);
const within = (seq: number, size: number): boolean =>
  Number.isSafeInteger(seq) && Number.isSafeInteger(size) && seq >= 1 && seq <= size;

async function hashes(source: SubtreeSource, spans: readonly Pick<Step, "from" | "to">[]): Promise<string[]> {
  return Promise.all(spans.map(async ({ from, to }) => (await Frontier.load(source, to, from)).root()));
}

function climb(start: string, steps: readonly Step[], path: readonly string[], leftOnly = false): string {
  return steps.reduce((hash, { left }, index) => {
    const sibling = path[index] as string;
    return left ? nodeHash(sibling, hash) : leftOnly ? hash : nodeHash(hash, sibling);
  }, start);
}

export function proveInclusion(source: SubtreeSource, seq: number, size: number): Promise<string[]> {
  if (!within(seq, size)) throw new RangeError(`record ${seq} is not in a tree of ${size}`);
  return hashes(source, toLeaf(seq, size));
}

/** Whether the record with this id is number `seq` in the tree. */
export function checkInclusion(id: string, seq: number, path: readonly string[], { size, root }: TreeHead): boolean {
  if (!within(seq, size)) return false;
  const steps = toLeaf(seq, size);
  return path.length === steps.length && climb(leafHash(id), steps, path) === root;
}

export function proveConsistency(source: SubtreeSource, older: number, size: number): Promise<string[]> {
  if (!within(older, size)) throw new RangeError(`a tree of ${older} is not part of a tree of ${size}`);
  const { steps, from } = toEdge(older, size);
  return hashes(source, from === 0 ? steps : [{ from, to: older }, ...steps]);
}

/** Whether `newer` is `older` with records appended and none changed. */
export function checkConsistency(older: TreeHead, newer: TreeHead, proof: readonly string[]): boolean {
  if (!within(older.size, newer.size)) return false;
  const { steps, from } = toEdge(older.size, newer.size);
  const [start, ...path] = from === 0 ? [older.root, ...proof] : proof;
  if (start === undefined || path.length !== steps.length) return false;
  return climb(start, steps, path, true) === older.root && climb(start, steps, path) === newer.root;
}
