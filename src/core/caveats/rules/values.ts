/** `equals`, `one_of` and `none_of`: the argument has one of the values that the rule lists, or none of them. */
import * as v from "valibot";
import { normalSpelling } from "../../json/decimal.js";
import { isNumber, isScalar, type Scalar } from "../../json/value.js";
import { fingerprint, show } from "../../json/write.js";
import { readEach, type Scan } from "../arguments.js";
import { aimed, defineRule, type RuleBehaviour } from "./definition.js";
import { foldLoosely } from "./fold.js";

const scalar = v.custom<Scalar>(isScalar, "must be text, a number, a boolean or null");

const distinct: Scan<ReadonlySet<string> | undefined> = (value) => {
  const prints = readEach(value, (item) => (isScalar(item) ? fingerprint(item) : undefined));
  return prints && new Set(prints);
};

const asText = (value: Scalar): string => foldLoosely(isNumber(value) ? normalSpelling(value) : String(value));

function listing<R extends { name: string }>(
  valuesOf: (rule: R) => Scalar[],
  describe: (rule: R) => string,
): RuleBehaviour<R> {
  return {
    allows(rule, args) {
      const given = args.scan(rule.name, distinct);
      const allowed = new Set(valuesOf(rule).map(fingerprint));
      return given !== undefined && given.size <= allowed.size && [...given].every((print) => allowed.has(print));
    },
    denies(rule) {
      const denied = new Set(valuesOf(rule).map(asText));
      return (item) => !isScalar(item) || denied.has(asText(item));
    },
    widens: (rule, parent) => !parent.admits(valuesOf(rule)),
    describe,
  };
}

export const equalsRule = defineRule(
  v.strictObject({ ...aimed, rule: v.literal("equals"), value: scalar }),
  listing(
    ({ value }) => [value],
    ({ name, value }) => `${name} = ${show(value)}`,
  ),
);

export const oneOfRule = defineRule(
  v.strictObject({ ...aimed, rule: v.literal("one_of"), values: v.array(scalar) }),
  listing(
    ({ values }) => values,
    ({ name, values }) => `${name} in ${values.map(show).join(", ")}`,
  ),
);

export const noneOfRule = defineRule(
  v.strictObject({ ...aimed, rule: v.literal("none_of"), values: v.array(scalar) }),
  {
    allows({ name, values }, args) {
      const given = args.scan(name, distinct);
      // A tool takes null to mean its default, which may be one of the values.
      return given !== undefined && ![null, ...values].some((value) => given.has(fingerprint(value)));
    },
    denies({ values }) {
      const spared = new Set(values.map(fingerprint));
      return (item) => !isScalar(item) || !spared.has(fingerprint(item));
    },
    // It only takes values away.
    widens: () => false,
    describe: ({ name, values }) => `${name} ${values.length === 1 ? "!=" : "not in"} ${values.map(show).join(", ")}`,
  },
);
