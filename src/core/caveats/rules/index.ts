/** The table of rules on one argument. Tokens and kernels both read it. */
import * as v from "valibot";
import { field, isList, type Json } from "../../json/value.js";
import { Arguments } from "../arguments.js";
import { decoded } from "../paths-and-hosts.js";
import type { RuleBehaviour } from "./definition.js";
import { hostRule } from "./host.js";
import { matchesRule } from "./matches.js";
import { prefixRule } from "./prefix.js";
import { rangeRule } from "./range.js";
import { runsRule } from "./runs.js";
import { underRule } from "./under.js";
import { equalsRule, noneOfRule, oneOfRule } from "./values.js";
import { vouchedRule } from "./vouched.js";

/** The kinds that an `arg` caveat may hold. It is released, so no kind is ever added to it. */
const ARG_RULES = {
  equals: equalsRule,
  one_of: oneOfRule,
  range: rangeRule,
  prefix: prefixRule,
  under: underRule,
  host: hostRule,
};

const RULES = { ...ARG_RULES, none_of: noneOfRule, matches: matchesRule, runs: runsRule, vouched: vouchedRule };

export const valueRuleShapes = Object.values(ARG_RULES).map(({ shape }) => shape);

export type ValueRule = v.InferInput<(typeof valueRuleShapes)[number]>;

/** A rule of any kind. If it is `optional`, a call may leave the argument out. See `runs.ts` for `byCommand`. */
export type Condition = v.InferInput<(typeof RULES)[keyof typeof RULES]["shape"]> & {
  optional?: true;
  byCommand?: true;
};

export const conditionShape = v.variant(
  "rule",
  Object.values(RULES).map(({ shape }) => v.strictObject({ ...shape.entries, optional: v.optional(v.literal(true)) })),
) as unknown as v.GenericSchema<Condition>;

/** Whether an `arg` caveat would give the rule the same meaning. There, a dotted name is only a literal key. */
export const fitsArg = (rule: Condition): rule is ValueRule =>
  Object.hasOwn(ARG_RULES, rule.rule) && !rule.optional && !rule.name.includes(".");

const behaviourOf = ({ rule }: Condition): RuleBehaviour<Condition> => RULES[rule] as RuleBehaviour<Condition>;

export const ruleHolds = (rule: Condition, args: Arguments): boolean => behaviourOf(rule).allows(rule, args);

/** Whether the rule allows its argument to have this value, given the right belief. */
export const ruleAdmits = (rule: Condition, value: Json): boolean =>
  ruleHolds(rule, new Arguments({ [rule.name]: value }, undefined, "any"));

export const causeOf = (rule: Condition, args: Arguments): string | undefined =>
  behaviourOf(rule).cause?.(rule, args.get(rule.name) as Json, args);

export const flawOf = (rule: Condition): string | undefined => behaviourOf(rule).flaw?.(rule);

/** Whether `rule` asks for more than `above`, a parent's rule on the same argument, gives. */
export function ruleWidens(rule: Condition, above: Condition): boolean {
  const alike = above.rule === rule.rule ? above : undefined;
  return behaviourOf(rule).widens(rule, { alike, admits: (value) => ruleAdmits(above, value) });
}

/** Makes the test that a deny rule applies to each reading of its argument. */
export function denyTestOf(rule: Condition, rules: number): (value: Json) => boolean {
  const behaviour = behaviourOf(rule);
  const test = behaviour.denies(rule, rules);
  if (behaviour.deniesWhole) return test;
  const match = (item: Json): boolean => test(item) || (typeof item === "string" && test(decoded(item)));
  return (value) => (isList(value) && value.length > 0 ? value : [value]).some(match);
}

export const describeRule = (rule: Condition): string =>
  `${rule.optional ? "optional " : ""}${behaviourOf(rule).describe(rule)}`;

const LISTS = ["values", "folders", "hosts", "globs", "patterns"] as const;

/** A rule for each item that this one lists. */
export function itemsOf(rule: Condition): Condition[] {
  const key = rule.rule === "none_of" ? undefined : LISTS.find((name) => name in rule);
  const items = key && (field(rule, key) as readonly Json[]);
  return key && items ? items.map((item) => ({ ...rule, [key]: [item] })) : [rule];
}
