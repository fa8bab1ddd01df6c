/**
 * The `where` caveat: one rule, signed as it was written. It holds the rules that an `arg` caveat cannot.
 * `shell_where` is the same, but its `runs` rule reads a quoted heredoc as plain text.
 */

import { type ArgRule, appliesTo } from "./arg.js";
import type { CaveatDefinition } from "./definition.js";
import { unlistedCommand } from "./each-command.js";
import { conditionFault } from "./rules/condition.js";
import { type Condition, fitsArg } from "./rules/index.js";
import { parseCondition, ruleText, signedRule, signedSpelling } from "./rules/parse.js";
import { checkTyped } from "./written/traps.js";

export type WrittenRule = { readonly rule: "written"; readonly text: string };

/** A rule as a grant takes it. */
export type Rule = ArgRule | WrittenRule;

/** Reads one rule, such as `amount<=100`. It throws a refusal for text that it cannot read or that is ambiguous. */
export function parseRule(typed: string): Rule {
  const text = signedSpelling(typed);
  const rule = parseCondition(text);
  checkTyped(rule, text, false);
  return fitsArg(rule) ? rule : { rule: "written", text: text.trim() };
}

/** For text whose shape was checked. */
export const conditionIn = (text: string): Condition => signedRule(text) as Condition;

export function shellConditionIn(text: string): Condition {
  const rule = conditionIn(text);
  return rule.rule === "runs" ? { ...rule, byCommand: true } : rule;
}

function defineWhere(read: (text: string) => Condition): CaveatDefinition<string> {
  const ruleFor = (text: string, action: string): Condition[] => [read(text)].filter((rule) => appliesTo(rule, action));
  return {
    shape: ruleText,
    needs: "args",
    check(text, { action, args }) {
      const [rule] = ruleFor(text, action);
      const fault = rule && conditionFault(rule, args);
      if (!fault) return undefined;
      return unlistedCommand([[rule]], args) ?? { code: "argument_not_allowed", message: fault() };
    },
    widens: () => false,
    describe: (text) => text,
    choices: (text, action) => [ruleFor(text, action)],
    constrains: (text, action) => ruleFor(text, action).flatMap(({ name, optional }) => (optional ? [] : name)),
  };
}

export const where: CaveatDefinition<string> = defineWhere(conditionIn);
export const shellWhere: CaveatDefinition<string> = defineWhere(shellConditionIn);
