/** The keys that a token's caveats give a say to, though they hold no link of it. */

import { conditionsOf } from "../caveats/entries.js";
import { valuesOfType } from "../caveats/index.js";
import { conditionIn } from "../caveats/where.js";
import type { Did } from "../crypto/identity.js";
import { type Chain, caveatsOf } from "./chain.js";

export function approversOf({ links }: Chain): Did[] {
  return valuesOfType(caveatsOf(links), "approval").flatMap(({ approvers }) => approvers);
}

/** Those that its `vouched by` rules name. */
export function sourcesOf({ links }: Chain): Did[] {
  const caveats = caveatsOf(links);
  const entries = valuesOfType(caveats, "entries").flatMap(({ allow = [], ask = [] }) => [...allow, ...ask]);
  const rules = [...valuesOfType(caveats, "where").map(conditionIn), ...entries.flatMap(conditionsOf)];
  return rules.flatMap((rule) => (rule.rule === "vouched" ? rule.source : []));
}
