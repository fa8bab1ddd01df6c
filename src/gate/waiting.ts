/**
 * Holding a caller while a human may answer. Only the gate's own verdict lets it go ahead, so of several callers that
 * wait for one call, one approval admits one. The others put the request on record again, and go on waiting.
 */

import type { Refusal } from "../core/base/refusal.js";
import { type Document, readDocument } from "../core/json/input.js";
import type { Authenticated } from "../core/statements/proof.js";
import { withEnclosures } from "../core/verify/authenticate.js";
import { underOwnRoot } from "../core/verify/own-root.js";
import { despiteOutage, isOutage, isOver, type Patience, restWithin } from "../system/outage.js";
import { type Admission, type Attempt, type Gatekeeper, hearGuard } from "./gatekeeper.js";
import type { Warn } from "./step.js";

/** A call whose caller is waiting now. */
export interface HeldCall {
  readonly proof: Authenticated;
  readonly record: number;
  readonly stop: Refusal;
  /** Aborts once the call is answered, or nobody waits for it. */
  readonly over: AbortSignal;
}

export interface Wait {
  /** The time at which the caller stops waiting. */
  readonly until: number;
  /** Ends the wait early. An approval is good once, and is not spent on a caller that has gone. */
  readonly signal?: AbortSignal;
  onHeld?(call: HeldCall): void;
  /** The id of the caller's token. An answer holds under one token, so under a new one the call is presented again. */
  tokenId?(): string;
}

type Verdict = { readonly ok: true } | { readonly ok: false; readonly error: Refusal };

export interface Stopped extends Pick<HeldCall, "record" | "stop"> {
  readonly attempt: Attempt;
}

export interface Presented<V extends Verdict> {
  readonly verdict: V;
  /** The calls that are on record as waiting, if nothing else keeps the caller from acting. */
  readonly waiting: readonly Stopped[];
}

/**
 * Presents fresh proofs of all that the caller needs. After an answer it must stop at the first that still waits, since
 * another caller has then taken that approval, and needs the rest of them too.
 */
export type Present<V extends Verdict> = (isAfterAnswer: boolean) => Promise<Presented<V>>;

const POLL = 250;

interface Holding extends Patience, Pick<Wait, "onHeld"> {
  isRenewed(): boolean;
}

/** Resolves once the call no longer waits, or patience ends. */
async function hold(gate: Gatekeeper, { attempt, record, stop }: Stopped, holding: Holding): Promise<void> {
  const proof = underOwnRoot(readDocument(attempt.proof as Document));
  const isAnswered = async (): Promise<boolean> =>
    holding.isRenewed() || (gate.stopOf !== undefined && (await gate.stopOf(proof))?.kind !== "NeedsHuman");
  const stillWaits = async (): Promise<boolean> => !isOver(holding) && !(await despiteOutage(isAnswered, holding));
  if (!(await stillWaits())) return;
  const over = new AbortController();
  try {
    const { touches } = hearGuard(attempt, proof);
    holding.onHeld?.({ proof: withEnclosures(proof, { touches }), record, stop, over: over.signal });
    do await restWithin(POLL, holding);
    while (await stillWaits());
  } finally {
    over.abort();
  }
}

/** Gives the first verdict that does not ask for a human or, once the wait is over, the last that did. */
export async function presentAndWait<V extends Verdict>(
  gate: Gatekeeper,
  present: Present<V>,
  wait: Wait | undefined,
  warn: Warn,
): Promise<V> {
  let presentedUnder = wait?.tokenId?.();
  let last = await present(false);
  if (!wait) return last.verdict;
  const patience: Patience = { ...wait, onOutage: ({ message }) => warn(`${message}; still waiting for an answer`) };
  const presentAgain = async (isAfterAnswer: boolean): Promise<void> => {
    const ask = async (): Promise<Presented<V>> => {
      presentedUnder = wait.tokenId?.();
      const presented = await present(isAfterAnswer);
      const verdict: Verdict = presented.verdict;
      if (!verdict.ok && isOutage(verdict.error)) throw verdict.error;
      return presented;
    };
    if (!isOver(patience)) last = (await despiteOutage(ask, patience)) ?? last;
  };
  const isRenewed = (): boolean => wait.tokenId?.() !== presentedUnder;
  while (last.waiting.length > 0) {
    for (const stopped of last.waiting) await hold(gate, stopped, { ...patience, onHeld: wait.onHeld, isRenewed });
    if (isOver(patience)) break;
    await presentAgain(true);
    if (last.waiting.length === 0) break;
    await restWithin(POLL, patience);
    await presentAgain(false);
  }
  return last.verdict;
}

/** `presentAndWait`, for a caller that needs one call. `next` gives the attempt to present, each time. */
export function admitAndWait(
  gate: Gatekeeper,
  next: () => Attempt | Promise<Attempt>,
  wait: Wait | undefined,
  warn: Warn,
): Promise<Admission> {
  const present: Present<Admission> = async () => {
    const attempt = await next();
    const verdict = await gate.admit(attempt);
    if (verdict.ok || verdict.error.kind !== "NeedsHuman" || verdict.record === undefined)
      return { verdict, waiting: [] };
    return { verdict, waiting: [{ attempt, record: verdict.record, stop: verdict.error }] };
  };
  return presentAndWait(gate, present, wait, warn);
}
