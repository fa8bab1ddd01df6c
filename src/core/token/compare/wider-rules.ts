/** Whether a child's rules ask for values that a parent's rules do not give, where either has several entries. */

import { offeredActions } from "../../caveats/entries.js";
import { type Caveat, definitionOf, entriesOf, whereRuleOf } from "../../caveats/index.js";
import { type Condition, describeRule, itemsOf } from "../../caveats/rules/index.js";
import { exceeds } from "./rules.js";

function actionsOf(caveat: Caveat, held: Caveat): readonly string[] {
  const entries = entriesOf(caveat);
  if (entries) return offeredActions(entries);
  const aim = (one: Caveat): readonly string[] | undefined =>
    one.type === "arg" ? one.value.actions : whereRuleOf(one)?.actions;
  // A rule for every action only cuts down what a parent's entries give.
  return aim(caveat) ?? aim(held) ?? (entriesOf(held) ? [] : [""]);
}

/** Holders choose these lists, and an audit compares them, so the work is bounded. Safety never depends on it. */
const MOST_COMPARISONS = 100_000;

/** Describes the first of `caveat`'s rules that asks for something which none of `held`'s choices gives. */
export function widerRule(caveat: Caveat, held: Caveat): string | undefined {
  const own = definitionOf(caveat).choices;
  const above = definitionOf(held).choices;
  if (!own || !above || (caveat.type === "arg" && held.type === "arg")) return undefined;
  let comparisons = 0;
  for (const action of actionsOf(caveat, held)) {
    const given = above(held.value, action);
    for (const rule of own(caveat.value, action).flat().flatMap(itemsOf)) {
      comparisons += given.length + 1;
      if (comparisons > MOST_COMPARISONS) return undefined;
      const isBeyond = (choice: Condition[]): boolean => choice.some((limit) => exceeds(rule, limit));
      if (given.length > 0 && given.every(isBeyond)) return `${describeRule(rule)}${action && ` (for ${action})`}`;
    }
  }
  return undefined;
}
