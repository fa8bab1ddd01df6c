/** The keys that a token's caveats name. */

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

/**
 * The helpers that their issuers have named. A name is only its issuer's word, so it follows that of the issuer, as in
 * `did:agent:…/researcher`.
 */
export function helperNamesOf({ links }: Chain): Map<Did, string> {
  const names = new Map<Did, string>();
  const earlier = new Set<Did>();
  for (const { issuer, delegate, caveats } of links) {
    earlier.add(issuer);
    const [name] = valuesOfType(caveats, "name");
    if (name !== undefined && !earlier.has(delegate)) names.set(delegate, `${names.get(issuer) ?? issuer}/${name}`);
  }
  return names;
}
