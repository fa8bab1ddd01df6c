/** Whether a call meets a rule, where a name may have several readings and the argument may be optional. */

import { quote } from "../../base/refusal.js";
import { isList, isObject, type Json, type Scalar } from "../../json/value.js";
import { show } from "../../json/write.js";
import { Arguments, type Scan } from "../arguments.js";
import { unicodeFormNote } from "../unicode-form.js";
import { type Condition, causeOf, ruleAdmits, ruleHolds } from "./index.js";
import { readingsOf } from "./readings.js";
import { realPathFault } from "./real-paths.js";

/** A long list or an object is not written out, because many caveats may fail on one huge argument. */
export function shown(value: Json): string {
  if (isObject(value)) return "an object";
  return isList(value) && (value.length > 8 || value.some((item) => typeof item === "object")) ? "a list" : show(value);
}

/** Some servers parse text that looks like JSON where they expect an object. */
const mayHoldFields = (value: Scalar): boolean => typeof value === "string" && /^\s*[[{]/.test(value);

const newCache: Scan<Map<string, Arguments | undefined>> = () => new Map();

/** All the readings as one argument, so that each is scanned once however many rules ask. Undefined if there are none. */
function joined({ name, optional }: Condition, args: Arguments): Arguments | undefined {
  const cache = args.scanAll(newCache);
  const key = `${optional} ${name}`;
  if (!cache.has(key)) {
    const values = readingsOf(args, name).values.filter((value) => !optional || value !== null);
    const all =
      values.length === 1
        ? values[0]
        : values.flatMap((value) => (isList(value) && value.length > 0 ? value : [value]));
    cache.set(key, values.length > 0 ? new Arguments({ [name]: all }, args.rules, args.beliefs) : undefined);
  }
  return cache.get(key);
}

/** Says why the call does not meet the rule. The words are made only if they are asked for. */
export function conditionFault(rule: Condition, args: Arguments): (() => string) | undefined {
  const argument = `argument ${quote(rule.name)}`;
  if (!isObject(args.all)) return () => "the arguments are not an object";
  const { found, lacking, dead } = readingsOf(args, rule.name);
  if (!rule.optional && (!found || lacking))
    return () => `${argument} is missing${found ? " from an element of a list" : ""}`;
  if (dead.some(mayHoldFields)) return () => `${argument} may be inside text, where it cannot be read`;
  const given = joined(rule, args);
  if (given && !ruleHolds(rule, given)) return () => valueFault(rule, given);
  const fault = realPathFault(rule, args);
  return fault === undefined ? undefined : () => fault;
}

/** For a rule that an argument which is present does not meet. */
export function valueFault(rule: Condition, args: Arguments): string {
  const cause = causeOf(rule, args);
  const note = cause ? `, ${cause}` : unicodeFormNote(args.get(rule.name), (text) => ruleAdmits(rule, text));
  return `argument ${quote(rule.name)} may not be ${args.scan(rule.name, shown)}${note}`;
}
