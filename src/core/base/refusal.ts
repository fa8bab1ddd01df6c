/** This folder has what all the rest uses: refusals, limits, options, time and text. */

import { escapeControls } from "./text.js";

/** Every refusal code, with its kind. A code never changes, because scripts and stored records rely on it. */
const KINDS = {
  malformed: "DelegationChainBroken",
  too_large: "DelegationChainBroken",
  unknown_caveat: "DelegationChainBroken",
  invalid_key: "DelegationChainBroken",
  key_mismatch: "DelegationChainBroken",
  field_mismatch: "DelegationChainBroken",
  link_mismatch: "DelegationChainBroken",
  not_holder: "DelegationChainBroken",
  untrusted_root: "DelegationChainBroken",
  not_authorised: "DelegationChainBroken",
  no_proof: "DelegationChainBroken",
  bad_signature: "SignatureInvalid",
  link_revoked: "DelegationRevoked",
  key_revoked: "DelegationRevoked",
  action_mismatch: "CallMismatch",
  args_mismatch: "CallMismatch",
  audience_mismatch: "CallMismatch",
  argument_unbound: "CallMismatch",
  argument_unsafe: "CallMismatch",
  off_limits: "CallMismatch",
  dated_ahead: "NotFresh",
  too_old: "NotFresh",
  replayed: "NotFresh",
  action_not_allowed: "CaveatViolation",
  expired: "CaveatViolation",
  not_yet_valid: "CaveatViolation",
  cost_not_allowed: "CaveatViolation",
  resource_not_allowed: "CaveatViolation",
  argument_not_allowed: "CaveatViolation",
  audience_not_allowed: "CaveatViolation",
  depth_exceeded: "CaveatViolation",
  uses_exhausted: "CaveatViolation",
  budget_exceeded: "CaveatViolation",
  confidence_too_low: "CaveatViolation",
  would_widen: "CaveatViolation",
  denied: "CaveatViolation",
  kernel_denied: "KernelDenied",
  paused: "KernelDenied",
  assessment_missing: "KernelDenied",
  assessment_invalid: "KernelDenied",
  assessment_declined: "KernelDenied",
  scope_decayed: "NeedsHuman",
  approval_required: "NeedsHuman",
  doubted: "NeedsHuman",
  kernel_unusable: "CannotDecide",
  signer_failed: "CannotDecide",
  model_failed: "CannotDecide",
  needs_ledger: "CannotDecide",
  ledger_unavailable: "CannotDecide",
  recorder_revoked: "CannotDecide",
  revocations_unusable: "CannotDecide",
  unknown_type: "CannotDecide",
  server_unavailable: "CannotDecide",
  sandbox_unavailable: "CannotDecide",
  timed_out: "CannotDecide",
  unreadable: "CannotDecide",
  usage: "CannotDecide",
  cancelled: "CannotDecide",
  internal: "CannotDecide",
} as const;

export type RefusalCode = keyof typeof KINDS;
export type RefusalKind = (typeof KINDS)[RefusalCode];

/** Tells apart refusals that share a code and must be explained or handled differently. */
export type RefusalTopic =
  | "shape"
  | "cut_short"
  | "erase_archived"
  | "in_archive"
  | "unknown_root"
  | "too_much_evidence"
  | "ledger_for_log"
  | "checkpoint_for_log"
  | "resource_missing"
  | "cost_missing"
  | "token_expired"
  | "token_for_proof"
  | "method_closed"
  | "empty_list"
  | "recorder_is_parent"
  | "compromise_to_come"
  | "plain_http"
  | "wrong_passphrase"
  | "seal_unusable"
  | "unfrozen"
  | "cannot_approve"
  | "two_classes"
  | "no_actions"
  | "no_bounds"
  | "not_a_rule"
  | "root_approval"
  | "may_not_ask"
  | "on_record"
  | "unbound_by_command"
  | "unbound_by_tool"
  | "bounds_contradict";

export interface RefusalDetails {
  /** Tells this refusal from others with its code. It is left out of the JSON, and may change between releases. */
  readonly topic?: RefusalTopic;
  /** The way forward, where there is one. */
  readonly hint?: string;
  /** The link at fault. The root link is number 1. */
  readonly link?: { readonly number: number; readonly id: string; readonly issuer: string; readonly delegate: string };
  /** The caveat at fault, and what it allows in plain words. */
  readonly caveat?: { readonly type: string; readonly allows: string };
}

export type RefusalJson = Omit<RefusalDetails, "topic"> & { kind: RefusalKind; code: RefusalCode; message: string };

export class Refusal extends Error {
  override readonly name: string = "Refusal";
  readonly kind: RefusalKind;

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message);
    this.kind = KINDS[code];
  }

  get hint(): string | undefined {
    return this.details.hint;
  }

  toJSON(): RefusalJson {
    const { topic: _topic, ...details } = this.details;
    return { kind: this.kind, code: this.code, message: this.message, ...details };
  }
}

/** Puts a refusal in a front end's own words, such as a hint that names one of its flags. */
export type Hints = (refusal: Refusal) => Refusal;

/** The kind of a code read from a record; undefined for a code that a later release added. */
export function kindOf(code: string): RefusalKind | undefined {
  return Object.hasOwn(KINDS, code) ? KINDS[code as RefusalCode] : undefined;
}

/** Runs `work` and hands back its refusal as a value. Any other error is a fault, and is thrown on. */
export function attempt<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Does for a promise what `attempt` does for a function. */
export function caught<T>(work: Promise<T>): Promise<T | Refusal> {
  return work.catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}

/** Runs `work`, and says in any refusal what was being read. */
export function within<T>(place: string, work: () => T, code?: RefusalCode): T {
  const result = attempt(work);
  if (result instanceof Refusal) throw new Refusal(code ?? result.code, `${place}: ${result.message}`, result.details);
  return result;
}

const rank = ({ kind }: Refusal): number => (kind === "NeedsHuman" ? 0 : kind === "CannotDecide" ? 1 : 2);

/** A refusal outranks "cannot decide", which outranks "needs a human". Among equals the first stands. */
export function graver(first: Refusal | undefined, second: Refusal | undefined): Refusal | undefined {
  return !first || (second && rank(second) > rank(first)) ? second : first;
}

export function clip(text: string, length = 120): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** Someone else's text inside a message: quoted, with nothing hidden, and short whatever its length. */
export function quote(text: string): string {
  return escapeControls(JSON.stringify(clip(text)));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
