/** `vouched`: the argument is, letter for letter, the claim of a belief from one source that came with the call. */
import * as v from "valibot";
import { compare } from "../../json/decimal.js";
import { fraction } from "../../json/shape.js";
import { isList, type Json } from "../../json/value.js";
import { type Arguments, readEach } from "../arguments.js";
import { aimed, defineRule } from "./definition.js";

const shape = v.strictObject({ ...aimed, rule: v.literal("vouched"), source: v.string(), least: v.optional(fraction) });

/** Why nothing vouches for this value. It follows the value in a message. */
function doubt(
  { source, least = 0 }: v.InferInput<typeof shape>,
  value: Json,
  { beliefs }: Arguments,
): string | undefined {
  if (typeof value !== "string") return "since a belief's claim is text, and this is not";
  if (beliefs === "any") return undefined;
  const faults = beliefs
    .filter((belief) => belief.source === source && belief.claim === value)
    .map(
      ({ confidence, fault }) =>
        fault ??
        (compare(confidence, least) < 0 && `its belief has a confidence of ${confidence}, and ${least} is needed`),
    );
  return faults.includes(false) ? undefined : `since ${faults[0] ?? `no attached belief from ${source} claims it`}`;
}

export const vouchedRule = defineRule(shape, {
  allows: (rule, args) =>
    readEach(args.get(rule.name) ?? null, (item) => (doubt(rule, item, args) ? undefined : item)) !== undefined,
  // An agent could leave the belief out, so a deny rule can never know that a value is not vouched for.
  denies: () => () => true,
  widens: ({ source, least = 0 }, { alike }) => alike?.source === source && compare(least, alike.least ?? 0) < 0,
  describe: ({ name, source, least }) => `${name} vouched by ${source}${least === undefined ? "" : ` >= ${least}`}`,
  cause: (rule, value, args) => (isList(value) ? value : [value]).map((item) => doubt(rule, item, args)).find(Boolean),
});
