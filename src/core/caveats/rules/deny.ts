/**
 * Deny rules. They are written like a token's rules, and match more readily. One reading of the name and one element of
 * a list are enough, case and outer spaces do not count, and text matches either as written or percent-decoded. If a
 * rule cannot read a value, it refuses the call.
 */

import { RULES_VERSION } from "../../base/rules-version.js";
import { isObject, type JsonObject } from "../../json/value.js";
import type { Arguments } from "../arguments.js";
import { foldLoosely, foldName } from "./fold.js";
import { type Condition, denyTestOf } from "./index.js";
import { type Readings, readingsOf } from "./readings.js";
import { deniesRealPath } from "./real-paths.js";

export interface DenyEntry {
  readonly actions?: readonly string[];
  readonly where?: readonly Condition[];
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
function topLevel(args: JsonObject, name: string): Readings {
  const named = Object.entries(args).filter(([key]) => foldLoosely(key) === foldLoosely(name));
  return { values: named.map(([, value = null]) => value), found: true, lacking: false, dead: [] };
}

export function ruleDenies(rule: Condition, args: Arguments): boolean {
  if (!isObject(args.all)) return true;
  const { values, found, lacking, dead } =
    args.rules === 1 ? topLevel(args.all, rule.name) : readingsOf(args, rule.name);
  if (rule.optional && (!found || lacking || values.includes(null))) return true;
  // A tool may parse text that stands where an object should, and find the name in it.
  return dead.length > 0 || values.some(denyTestOf(rule, args.rules)) || deniesRealPath(rule, args);
}

/** The first entry that the call matches. With no `args`, only a refusal of the whole action can be found. */
export function findDenial<T extends DenyEntry>(
  entries: readonly T[],
  action: string,
  args: Arguments | undefined,
  rules?: number,
): T | undefined {
  const matches = (rule: Condition): boolean =>
    args !== undefined && concerns(rule.actions, action, rules) && ruleDenies(rule, args);
  return entries.find(({ actions, where = [] }) => concerns(actions, action, rules) && where.every(matches));
}
