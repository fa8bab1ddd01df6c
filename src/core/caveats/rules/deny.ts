/**
 * Deny rules. They are written like a token's rules, and match more readily. One reading of the name and one element of
 * a list are enough, case and outer spaces do not count, and text matches either as written or percent-decoded. If a
 * rule cannot read a value, it refuses the call.
 */

import { RULES_VERSION } from "../../base/rules-version.js";
import { isList, isObject, type Json, type JsonObject } from "../../json/value.js";
import type { Arguments } from "../arguments.js";
import { decoded } from "../paths-and-hosts.js";
import { foldLoosely, foldName } from "./fold.js";
import { denyTestOf, type ValueRule } from "./index.js";
import { type Readings, readingsOf } from "./readings.js";

export interface DenyEntry {
  readonly actions?: readonly string[];
  readonly where?: readonly ValueRule[];
}

export function concerns(
  actions: readonly string[] | undefined,
  action: string,
  rules: number = RULES_VERSION,
): boolean {
  const fold = rules === 1 ? foldLoosely : foldName;
  return actions?.some((name) => fold(name) === fold(action)) ?? true;
}

/** Version 1 of the rules looks only at the top level. */
function topLevel(args: JsonObject, name: string): Pick<Readings, "values" | "dead"> {
  const named = Object.entries(args).filter(([key]) => foldLoosely(key) === foldLoosely(name));
  return { values: named.map(([, value = null]) => value), dead: [] };
}

export function ruleDenies(rule: ValueRule, args: Arguments): boolean {
  if (!isObject(args.all)) return true;
  const { values, dead } = args.rules === 1 ? topLevel(args.all, rule.name) : readingsOf(args, rule.name);
  const asWritten = denyTestOf(rule, args.rules);
  const match = (item: Json): boolean => asWritten(item) || (typeof item === "string" && asWritten(decoded(item)));
  // A tool may parse text that stands where an object should, and find the name in it.
  return dead.length > 0 || values.some((value) => (isList(value) && value.length > 0 ? value : [value]).some(match));
}

/** The first entry that the call matches. With no `args`, only a refusal of the whole action can be found. */
export function findDenial<T extends DenyEntry>(
  entries: readonly T[],
  action: string,
  args: Arguments | undefined,
  rules?: number,
): T | undefined {
  const matches = (rule: ValueRule): boolean =>
    args !== undefined && concerns(rule.actions, action, rules) && ruleDenies(rule, args);
  return entries.find(({ actions, where = [] }) => concerns(actions, action, rules) && where.every(matches));
}
