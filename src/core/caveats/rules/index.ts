/** The table of rules on one argument. A token's `arg` caveat and a kernel's deny list both read it. */
import type * as v from "valibot";
import type { Json } from "../../json/value.js";
import { Arguments } from "../arguments.js";
import type { RuleBehaviour } from "./definition.js";
import { hostRule } from "./host.js";
import { prefixRule } from "./prefix.js";
import { rangeRule } from "./range.js";
import { underRule } from "./under.js";
import { equalsRule, oneOfRule } from "./values.js";

const RULES = {
  equals: equalsRule,
  one_of: oneOfRule,
  range: rangeRule,
  prefix: prefixRule,
  under: underRule,
  host: hostRule,
};

export const valueRuleShapes = Object.values(RULES).map(({ shape }) => shape);

export type ValueRule = v.InferInput<(typeof valueRuleShapes)[number]>;

const behaviourOf = ({ rule }: ValueRule): RuleBehaviour<ValueRule> => RULES[rule] as RuleBehaviour<ValueRule>;

export const ruleHolds = (rule: ValueRule, args: Arguments): boolean => behaviourOf(rule).allows(rule, args);

/** Whether the rule allows its argument to have this value. */
export const ruleAdmits = (rule: ValueRule, value: Json): boolean =>
  ruleHolds(rule, new Arguments({ [rule.name]: value }));

export const denyTestOf = (rule: ValueRule, rules: number): ((item: Json) => boolean) =>
  behaviourOf(rule).denies(rule, rules);

export const causeOf = (rule: ValueRule, value: Json): string | undefined => behaviourOf(rule).cause?.(rule, value);

export const flawOf = (rule: ValueRule): string | undefined => behaviourOf(rule).flaw?.(rule);

/** Whether `rule` asks for more than `above`, a parent's rule on the same argument, gives. */
export function ruleWidens(rule: ValueRule, above: ValueRule): boolean {
  const alike = above.rule === rule.rule ? above : undefined;
  return behaviourOf(rule).widens(rule, { alike, admits: (value) => ruleAdmits(above, value) });
}

export const describeRule = (rule: ValueRule): string => behaviourOf(rule).describe(rule);
