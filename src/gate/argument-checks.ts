/** Checks that guards share. The token's rules hold for the arguments as written, but not for what they lead to. */

import { clip, quote, Refusal } from "../core/base/refusal.js";
import { type ArgRule, appliesTo } from "../core/caveats/arg.js";
import { Arguments } from "../core/caveats/arguments.js";
import {
  conditionsOf,
  decidingEntry,
  describeEntry,
  type Entries,
  type GrantEntry,
  testsOn,
} from "../core/caveats/entries.js";
import { type Caveat, describeCaveat, entriesOf } from "../core/caveats/index.js";
import { pathKey } from "../core/caveats/paths-and-hosts.js";
import { conditionIn } from "../core/caveats/where.js";
import { field, type Json } from "../core/json/value.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import type { Call } from "../core/verify/inputs.js";
import { RealPaths } from "../system/real-path.js";
import { realTests, wayOut } from "./real-rules.js";

function leavesFolder(paths: RealPaths, rule: ArgRule, { action, args }: Required<Call>): string | undefined {
  if (rule.rule !== "under" || !appliesTo(rule, action)) return undefined;
  const given = [field(args, rule.name) ?? []].flat() as Json[];
  // Any other value is refused by the rule itself.
  const absolute = [...new Set(given)].filter((value): value is string => pathKey(value) !== undefined);
  const escaping = absolute.find((path) => wayOut(paths, path, rule.folders));
  return (
    escaping && `argument ${quote(rule.name)} may not be ${quote(escaping)}, ${wayOut(paths, escaping, rule.folders)}`
  );
}

const UNKNOWN_PLACE = "a path's real path is not known to be in a place that the token allows";

function failsReally(paths: RealPaths, rule: ArgRule, action: string, args: Arguments): string | undefined {
  const applies = rule.rule !== "only" && rule.rule !== "under" && appliesTo(rule, action);
  return applies && testsOn(args).holds(rule) && !realTests(paths, args).holds(rule) ? UNKNOWN_PLACE : undefined;
}

/** A `where` caveat is one entry that must hold. */
function asEntries(caveat: Caveat, action: string): Entries | undefined {
  // A `shell_where` caveat is about commands, and names no path.
  if (caveat.type !== "where") return entriesOf(caveat);
  const applies = appliesTo(conditionIn(caveat.value), action);
  return applies ? { allow: [{ actions: [action], where: [caveat.value] }] } : undefined;
}

const RANK = { allow: 2, ask: 1, deny: 0 };

/** Which beliefs count is not known here, so the entries that need one are tried one at a time, and then not at all. */
function asVouched(entries: Entries, action: string): Entries[] {
  const needsBelief = (entry: GrantEntry): boolean =>
    entry.actions.includes(action) && conditionsOf(entry).some(({ rule }) => rule === "vouched");
  const { allow = [], ask = [], deny } = entries;
  return [undefined, ...allow.filter(needsBelief), ...ask.filter(needsBelief)].map((chosen) => {
    const counts = (entry: GrantEntry): boolean => entry === chosen || !needsBelief(entry);
    return { allow: allow.filter(counts), ask: ask.filter(counts), deny };
  });
}

function faresWorse(paths: RealPaths, entries: Entries, action: string, args: Arguments): string | undefined {
  const [written, real] = [testsOn(args), realTests(paths, args)].map((tests) => decidingEntry(entries, action, tests));
  if (RANK[real?.list ?? "deny"] >= RANK[written?.list ?? "deny"]) return undefined;
  return real?.list === "deny"
    ? `a path really leads to a place that is denied: ${clip(describeEntry("deny", real.entry), 400)}`
    : UNKNOWN_PLACE;
}

/**
 * Holds the token's rules on paths to the real paths. The message keeps to itself where a link leads. Of `arg` caveats
 * only `under` is about paths, unless the caller knows that the call is about a file.
 */
export function escapingPath(
  { links }: Chain,
  call: Required<Call>,
  paths = new RealPaths(),
  isFile = false,
): Refusal | undefined {
  const args = new Arguments(call.args, undefined, "any");
  for (const caveat of caveatsOf(links)) {
    const entries = asEntries(caveat, call.action);
    const fault =
      caveat.type === "arg"
        ? (leavesFolder(paths, caveat.value, call) ??
          (isFile ? failsReally(paths, caveat.value, call.action, args) : undefined))
        : entries &&
          asVouched(entries, call.action)
            .map((some) => faresWorse(paths, some, call.action, args))
            .find(Boolean);
    if (fault)
      return new Refusal("argument_not_allowed", fault, {
        caveat: { type: caveat.type, allows: clip(describeCaveat(caveat), 400) },
      });
  }
  return undefined;
}
