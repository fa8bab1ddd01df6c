/**
 * Holding a caller while a human may answer. Only the gate's own verdict lets it go ahead, so of several callers that
 * wait for one call, one approval admits one. The others put the request on record again, and go on waiting.
 */

import type { Refusal } from "../core/base/refusal.js";
import { type Document, readDocument } from "../core/json/input.js";
import { underOwnRoot } from "../core/verify/own-root.js";
import { despiteOutage, isOutage, isOver, type Patience, restWithin } from "../system/outage.js";
import type { Gatekeeper } from "./gatekeeper.js";
import type { Warn } from "./step.js";

export interface Wait {
  /** The time at which the caller stops waiting. */
  readonly until: number;
  /** Ends the wait early. An approval is good once, and is not spent on a caller that has gone. */
  readonly signal?: AbortSignal;
}

type Verdict = { readonly ok: true } | { readonly ok: false; readonly error: Refusal };

export interface Presented<V extends Verdict> {
  readonly verdict: V;
  /** The proofs that are on record as waiting, if nothing else keeps the caller from acting. */
  readonly waiting: readonly Document[];
}

/**
 * Presents fresh proofs of all that the caller needs. After an answer it must stop at the first that still waits, since
 * another caller has then taken that approval, and needs the rest of them too.
 */
export type Present<V extends Verdict> = (isAfterAnswer: boolean) => Promise<Presented<V>>;

const POLL = 250;

/** Resolves with true once none of these calls waits any longer, or with false when patience ends. */
async function answered(gate: Gatekeeper, proofs: readonly Document[], patience: Patience): Promise<boolean> {
  for (const document of proofs) {
    const proof = underOwnRoot(readDocument(document));
    const isAnswered = async (): Promise<boolean> =>
      gate.stopOf !== undefined && (await gate.stopOf(proof))?.kind !== "NeedsHuman";
    while (!isOver(patience) && !(await despiteOutage(isAnswered, patience))) await restWithin(POLL, patience);
  }
  return !isOver(patience);
}

/** Gives the first verdict that does not ask for a human or, once the wait is over, the last that did. */
export async function presentAndWait<V extends Verdict>(
  gate: Gatekeeper,
  present: Present<V>,
  wait: Wait | undefined,
  warn: Warn,
): Promise<V> {
  let last = await present(false);
  if (!wait) return last.verdict;
  const patience: Patience = { ...wait, onOutage: ({ message }) => warn(`${message}; still waiting for an answer`) };
  const presentAgain = async (isAfterAnswer: boolean): Promise<void> => {
    const ask = async (): Promise<Presented<V>> => {
      const presented = await present(isAfterAnswer);
      const verdict: Verdict = presented.verdict;
      if (!verdict.ok && isOutage(verdict.error)) throw verdict.error;
      return presented;
    };
    if (!isOver(patience)) last = (await despiteOutage(ask, patience)) ?? last;
  };
  while (last.waiting.length > 0 && (await answered(gate, last.waiting, patience))) {
    await presentAgain(true);
    if (last.waiting.length === 0) break;
    await restWithin(POLL, patience);
    await presentAgain(false);
  }
  return last.verdict;
}
