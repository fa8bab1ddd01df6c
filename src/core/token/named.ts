/** The keys that a token's caveats give a say to, though they hold no link of it. */

import { conditionsOf } from "../caveats/entries.js";
import { allEntries, allWhereRules, valuesOfType } from "../caveats/index.js";
import type { Did } from "../crypto/identity.js";
import { type Chain, caveatsOf } from "./chain.js";

export function approversOf({ links }: Chain): Did[] {
  return valuesOfType(caveatsOf(links), "approval").flatMap(({ approvers }) => approvers);
}

/** Those that its `vouched by` rules name. */
export function sourcesOf({ links }: Chain): Did[] {
  const caveats = caveatsOf(links);
  const entries = allEntries(caveats).flatMap(({ allow = [], ask = [] }) => [...allow, ...ask]);
  const rules = [...allWhereRules(caveats), ...entries.flatMap(conditionsOf)];
  return rules.flatMap((rule) => (rule.rule === "vouched" ? rule.source : []));
}
