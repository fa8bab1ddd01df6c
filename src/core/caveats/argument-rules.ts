/** The rules that an `arg` caveat can state about one argument. Each reads a digest of it, never the value again. */
import * as v from "valibot";
import { compare } from "../json/decimal.js";
import { names, number, text } from "../json/shape.js";
import { isNumber, isScalar, type Json, type JsonNumber, type Scalar } from "../json/value.js";
import { fingerprint, show } from "../json/write.js";
import { type Arguments, readEach, type Scan } from "./arguments.js";
import { allStartWith, hostKey, hostPrefix, pathKey } from "./paths-and-hosts.js";

const scalar = v.custom<Scalar>(isScalar, "must be text, a number, a boolean or null");
const folder = v.custom<string>(
  (value) => pathKey(value as Json) !== undefined,
  'must be an absolute path with no ".."',
);
const host = text(/^(?:\*\.)?[a-z0-9_][a-z0-9_.-]{0,252}$/, "a lowercase ASCII host name, which may start with *.");
const aimed = { name: v.string(), actions: v.optional(names) };
const bound = v.optional(number);

export const valueRuleShapes = [
  v.strictObject({ ...aimed, rule: v.literal("equals"), value: scalar }),
  v.strictObject({ ...aimed, rule: v.literal("one_of"), values: v.array(scalar) }),
  v.strictObject({ ...aimed, rule: v.literal("range"), min: bound, max: bound, above: bound, below: bound }),
  v.strictObject({ ...aimed, rule: v.literal("prefix"), prefix: v.string() }),
  v.strictObject({ ...aimed, rule: v.literal("under"), folders: v.array(folder) }),
  v.strictObject({ ...aimed, rule: v.literal("host"), hosts: v.array(host) }),
] as const;

export type ValueRule = v.InferInput<(typeof valueRuleShapes)[number]>;
type Range = Extract<ValueRule, { rule: "range" }>;
type PrefixRule = Extract<ValueRule, { rule: "prefix" | "under" | "host" }>;

const distinct: Scan<ReadonlySet<string> | undefined> = (value) => {
  const prints = readEach(value, (item) => (isScalar(item) ? fingerprint(item) : undefined));
  return prints && new Set(prints);
};

const extremes: Scan<JsonNumber[] | undefined> = (value) => {
  const numbers = readEach(value, (item) => (isNumber(item) ? item : undefined));
  return (
    numbers && [-1, 1].map((side) => numbers.reduce((best, next) => (compare(next, best) * side > 0 ? next : best)))
  );
};

const SORTED: Record<PrefixRule["rule"], Scan<string[] | undefined>> = {
  prefix: (value) => readEach(value, (item) => (typeof item === "string" ? item : undefined))?.sort(),
  under: (value) => readEach(value, pathKey)?.sort(),
  host: (value) => readEach(value, hostKey)?.sort(),
};

export function prefixesOf(rule: PrefixRule): string[] {
  if (rule.rule === "prefix") return [rule.prefix];
  return rule.rule === "host" ? rule.hosts.map(hostPrefix) : rule.folders.map((path) => pathKey(path) as string);
}

export function inRange({ min, max, above, below }: Range, value: JsonNumber): boolean {
  return (
    (min === undefined || compare(value, min) >= 0) &&
    (max === undefined || compare(value, max) <= 0) &&
    (above === undefined || compare(value, above) > 0) &&
    (below === undefined || compare(value, below) < 0)
  );
}

/** The values that a rule lists, if it is of a kind that lists them. */
export function valuesOf(rule: ValueRule): Scalar[] | undefined {
  return rule.rule === "equals" ? [rule.value] : rule.rule === "one_of" ? rule.values : undefined;
}

export function ruleHolds(rule: ValueRule, args: Arguments): boolean {
  switch (rule.rule) {
    case "equals":
    case "one_of": {
      const given = args.scan(rule.name, distinct);
      const allowed = new Set(valuesOf(rule)?.map(fingerprint));
      return given !== undefined && given.size <= allowed.size && [...given].every((print) => allowed.has(print));
    }
    case "range":
      return args.scan(rule.name, extremes)?.every((value) => inRange(rule, value)) ?? false;
    default: {
      const sorted = args.scan(rule.name, SORTED[rule.rule]);
      return sorted !== undefined && allStartWith(sorted, prefixesOf(rule));
    }
  }
}

/** Whether `rule` states a bound, folder, host or prefix beyond those of `above`, a rule of the same kind. */
export function reachesPast(rule: ValueRule, above: ValueRule): boolean {
  if (rule.rule !== above.rule || rule.rule === "equals" || rule.rule === "one_of") return false;
  if (rule.rule !== "range") return !allStartWith(prefixesOf(rule).sort(), prefixesOf(above as PrefixRule));
  const outer = above as Range;
  const closure: Range = {
    rule: "range",
    name: outer.name,
    min: outer.min ?? outer.above,
    max: outer.max ?? outer.below,
  };
  return (
    [rule.min, rule.max].some((end) => end !== undefined && !inRange(outer, end)) ||
    [rule.above, rule.below].some((end) => end !== undefined && !inRange(closure, end))
  );
}

export function describeRule(rule: ValueRule): string {
  switch (rule.rule) {
    case "equals":
      return `${rule.name} = ${show(rule.value)}`;
    case "one_of":
      return `${rule.name} in ${rule.values.map(show).join(", ")}`;
    case "prefix":
      return `${rule.name} starts with ${show(rule.prefix)}`;
    case "under":
      return `${rule.name} under ${rule.folders.join(", ")}`;
    case "host":
      return `${rule.name} on host ${rule.hosts.join(", ")}`;
    case "range": {
      const ends = Object.entries({ ">=": rule.min, ">": rule.above, "<=": rule.max, "<": rule.below });
      const stated = ends.filter(([, end]) => end !== undefined).map(([sign, end]) => `${sign} ${end}`);
      return `${rule.name} ${stated.join(" and ") || "is a number"}`;
    }
  }
}
