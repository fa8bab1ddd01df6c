/** How one rule stands to another, as the verifier reads them. Each answer is yes only where that is certain. */

import { foldName } from "../../caveats/rules/fold.js";
import { type Condition, itemsOf, ruleWidens } from "../../caveats/rules/index.js";
import { isIpv6 } from "../../caveats/rules/ipv6.js";
import { foldersOf } from "../../caveats/rules/real-paths.js";
import { globsClash, globsOf, implies, listedBy } from "../../caveats/written/overlap.js";
import { fingerprint } from "../../json/write.js";
import type { Comparing } from "./gain.js";

/** An `arg` caveat reads only the key as it is spelled. Any other rule reads each key that a tool may take for it. */
export type Limit = Condition & { readonly isLiteral?: true };

const withoutExcept = (rule: Condition): Condition => (rule.rule === "matches" ? { ...rule, except: undefined } : rule);

/** A folder of `rule` may be reached through a link, and so be somewhere that the item of `limit` around it is not. */
function staysIn(rule: Condition, limit: Condition, { isInside }: Comparing): boolean {
  if (!isInside || !globsOf(limit)) return true;
  const holds = (own: Condition, item: Condition): boolean => {
    const [around = "/"] = foldersOf(withoutExcept(item));
    const folders = listedBy(own)?.map(String) ?? foldersOf(withoutExcept(own));
    return implies(own, item) && folders.every((folder) => folder === around || isInside(folder, around));
  };
  return itemsOf(rule).every((own) => itemsOf(limit).some((item) => holds(own, item)));
}

/** Whether every call that meets `rule` meets `limit`. */
export function keepsTo(rule: Limit, limit: Limit, comparing: Comparing): boolean {
  if (rule.isLiteral && !limit.isLiteral) return false;
  if (limit.isLiteral && rule.name.includes(".") && !rule.isLiteral) return false;
  if (rule.byCommand && limit.rule === "runs" && !limit.byCommand) return false;
  return implies(rule, limit) && staysIn(rule, limit, comparing);
}

const printsOf = (items: readonly unknown[] = []): string[] => items.map((item) => fingerprint(item as string));

function isAmong(some: readonly unknown[] | undefined, all: readonly unknown[] | undefined): boolean {
  const known = new Set(printsOf(all));
  return printsOf(some).every((print) => known.has(print));
}

/** Whether `rule`, in a deny entry, matches every call that `old` did. */
export function stillDenies(old: Condition, rule: Condition, comparing: Comparing): boolean {
  if (foldName(old.name) !== foldName(rule.name) || (old.optional && !rule.optional)) return false;
  if (listedBy(old) && listedBy(rule)) return isAmong(listedBy(old), listedBy(rule));
  if (old.rule === "none_of" && rule.rule === "none_of") return isAmong(rule.values, old.values);
  if (old.rule === "matches" && rule.rule === "matches")
    return isAmong(old.globs, rule.globs) && isAmong(rule.except, old.except);
  if (old.rule === "runs" && rule.rule === "runs")
    return old.byCommand === rule.byCommand && isAmong(old.patterns, rule.patterns);
  // A rule that names no IPv6 address denies them all.
  if (old.rule === "host" && rule.rule === "host" && rule.hosts.some(isIpv6))
    return old.hosts.some(isIpv6) && isAmong(old.hosts, rule.hosts);
  if (old.rule !== rule.rule || !["range", "prefix", "under", "host"].includes(old.rule)) return false;
  return keepsTo({ ...old, name: rule.name }, rule, comparing);
}

const isAnywhere = (glob: string): boolean => glob.startsWith("**");

/** A glob for any folder and a folder for any name each cut the other down, unless one holds the other or they share no path. */
function cutsDown(rule: Condition, limit: Condition): boolean {
  const [own = ""] = globsOf(rule) ?? [];
  const crosses = (item: Condition): boolean => {
    const [other = ""] = globsOf(item) ?? [];
    return isAnywhere(own) !== isAnywhere(other) && !globsClash(own, other) && !implies(item, rule);
  };
  return itemsOf(limit).some(crosses);
}

const bare = ({ optional: _, ...rule }: Condition): Condition => withoutExcept(rule as Condition);

/**
 * Whether one item of a child's rule asks for something that its parent's `limit` does not give. What the child leaves
 * out, such as the other end of a range or an `except`, it inherits.
 */
export function exceeds(rule: Condition, limit: Condition): boolean {
  if (rule.name !== limit.name) return false;
  if (rule.optional && !limit.optional && (rule.rule !== "none_of" || limit.rule === "none_of")) return true;
  if (!globsOf(rule) || !globsOf(limit)) return ruleWidens(rule, limit);
  return !implies(bare(rule), bare(limit)) && !cutsDown(bare(rule), bare(limit));
}
