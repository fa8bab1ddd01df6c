/** What a guard needs of a gate. `Gate` does it with a ledger of its own, and `RemoteGate` asks a served one. */

import { closedOptions } from "../core/base/options.js";
import { attempt, Refusal } from "../core/base/refusal.js";
import type { Document } from "../core/json/input.js";
import type { Authenticated } from "../core/statements/proof.js";
import { checkTouches, type Touches } from "../core/statements/touches.js";
import { type Call, checkCallFields } from "../core/verify/inputs.js";
import type { Body } from "../ledger/records/kinds.js";

export { RUN_ID, UNREAD } from "../ledger/records/kinds.js";

/** Plain data, or how to find it for a guard that learns of the call only from the proof. That is asked only of a genuine one. */
export type FromGuard<T> = T | undefined | ((genuine: Authenticated) => T | undefined);

export interface Attempt {
  /** A refusal in its place records a proof that could not be read. */
  readonly proof: Document | Refusal;
  readonly call?: Call;
  /** `verify`, the default, records no outcome. The others promise one. `run` asks to start a run, and allows no call. */
  readonly via?: Body<"action">["gate"];
  /** The id of the run that the call is made in. */
  readonly run?: string;
  /** The caller's own reason not to act on a genuine proof. It can refuse, and never allow. */
  readonly objection?: FromGuard<Refusal>;
  /** The hash of the state that this call carries. If an outcome `awaits` it, the call is that action's continuation. */
  readonly resumes?: string;
  /** Admits a call that only its token's limits would refuse, and records it as observed, which is not authorised. */
  readonly observe?: boolean;
  /** What the call touches, for the token and the kernel to judge. It can refuse, and never allow. */
  readonly touches?: FromGuard<Touches>;
  /** The caller's own name, at a gate that has none and serves several. */
  readonly audience?: string;
  /** A maximum age for this proof, in milliseconds. It counts only if it is shorter than the gate's. */
  readonly maxAge?: number;
  /** The hash of a secret that the caller keeps, to show with the outcome that it is the one who was admitted. */
  readonly ticket?: string;
  /** When the caller stops waiting, as `Date.now()` counts. A call that is not decided by then is refused. */
  readonly deadline?: number;
}

export const checkAttempt = closedOptions<Attempt>("the attempt", {
  proof: "any",
  call: "any",
  via: "any",
  run: "any",
  objection: "any",
  resumes: "any",
  observe: "any",
  touches: "any",
  audience: "any",
  maxAge: "any",
  ticket: "any",
  deadline: "any",
});

/** What a guard says of a genuine proof. If it cannot say what the call touches, that is its objection. */
export function hearGuard(
  given: Pick<Attempt, "objection" | "touches">,
  genuine: Authenticated,
): { readonly objection?: Refusal; readonly touches?: Touches } {
  const heard = <T>(said: FromGuard<T>): T | undefined =>
    typeof said === "function" ? (said as (genuine: Authenticated) => T)(genuine) : said;
  const objection = attempt(() => heard(given.objection));
  const touches = attempt(() => {
    const said = heard(given.touches);
    if (said) checkTouches(said);
    return said;
  });
  return touches instanceof Refusal ? { objection: objection ?? touches } : { objection, touches };
}

/** `record` is missing if the ledger could not be written, if this recorder may not write to it, or if the gate kept none. */
export type Refused = { readonly ok: false; readonly record?: number; readonly error: Refusal };

export type Admission =
  | {
      readonly ok: true;
      readonly record: number;
      readonly authenticated: Authenticated;
      /** Why the token would have refused the call, if it was only observed. */
      readonly observed?: Refusal;
      /** From a served gate: the secret that another process needs to record the outcome. */
      readonly ticket?: string;
    }
  | Refused;

export type Outcome = Omit<Body<"outcome">, "kind" | "of" | "ticket">;

export const checkOutcome = closedOptions<Outcome>("the outcome", {
  status: "any",
  output: "any",
  duration_ms: "any",
  awaits: "any",
});

/** A call that has no proof. Only the kernel judges what it touches. */
export type UnsignedCall = Required<Call> & { readonly touches?: Touches };

export function checkUnsignedCall({ touches, ...call }: UnsignedCall): Refusal | undefined {
  checkCallFields(call);
  return attempt(() => touches && checkTouches(touches)) ?? undefined;
}

export type UnsignedAdmission = { readonly ok: true; readonly record: number; readonly ticket?: string } | Refused;

export interface Gatekeeper {
  /** Whether calls are decided in the order in which they were asked for, even if the caller does not wait for each. */
  readonly keepsOrder?: boolean;
  /** Decides a call and records the verdict. It resolves with `ok` only after the record is durable. */
  admit(attempt: Attempt): Promise<Admission>;
  /** The same for a call that a guard was told to accept with no proof. */
  admitUnauthenticated(call: UnsignedCall): Promise<UnsignedAdmission>;
  /** Records how an admitted call ended. It rejects if the record cannot be written. */
  recordOutcome(of: number, outcome: Outcome, ticket?: string): Promise<number>;
  /** What stops a call that is on record as waiting, given the answers so far. For any other call, nothing. */
  stopOf?(proof: Authenticated): Promise<Refusal | undefined>;
}
