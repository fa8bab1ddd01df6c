/** Rules that are well formed, and most likely allow more or less than their writer thinks. */

import { quote } from "../base/refusal.js";
import { conditionsOf, offeredActions } from "../caveats/entries.js";
import { allEntries, allWhereRules, type Caveat } from "../caveats/index.js";
import { patternsWithOptions } from "../caveats/rules/runs.js";

export function ruleWarnings(caveats: readonly Caveat[]): string[] {
  const lists = allEntries(caveats);
  const allowing = [
    ...lists.flatMap(({ allow = [], ask = [] }) => [...allow, ...ask].flatMap(conditionsOf)),
    ...allWhereRules(caveats),
  ];
  const open = new Set(allowing.flatMap((rule) => (rule.rule === "runs" ? patternsWithOptions(rule.patterns) : [])));
  return [
    ...[...open].map(
      (pattern) =>
        `** in ${quote(pattern)} allows any option, and many programs have one that runs a command or writes a file`,
    ),
    ...(lists.some((list) => offeredActions(list).length === 0)
      ? ["the grant has no allow or ask entry, so it refuses every call"]
      : []),
  ];
}
