/** `range`: the argument is a number between bounds. */
import * as v from "valibot";
import { compare } from "../../json/decimal.js";
import { number } from "../../json/shape.js";
import { isNumber, type JsonNumber } from "../../json/value.js";
import { readEach, type Scan } from "../arguments.js";
import { aimed, defineRule } from "./definition.js";

const bound = v.optional(number);

type Bounds = Partial<Record<"min" | "max" | "above" | "below", JsonNumber>>;

/** The least and the greatest of the numbers. If both are in a range, all of them are. */
const extremes: Scan<JsonNumber[] | undefined> = (value) => {
  const numbers = readEach(value, (item) => (isNumber(item) ? item : undefined));
  return (
    numbers && [-1, 1].map((side) => numbers.reduce((best, next) => (compare(next, best) * side > 0 ? next : best)))
  );
};

function inRange({ min, max, above, below }: Bounds, value: JsonNumber): boolean {
  return (
    (min === undefined || compare(value, min) >= 0) &&
    (max === undefined || compare(value, max) <= 0) &&
    (above === undefined || compare(value, above) > 0) &&
    (below === undefined || compare(value, below) < 0)
  );
}

export const rangeRule = defineRule(
  v.strictObject({ ...aimed, rule: v.literal("range"), min: bound, max: bound, above: bound, below: bound }),
  {
    allows: (rule, args) => args.scan(rule.name, extremes)?.every((value) => inRange(rule, value)) ?? false,
    denies: (rule) => (item) => !isNumber(item) || inRange(rule, item),
    cause: (_, value) => (typeof value === "string" ? "which is text and not a number" : undefined),
    widens(rule, { alike: outer }) {
      if (!outer) return false;
      // A bound that excludes its own value may lie on the parent's edge.
      const withEdges = { min: outer.min ?? outer.above, max: outer.max ?? outer.below };
      return (
        [rule.min, rule.max].some((end) => end !== undefined && !inRange(outer, end)) ||
        [rule.above, rule.below].some((end) => end !== undefined && !inRange(withEdges, end))
      );
    },
    describe(rule) {
      const ends = Object.entries({ ">=": rule.min, ">": rule.above, "<=": rule.max, "<": rule.below });
      const stated = ends.filter(([, end]) => end !== undefined).map(([sign, end]) => `${sign} ${end}`);
      return `${rule.name} ${stated.join(" and ") || "is a number"}`;
    },
  },
);
