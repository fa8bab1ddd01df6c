/**
 * A catalogue: a server's tools with the class of each, and the arguments that are paths. It begins as a guess from
 * what the server says of itself, for a person to correct before a token is minted from it.
 */
import * as v from "valibot";
import { quote, Refusal } from "../../../core/base/refusal.js";
import type { ArgRule } from "../../../core/caveats/arg.js";
import { ACTION_CLASSES, type ActionClass } from "../../../core/caveats/definition.js";
import { names, shaped } from "../../../core/json/shape.js";
import { field, type Json, type JsonObject } from "../../../core/json/value.js";
import { argumentsOf } from "../protocol/schema.js";
import { isPath, nestedPaths } from "./path-arguments.js";

const entryShape = v.strictObject({
  name: v.string(),
  class: v.picklist(ACTION_CLASSES),
  arguments: names,
  /** The arguments that `--under` bounds. */
  paths: names,
  /** Paths inside other arguments, which no rule can reach. */
  nested_paths: v.optional(names),
});
const catalogueShape = v.strictObject({ type: v.literal("catalogue/1"), tools: v.array(entryShape) });

export type Entry = v.InferInput<typeof entryShape>;
export type Catalogue = v.InferInput<typeof catalogueShape>;

/** With no annotations, the protocol takes a tool to be destructive. */
function classOf({ annotations }: JsonObject): ActionClass {
  if (field(annotations, "readOnlyHint") === true) return "read";
  return field(annotations, "destructiveHint") === false ? "reversible" : "write";
}

function entryOf(tool: JsonObject): Entry {
  const properties = [...argumentsOf(tool)].filter(([name]) => name.isWellFormed());
  const nested = properties.flatMap(([name, schemas]) => nestedPaths(name, schemas, tool.inputSchema));
  return {
    name: tool.name as string,
    class: classOf(tool),
    arguments: properties.map(([name]) => name),
    paths: properties.filter(([name, schemas]) => isPath(name, schemas, tool.inputSchema)).map(([name]) => name),
    ...(nested.length > 0 && { nested_paths: nested }),
  };
}

/** A name with a lone surrogate is left out, since no call can hold it. */
export function catalogueOf(tools: Iterable<JsonObject>): Catalogue {
  return { type: "catalogue/1", tools: Array.from(tools, entryOf).filter(({ name }) => name.isWellFormed()) };
}

export function readCatalogue(value: Json): Catalogue {
  const catalogue = shaped(catalogueShape, value, "catalogue");
  const seen = new Set<string>();
  for (const { name, paths, arguments: taken } of catalogue.tools) {
    if (seen.has(name)) throw new Refusal("malformed", `tool ${quote(name)} is listed twice`);
    seen.add(name);
    const stray = paths.find((path) => !taken.includes(path));
    if (stray !== undefined) throw new Refusal("malformed", `${quote(stray)} is not an argument of ${quote(name)}`);
  }
  return catalogue;
}

/** Whether rules on its path arguments keep a tool in a folder. */
export const isBoundable = ({ paths, nested_paths = [] }: Entry): boolean =>
  paths.length > 0 && nested_paths.length === 0;

/** One rule for each path argument, aimed at the tools that take it. */
export function pathRules(tools: readonly Entry[], folders: readonly string[]): ArgRule[] {
  return [...new Set(tools.flatMap(({ paths }) => paths))].map((name) => ({
    rule: "under",
    name,
    folders: [...folders],
    actions: tools.filter(({ paths }) => paths.includes(name)).map((tool) => tool.name),
  }));
}
