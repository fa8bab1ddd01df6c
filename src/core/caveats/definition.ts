import type { GenericSchema } from "valibot";
import type { RefusalCode, RefusalTopic } from "../base/refusal.js";
import type { Did } from "../crypto/identity.js";
import type { Json, JsonNumber } from "../json/value.js";
import type { Arguments } from "./arguments.js";
import type { Condition } from "./rules/index.js";

/** The protocol's action classes, from the least to the most dangerous. */
export const ACTION_CLASSES = ["read", "reversible", "write"] as const;
export type ActionClass = (typeof ACTION_CLASSES)[number];

/** What has been charged to a link. `spent` is exact decimal text. */
export type Usage = { readonly uses: number; readonly spent: string };

/** The answers that count for a call. */
export interface Consent {
  readonly byRoot: boolean;
  readonly approvers: ReadonlySet<Did>;
  readonly deniers: ReadonlySet<Did>;
}

/** The call being decided, and where the caveat's link stands in its chain. */
export interface Situation {
  readonly action: string;
  readonly args: Arguments;
  readonly now: number;
  /** The verifier's own name. */
  readonly audience: string | undefined;
  /** Every class that the chain gives the action. */
  readonly classes: ReadonlySet<ActionClass>;
  /** Hops from the root to the invoker. */
  readonly hops: number;
  /** Hops below this link. */
  readonly hopsBelow: number;
  /** Undefined when this call will not be charged to a ledger. */
  readonly usage: Usage | undefined;
  readonly consent: Consent;
  /** Who holds this link or one below it. */
  readonly holders: () => readonly Did[];
  /** Who the root's link says may answer for scope decay, less those who hold a link. */
  readonly decayPanel: () => { readonly approvers: Did[]; readonly threshold: JsonNumber } | undefined;
}

export interface Fault {
  readonly code: RefusalCode;
  readonly message: string;
  /** The part of the caveat that concerns this call, where that is not all of it. */
  readonly allows?: string;
  readonly hint?: string;
  readonly topic?: RefusalTopic;
}

/** A caveat of any type, as seen by a definition that compares itself with others. */
export type AnyCaveat = { readonly type: string; readonly value: Json };

/** Everything about one caveat type. */
export interface CaveatDefinition<V> {
  readonly shape: GenericSchema<V>;
  /** What the check depends on. A token verified without a call is held only to what can be known. */
  readonly needs: "chain" | "audience" | "action" | "args" | "ledger";
  check(value: V, situation: Situation): Fault | undefined;
  /**
   * Whether a child stating `value` asks for something that `above` does not give. Safety never rests on this, since
   * every caveat of every link is checked; it keeps people from signing a token that says more than it can do.
   */
  widens(value: V, above: AnyCaveat): boolean;
  describe(value: V): string;
  /** The same in several lines, for a caveat that says too much for one. */
  lines?(value: V): string[];
  /** The arguments whose values it constrains, for this action. */
  constrains?(value: V, action: string): string[];
  /** For a caveat made of rules: the ways in which a call of this action can pass. Each is a list that must all hold. */
  choices?(value: V, action: string): Condition[][];
}

/** A narrowing test that compares only caveats of one type. */
export function against<V>(
  type: string,
  widens: (value: V, above: V) => boolean,
): (value: V, above: AnyCaveat) => boolean {
  return (value, above) => above.type === type && widens(value, above.value as V);
}

export function hasExtra(names: readonly string[], allowed: readonly string[]): boolean {
  const known = new Set(allowed);
  return names.some((name) => !known.has(name));
}
