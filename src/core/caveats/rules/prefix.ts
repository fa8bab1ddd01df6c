/** `prefix`: the argument is text that starts with given text. Rules on paths and hosts work the same way. */
import * as v from "valibot";
import type { Json } from "../../json/value.js";
import { show } from "../../json/write.js";
import { readEach, type Scan } from "../arguments.js";
import { allStartWith, climbed, climbs } from "../paths-and-hosts.js";
import { aimed, defineRule, type RuleBehaviour } from "./definition.js";
import { foldLoosely } from "./fold.js";

export interface PrefixKind<R> {
  /** Puts a value in the form in which it is compared. Undefined if the rule cannot read the value. */
  keyOf(value: Json, rules: number): string | undefined;
  prefixesOf(rule: R, rules?: number): string[];
  describe(rule: R): string;
}

/** The behaviour of a rule that a value meets when its key starts with one of the rule's prefixes. */
export function startingWith<R extends { name: string }>({
  keyOf,
  prefixesOf,
  describe,
}: PrefixKind<R>): RuleBehaviour<R> {
  const sortedKeys: Scan<string[] | undefined> = (value, rules) =>
    readEach(value, (item) => keyOf(item, rules))?.sort();
  return {
    allows(rule, args) {
      const sorted = args.scan(rule.name, sortedKeys);
      return sorted !== undefined && allStartWith(sorted, prefixesOf(rule, args.rules));
    },
    denies(rule, rules) {
      const prefixes = prefixesOf(rule, rules).map(foldLoosely);
      return (item) => {
        const key = keyOf(item, rules);
        return key === undefined || prefixes.some((prefix) => foldLoosely(key).startsWith(prefix));
      };
    },
    widens: (rule, { alike }) => alike !== undefined && !allStartWith(prefixesOf(rule).sort(), prefixesOf(alike)),
    describe,
  };
}

const asText = startingWith<{ name: string; prefix: string }>({
  keyOf: (value) => (typeof value === "string" ? value : undefined),
  prefixesOf: ({ prefix }) => [prefix],
  describe: ({ name, prefix }) => `${name} starts with ${show(prefix)}`,
});

/** A prefix with a slash names a place, which a `..` would lead out of. */
const isPlace = ({ prefix }: { prefix: string }): boolean => prefix.includes("/") && !climbs(prefix);

const anyClimbs: Scan<boolean> = (value, rules) =>
  rules >= 3 && [value].flat().some((item) => typeof item === "string" && climbs(item));

export const prefixRule = defineRule(v.strictObject({ ...aimed, rule: v.literal("prefix"), prefix: v.string() }), {
  ...asText,
  allows: (rule, args) => asText.allows(rule, args) && !(isPlace(rule) && args.scan(rule.name, anyClimbs)),
  denies(rule, rules) {
    const test = asText.denies(rule, rules);
    return (item) => test(item) || (rules >= 3 && typeof item === "string" && climbs(item) && test(climbed(item)));
  },
  widens: (rule, parent) => asText.widens(rule, parent) || (!!parent.alike && isPlace(parent.alike) && !isPlace(rule)),
  cause: (rule, _value, args) =>
    isPlace(rule) && args.scan(rule.name, anyClimbs) ? "since its .. could lead out of the prefix" : undefined,
});
