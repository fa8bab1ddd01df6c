/** The `arg` caveat: a rule on one argument, or a closed list of argument names, for all actions or for named ones. */

import * as v from "valibot";
import { quote } from "../base/refusal.js";
import type { Json } from "../json/value.js";
import type { Arguments } from "./arguments.js";
import type { AnyCaveat, CaveatDefinition } from "./definition.js";
import { valueFault } from "./rules/condition.js";
import { describeRule, ruleAdmits, ruleHolds, ruleWidens, type ValueRule, valueRuleShapes } from "./rules/index.js";
import { describeOnly, type OnlyRule, onlyObjection, onlyShape, onlyWidens } from "./rules/only.js";
import { realPathFault } from "./rules/real-paths.js";
import { listed } from "./scope.js";

export type ArgRule = ValueRule | OnlyRule;

export function appliesTo(rule: Pick<ArgRule, "actions">, action: string): boolean {
  return rule.actions?.includes(action) ?? true;
}

/** Only `under` is sure to be about paths, unless the call is about a file. */
const isOnPaths = ({ rule }: ArgRule, action: string): boolean =>
  rule === "under" || action === "read" || action === "write";

function objection(rule: ArgRule, action: string, args: Arguments): string | undefined {
  if (rule.rule === "only") return onlyObjection(rule, args);
  if (ruleHolds(rule, args)) return isOnPaths(rule, action) ? realPathFault(rule, args) : undefined;
  return args.get(rule.name) === undefined ? `argument ${quote(rule.name)} is missing` : valueFault(rule, args);
}

/** Whether a rule leaves an argument free to have this value. */
export function admits(rule: ArgRule, name: string, value: Json): boolean {
  return rule.rule === "only" || rule.name !== name || ruleAdmits(rule, value);
}

/** The argument that a `context` or `custom` caveat fixes. */
export function pinnedBy({ type, value }: AnyCaveat): { key: string; value: Json } | undefined {
  return type === "context" || type === "custom" ? (value as { key: string; value: Json }) : undefined;
}

function widens(rule: ArgRule, above: ArgRule): boolean {
  if (rule.actions && !rule.actions.some((action) => appliesTo(above, action))) return false;
  if (rule.rule === "only" || above.rule === "only") {
    return rule.rule === "only" && above.rule === "only" && onlyWidens(rule, above);
  }
  return rule.name === above.name && ruleWidens(rule, above);
}

export const arg: CaveatDefinition<ArgRule> = {
  shape: v.variant("rule", [...valueRuleShapes, onlyShape]),
  needs: "args",
  check(rule, { action, args }) {
    const message = appliesTo(rule, action) ? objection(rule, action, args) : undefined;
    return message === undefined ? undefined : { code: "argument_not_allowed", message };
  },
  widens(rule, above) {
    const pinned = pinnedBy(above);
    if (!pinned) return above.type === "arg" && widens(rule, above.value as ArgRule);
    return !admits(rule, pinned.key, pinned.value);
  },
  describe(rule) {
    const words = rule.rule === "only" ? describeOnly(rule) : describeRule(rule);
    return rule.actions ? `${words} (for ${listed(rule.actions)})` : words;
  },
  choices: (rule, action) => [rule.rule !== "only" && appliesTo(rule, action) ? [rule] : []],
  constrains: (rule, action) => (rule.rule !== "only" && appliesTo(rule, action) ? [rule.name] : []),
};
