/** The step that every guard takes: have the call admitted, act, and record the outcome. */

import { messageOf } from "../core/base/refusal.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { Attempt, Gatekeeper, Outcome, Refused } from "./gatekeeper.js";

export type Warn = (message: string) => void;

/** How an action ended. If it gives no duration, the time since it was admitted is recorded. */
export type Conclusion = Pick<Outcome, "status"> & Partial<Outcome>;

/** The right to act on one call. */
export interface Pass<A> {
  readonly ok: true;
  readonly admission: A;
  /**
   * Records the outcome, and gives that record's number. The action has had its effect by now, so a failure only warns
   * and gives null. An audit then finds the call with no outcome.
   */
  conclude(conclusion: Conclusion): Promise<number | null>;
}

type Admitted = { readonly ok: true; readonly record: number; readonly ticket?: string };

/** `Pass.conclude`, for a guard that learns of the outcome in another process. */
export function concludeCall(
  gate: Gatekeeper,
  { record, ticket }: Omit<Admitted, "ok">,
  conclusion: Conclusion,
  warn: Warn,
): Promise<number | null> {
  return gate.recordOutcome(record, { duration_ms: 0, output: null, ...conclusion }, ticket).catch((error: unknown) => {
    warn(`the outcome of record ${record} was not recorded: ${messageOf(error)}`);
    return null;
  });
}

/** For a guard that learns of the outcome later, as a proxy does. */
export async function passFor<A extends Admitted>(
  gate: Gatekeeper,
  admitting: Promise<A | Refused>,
  warn: Warn = () => undefined,
): Promise<Pass<A> | Refused> {
  const admission = await admitting;
  if (!admission.ok) return admission;
  const started = performance.now();
  const conclude: Pass<A>["conclude"] = (conclusion) =>
    concludeCall(gate, admission, { duration_ms: Math.round(performance.now() - started), ...conclusion }, warn);
  return { ok: true, admission, conclude };
}

export interface Action<T, A = Authenticated> {
  run(admitted: A): Promise<T> | T;
  conclusionOf(value: T): Conclusion;
  /** What is recorded if `run` throws. The error is then thrown on. */
  readonly failure: Conclusion;
}

export type Guarded<T> =
  { readonly ok: true; readonly value: T; readonly record: number; readonly outcomeRecord: number | null } | Refused;

/** Acts on a call that was admitted, and records how that ended. */
export async function actOn<T, A extends { readonly record: number }>(
  { admission, conclude }: Pass<A>,
  action: Action<T, A>,
): Promise<Guarded<T>> {
  let value: T;
  try {
    value = await action.run(admission);
  } catch (error) {
    await conclude(action.failure);
    throw error;
  }
  return { ok: true, value, record: admission.record, outcomeRecord: await conclude(action.conclusionOf(value)) };
}

/** For a guard that does the acting itself. */
export async function runGuarded<T>(
  gate: Gatekeeper,
  attempt: Attempt,
  action: Action<T>,
  warn?: Warn,
): Promise<Guarded<T>> {
  const pass = await passFor(gate, gate.admit(attempt), warn);
  return pass.ok ? actOn(pass, { ...action, run: ({ authenticated }) => action.run(authenticated) }) : pass;
}
