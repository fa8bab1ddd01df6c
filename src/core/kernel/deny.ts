/**
 * A kernel's deny rules. They are written like a token's rules, and match more readily. One element of a list is
 * enough, case and outer spaces do not count, and text matches either as written or percent-decoded. If a rule cannot
 * read a value, it refuses the call.
 */

import { decoded } from "../caveats/paths-and-hosts.js";
import { foldLoosely } from "../caveats/rules/fold.js";
import { denyTestOf, type ValueRule } from "../caveats/rules/index.js";
import { isList, isObject, type Json } from "../json/value.js";
import type { Denial } from "./policy.js";

export const concerns = (actions: readonly string[] | undefined, action: string): boolean =>
  actions?.some((name) => foldLoosely(name) === foldLoosely(action)) ?? true;

function matches(rule: ValueRule, action: string, args: Json): boolean {
  if (!concerns(rule.actions, action)) return false;
  if (!isObject(args)) return true;
  const [name, asWritten] = [foldLoosely(rule.name), denyTestOf(rule)];
  const match = (item: Json): boolean => asWritten(item) || (typeof item === "string" && asWritten(decoded(item)));
  return Object.entries(args).some(
    ([key, value = null]) =>
      foldLoosely(key) === name && (isList(value) && value.length > 0 ? value : [value]).some(match),
  );
}

/** With no `args`, only a refusal of the whole action can be found. */
export function findDenial(denials: readonly Denial[], action: string, args: Json | undefined): Denial | undefined {
  return denials.find(
    ({ actions, where = [] }) =>
      concerns(actions, action) && where.every((rule) => args !== undefined && matches(rule, action, args)),
  );
}
