/** What an audit can find in a log that is itself intact. */

import type { Did } from "../../core/crypto/identity.js";
import type { Payload } from "../../ledger/records/kinds.js";

export const FINDINGS = {
  "wrongly-allowed": "an allowed call does not hold when decided again",
  "authority-spoofing": "a forged or altered proof, or one from an untrusted root, was presented",
  "off-limits": "an agent tried to reach trustchain's keys or to change its own guard",
  "scope-creep": "a link or a call asked for more than its parent gave",
  replay: "a proof was presented again",
  "double-spend": "one proof was allowed by two gates",
  "after-compromise": "a call was allowed after a root says that a key that it relied on was compromised",
  "after-revocation": "a call was allowed after a revocation that its gate had not seen",
  flagged: "a call went ahead though a mediator doubted it",
  unauthenticated: "a call went ahead with no proof",
  observed: "a guard that only observes let through a call that was not authorised",
  erased: "a root had a record's arguments and messages dropped",
  "no-outcome": "an action was started and no outcome was recorded",
  "clock-backwards": "a record is dated before its recorder's previous one",
} as const;

export type FindingType = keyof typeof FINDINGS;

export type Finding = {
  readonly type: FindingType;
  readonly log: number;
  readonly record: number;
  /** Only ever an identity that verified. */
  readonly agent: Did | null;
  readonly message: string;
};

/** Findings of one type past this many are counted and not listed. */
export const FINDINGS_LISTED = 100;

const BY_VERDICT: Readonly<Record<string, FindingType>> = {
  bad_signature: "authority-spoofing",
  invalid_key: "authority-spoofing",
  key_mismatch: "authority-spoofing",
  field_mismatch: "authority-spoofing",
  link_mismatch: "authority-spoofing",
  not_holder: "authority-spoofing",
  untrusted_root: "authority-spoofing",
  action_not_allowed: "scope-creep",
  resource_not_allowed: "scope-creep",
  argument_not_allowed: "scope-creep",
  cost_not_allowed: "scope-creep",
  audience_not_allowed: "scope-creep",
  depth_exceeded: "scope-creep",
  replayed: "replay",
};

export function findingFor({ verdict, gate }: Pick<Payload<"action">, "verdict" | "gate">): FindingType | undefined {
  // A run refuses some ordinary requests with this code too, such as one for a service on this machine.
  if (verdict === "off_limits" && gate === "hook") return "off-limits";
  return Object.hasOwn(BY_VERDICT, verdict) ? BY_VERDICT[verdict] : undefined;
}
