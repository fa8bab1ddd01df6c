/** The limits that a link can carry, and the table of their types. A released type never changes its meaning: a change takes a new name. */
import * as v from "valibot";
import { quote, Refusal } from "../base/refusal.js";
import { anyJson, shaped } from "../json/shape.js";
import { approval, decayApprovers } from "./approval.js";
import { arg } from "./arg.js";
import { scopeDecay } from "./decay.js";
import type { CaveatDefinition } from "./definition.js";
import { byCommand, type Entries } from "./entries.js";
import { entries, shellEntries } from "./entries-caveat.js";
import { context, custom } from "./equality.js";
import { intent } from "./intent.js";
import { expiresAt, notBefore } from "./lifetime.js";
import { name } from "./name.js";
import { anyResource, resource, resourceIn } from "./resource.js";
import type { Condition } from "./rules/index.js";
import { actionScope, audience, maxDepth } from "./scope.js";
import { budget, maxCost, maxUses } from "./spending.js";
import { conditionIn, shellConditionIn, shellWhere, where } from "./where.js";

/** The types that the specification's other implementations know. */
const PORTABLE = { action_scope: actionScope, expires_at: expiresAt, max_cost: maxCost, resource, context, custom };

const DEFINITIONS = {
  ...PORTABLE,
  resource_in: resourceIn,
  any_resource: anyResource,
  max_depth: maxDepth,
  not_before: notBefore,
  audience,
  arg,
  scope_decay: scopeDecay,
  max_uses: maxUses,
  budget,
  approval,
  decay_approvers: decayApprovers,
  intent,
  name,
  where,
  entries,
  shell_where: shellWhere,
  shell_entries: shellEntries,
};

export type CaveatType = keyof typeof DEFINITIONS;
export type CaveatValue<T extends CaveatType> = v.InferInput<(typeof DEFINITIONS)[T]["shape"]>;
export type Caveat = { [T in CaveatType]: { readonly type: T; readonly value: CaveatValue<T> } }[CaveatType];

export function definitionOf({ type }: Caveat): CaveatDefinition<Caveat["value"]> {
  return DEFINITIONS[type] as CaveatDefinition<Caveat["value"]>;
}

export function isPortable({ type }: Caveat): boolean {
  return Object.hasOwn(PORTABLE, type);
}

export function describeCaveat(caveat: Caveat): string {
  return definitionOf(caveat).describe(caveat.value);
}

export function caveatLines(caveat: Caveat): string[] {
  return definitionOf(caveat).lines?.(caveat.value) ?? [describeCaveat(caveat)];
}

/** The values of the caveats of one type. */
export function valuesOfType<T extends CaveatType>(caveats: readonly Caveat[], type: T): CaveatValue<T>[] {
  return caveats.filter((caveat) => caveat.type === type).map((caveat) => caveat.value as CaveatValue<T>);
}

/** The lists of an `entries` or a `shell_entries` caveat. Each entry keeps the meaning that its type gives it. */
export function entriesOf(caveat: Caveat): Entries | undefined {
  if (caveat.type === "shell_entries") return byCommand(caveat.value);
  return caveat.type === "entries" ? caveat.value : undefined;
}

/** The rule of a `where` or a `shell_where` caveat, with the meaning that its type gives it. */
export function whereRuleOf(caveat: Caveat): Condition | undefined {
  if (caveat.type === "shell_where") return shellConditionIn(caveat.value);
  return caveat.type === "where" ? conditionIn(caveat.value) : undefined;
}

export const allEntries = (caveats: readonly Caveat[]): Entries[] => caveats.flatMap((one) => entriesOf(one) ?? []);

export const allWhereRules = (caveats: readonly Caveat[]): Condition[] =>
  caveats.flatMap((one) => whereRuleOf(one) ?? []);

const caveatShape = v.strictObject({ type: v.string(), value: anyJson });

export function readCaveat(value: unknown): Caveat {
  const caveat = shaped(caveatShape, value, "caveat") as Caveat;
  if (!Object.hasOwn(DEFINITIONS, caveat.type)) {
    throw new Refusal("unknown_caveat", `unknown caveat type ${quote(caveat.type)}`, {
      hint: "a later release of trustchain may know it",
    });
  }
  shaped(definitionOf(caveat).shape, caveat.value, `${caveat.type} caveat`);
  return caveat;
}
