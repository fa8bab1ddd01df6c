/**
 * A kernel's refusals. They read as caveats do, with every doubt turned the other way: one element of a list is
 * enough, case and outer spaces do not count, text matches as written or percent-decoded, and a value that the rule
 * cannot read is taken to match.
 */
import { inRange, prefixesOf, type ValueRule, valuesOf } from "../caveats/argument-rules.js";
import { decoded, hostKey, pathKey } from "../caveats/paths-and-hosts.js";
import { normalSpelling } from "../json/decimal.js";
import { isList, isNumber, isObject, isScalar, type Json, type Scalar } from "../json/value.js";
import type { Denial } from "./policy.js";

const folded = (text: string): string => text.normalize("NFKC").trim().toUpperCase();
const asText = (value: Scalar): string => folded(isNumber(value) ? normalSpelling(value) : String(value));

const KEYS = {
  prefix: (value: Json): string | undefined => (typeof value === "string" ? value : undefined),
  under: pathKey,
  host: hostKey,
};

function matcherFor(rule: ValueRule): (item: Json) => boolean {
  if (rule.rule === "range") return (item) => !isNumber(item) || inRange(rule, item);
  if (rule.rule === "equals" || rule.rule === "one_of") {
    const listed = new Set(valuesOf(rule)?.map(asText));
    return (item) => !isScalar(item) || listed.has(asText(item));
  }
  const prefixes = prefixesOf(rule).map(folded);
  return (item) => {
    const key = KEYS[rule.rule](item);
    return key === undefined || prefixes.some((prefix) => folded(key).startsWith(prefix));
  };
}

export const concerns = (actions: readonly string[] | undefined, action: string): boolean =>
  actions?.some((name) => folded(name) === folded(action)) ?? true;

function matches(rule: ValueRule, action: string, args: Json): boolean {
  if (!concerns(rule.actions, action)) return false;
  if (!isObject(args)) return true;
  const [name, asWritten] = [folded(rule.name), matcherFor(rule)];
  const match = (item: Json): boolean => asWritten(item) || (typeof item === "string" && asWritten(decoded(item)));
  return Object.entries(args).some(
    ([key, value = null]) => folded(key) === name && (isList(value) && value.length > 0 ? value : [value]).some(match),
  );
}

/** With no `args`, only a refusal of the whole action can be found. */
export function findDenial(denials: readonly Denial[], action: string, args: Json | undefined): Denial | undefined {
  return denials.find(
    ({ actions, where = [] }) =>
      concerns(actions, action) && where.every((rule) => args !== undefined && matches(rule, action, args)),
  );
}
