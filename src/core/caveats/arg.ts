/** The `arg` caveat: a rule on one argument, or a closed list of argument names, for all actions or for named ones. */
import * as v from "valibot";
import { quote } from "../base/refusal.js";
import { usage } from "../base/usage.js";
import { isList, isObject, type Json } from "../json/value.js";
import { show } from "../json/write.js";
import type { Arguments } from "./arguments.js";
import type { AnyCaveat, CaveatDefinition } from "./definition.js";
import {
  causeOf,
  describeRule,
  flawOf,
  ruleAdmits,
  ruleHolds,
  ruleWidens,
  type ValueRule,
  valueRuleShapes,
} from "./rules/index.js";
import { describeOnly, type OnlyRule, onlyObjection, onlyShape, onlyWidens } from "./rules/only.js";
import { listed } from "./scope.js";
import { unicodeFormNote } from "./unicode-form.js";

export type ArgRule = ValueRule | OnlyRule;

export function appliesTo(rule: ArgRule, action: string): boolean {
  return rule.actions?.includes(action) ?? true;
}

/** A long list or an object is not written out, because many caveats may fail on one huge argument. */
function shown(value: Json): string {
  if (isObject(value)) return "an object";
  return isList(value) && (value.length > 8 || value.some((item) => typeof item === "object")) ? "a list" : show(value);
}

function objection(rule: ArgRule, args: Arguments): string | undefined {
  if (rule.rule === "only") return onlyObjection(rule, args);
  if (ruleHolds(rule, args)) return undefined;
  const value = args.scan(rule.name, shown);
  if (value === undefined) return `argument ${quote(rule.name)} is missing`;
  const cause = causeOf(rule, args.get(rule.name) as Json);
  const form = unicodeFormNote(args.get(rule.name), (text) => ruleAdmits(rule, text));
  return `argument ${quote(rule.name)} may not be ${value}${cause ? `, ${cause}` : form}`;
}

/** Throws for a rule that is well formed, and could still never do what its writer meant. */
export function checkWritten(rule: ArgRule): void {
  const flaw = rule.actions?.length === 0 ? "a rule is aimed at no action" : rule.rule !== "only" && flawOf(rule);
  if (flaw) throw usage(flaw);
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
    const message = appliesTo(rule, action) ? objection(rule, args) : undefined;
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
  constrains: (rule, action) => (rule.rule !== "only" && appliesTo(rule, action) ? rule.name : undefined),
};
