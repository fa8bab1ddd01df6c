/** The flags that describe a call. */

import {
  attempt,
  isObject,
  type Json,
  parseJson,
  quote,
  Refusal,
  scalarOf,
  splitPair,
  usage,
  within,
} from "../../core/index.js";
import { nameOf, readText } from "../../system/index.js";
import { type Given, many, one, type Value } from "../framework/flag.js";
import { AMOUNT, text } from "./values.js";

const ARGUMENT: Value<{ name: string; value: Json }> = {
  name: "name=value",
  parse(given) {
    const [name, value] = splitPair(given);
    if (name.endsWith(":")) return { name: name.slice(0, -1), value: parseJson(value) };
    if (name === "resource") return { name, value };
    return { name, value: name === "cost" ? AMOUNT.parse(value) : scalarOf(value) };
  },
};

export const ARGUMENT_FLAGS = {
  args: one(text("json"), "the call's arguments as JSON, or @FILE to read them from a file"),
  arg: many(ARGUMENT, "one argument; 5 and true are a number and a boolean, and name:=JSON gives any value"),
};

async function readJsonArguments(given: string): Promise<Json> {
  const path = given.startsWith("@") ? given.slice(1) : given === "-" ? given : undefined;
  if (path !== undefined) {
    const json = await readText(path);
    return within(nameOf(path), () => parseJson(json), "usage");
  }
  const args = attempt(() => parseJson(given));
  if (!(args instanceof Refusal)) return args;
  throw usage(`--args: ${args.message}`, "--arg NAME=VALUE needs no quoting, and --args @FILE reads a file");
}

/** Undefined if neither flag was given. */
export async function readArguments({ args, arg }: Given<typeof ARGUMENT_FLAGS>): Promise<Json | undefined> {
  const base = args === undefined ? undefined : await readJsonArguments(args);
  if (!arg) return base;
  if (base !== undefined && !isObject(base)) throw usage("--arg can only add to --args that are a JSON object");
  const entries = [...Object.entries(base ?? {}), ...arg.map(({ name, value }) => [name, value] as const)];
  const names = entries.map(([name]) => name);
  const twice = arg.find(({ name }) => names.indexOf(name) !== names.lastIndexOf(name));
  if (twice) throw usage(`argument ${quote(twice.name)} is given twice`, `for a list, write name:='["a","b"]'`);
  return Object.fromEntries(entries);
}
