/** What a decision is made from. */

import { closedOptions } from "../base/options.js";
import { attempt, type Refusal } from "../base/refusal.js";
import type { Usage } from "../caveats/definition.js";
import { checkTerms, type Term } from "../crypto/terms.js";
import type { Json } from "../json/value.js";
import type { Pause } from "../statements/pause.js";
import type { Revoked } from "../statements/revocation.js";
import type { RevocationList } from "../statements/revocation-list.js";
import type { Oversight } from "./authorise.js";

/** What the verifier is about to do. A part left out is not compared with the proof. */
export interface Call {
  readonly action?: string;
  readonly args?: Json;
}

export interface Policy {
  /** The roots to trust, as DIDs or hex public keys. A chain from any other root is refused. */
  readonly roots: readonly string[];
  /** When each root counts, for those that do not always. */
  readonly terms?: readonly Term[];
  /** The verifier's own name. */
  readonly audience?: string;
  /** The oldest invocation accepted, in milliseconds; null for any age. Five minutes if omitted. */
  readonly maxAge?: number | null;
  readonly requireSealed?: boolean;
  /** The version of the rules to decide by. An audit gives the one that a record names. The default is the current one. */
  readonly rules?: number;
  /** Leaves out the token's own limits, to ask whether anything else stops the call. An `ok` then authorises nothing. */
  readonly observing?: boolean;
  /** Asks whether the proof may start a run, which takes a valid token and none of its rights. An `ok` allows no call. */
  readonly startsRun?: boolean;
}

/** What a ledger knows about this proof, given only by a verifier that will record the verdict in that ledger. */
export interface Spending {
  readonly nonceSpent: boolean;
  /** By link id. */
  readonly usage: ReadonlyMap<string, Usage>;
  /** The call was allowed before, and its tool asked for more: it is not a replay, may be old, and is not charged. */
  readonly continues?: boolean;
}

export interface Facts extends Revoked, Oversight {
  readonly pauses?: readonly Pause[];
  readonly lists?: readonly RevocationList[];
  readonly spending?: Spending;
}

export const checkCallFields = closedOptions<Call>("the call", { action: "any", args: "any" });

const checkPolicy = closedOptions<Policy>("the policy", {
  roots: "list",
  terms: "list",
  audience: "any",
  maxAge: "any",
  requireSealed: "any",
  rules: "any",
  observing: "any",
  startsRun: "any",
});

const checkFacts = closedOptions<Facts>("the facts", {
  revocations: "list",
  isRevoked: "any",
  kernel: "any",
  assessed: "any",
  answers: "list",
  spentApprovals: "any",
  pauses: "list",
  lists: "list",
  spending: "any",
});

/** Refuses a field that is not known, since whoever passed it meant it to limit the call. */
export function checkInputs(call: Call, policy: Policy, facts: Facts): Refusal | undefined {
  const fault = attempt(() => {
    checkCallFields(call);
    checkPolicy(policy);
    checkTerms(policy.terms);
    checkFacts(facts);
  });
  return fault ?? undefined;
}
