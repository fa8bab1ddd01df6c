/** The keys that a token's caveats name. */

import type { Panel } from "../caveats/approval.js";
import { conditionsOf, panelOf } from "../caveats/entries.js";
import { allEntries, allWhereRules, type Caveat, valuesOfType } from "../caveats/index.js";
import type { Did } from "../crypto/identity.js";
import { type Chain, caveatsOf } from "./chain.js";

export function panelsIn(caveats: readonly Caveat[]): Panel[] {
  const asks = allEntries(caveats).flatMap(({ ask = [] }) => ask.flatMap((entry) => panelOf(entry) ?? []));
  return [...valuesOfType(caveats, "approval"), ...valuesOfType(caveats, "decay_approvers"), ...asks];
}

export const approversOf = ({ links }: Chain): Did[] =>
  panelsIn(caveatsOf(links)).flatMap(({ approvers }) => approvers);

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
