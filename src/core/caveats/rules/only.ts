/** `only`: the call has no arguments but the listed ones. It is about no one argument, so a kernel cannot use it. */
import * as v from "valibot";
import { quote } from "../../base/refusal.js";
import { names } from "../../json/shape.js";
import { isObject } from "../../json/value.js";
import type { Arguments, Scan } from "../arguments.js";
import { hasExtra } from "../definition.js";
import { listed } from "../scope.js";

export const onlyShape = v.strictObject({ rule: v.literal("only"), names, actions: v.optional(names) });

export type OnlyRule = v.InferInput<typeof onlyShape>;

const argumentNames: Scan<string[] | undefined> = (args) => (isObject(args) ? Object.keys(args) : undefined);

/** Why the rule refuses these arguments, or undefined if it allows them. */
export function onlyObjection(rule: OnlyRule, args: Arguments): string | undefined {
  const given = args.scanAll(argumentNames);
  if (!given) return "the arguments are not an object";
  const allowed = new Set(rule.names);
  const extra = given.find((name) => !allowed.has(name));
  return extra === undefined ? undefined : `argument ${quote(extra)} is not allowed`;
}

export const onlyWidens = (rule: OnlyRule, above: OnlyRule): boolean => hasExtra(rule.names, above.names);

export const describeOnly = (rule: OnlyRule): string => `no arguments but ${listed(rule.names)}`;
