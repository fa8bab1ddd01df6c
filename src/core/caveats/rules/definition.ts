/** What every kind of rule on one argument must define. */
import * as v from "valibot";
import { names } from "../../json/shape.js";
import type { Json } from "../../json/value.js";
import type { Arguments } from "../arguments.js";

/** The fields that every rule has: the argument that it is about, and the actions that it is limited to. */
export const aimed = { name: v.string(), actions: v.optional(names) };

/** A parent's rule on the same argument, as a child's rule sees it. */
export interface ParentRule<R> {
  /** The parent's rule, if it is of the child's kind. */
  readonly alike: R | undefined;
  admits(value: Json): boolean;
}

export interface RuleBehaviour<R> {
  /** Whether a token's rule allows the call. If the rule cannot read the argument, it does not. */
  allows(rule: R, args: Arguments): boolean;
  /** Makes the test that a kernel's deny rule applies to each value. A value that it cannot read is denied. */
  denies(rule: R, rules: number): (item: Json) => boolean;
  /** Whether that test takes the value as it is, and not each element of a list, nor the text percent-decoded. */
  readonly deniesWhole?: boolean;
  /** Whether a child's rule asks for something that its parent's rule does not give. */
  widens(rule: R, parent: ParentRule<R>): boolean;
  describe(rule: R): string;
  /** Why the rule could never do what its writer meant. Such a rule is not signed, though a signed one is still read. */
  flaw?(rule: R): string | undefined;
  /** Why a value fails, where that is not plain from the value. It follows the value in a message. */
  cause?(rule: R, value: Json, args: Arguments): string | undefined;
}

export type RuleDefinition<S extends v.GenericSchema> = RuleBehaviour<v.InferInput<S>> & { readonly shape: S };

export function defineRule<S extends v.GenericSchema>(
  shape: S,
  behaviour: RuleBehaviour<v.InferInput<S>>,
): RuleDefinition<S> {
  return { shape, ...behaviour };
}
