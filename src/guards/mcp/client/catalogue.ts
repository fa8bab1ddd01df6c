/**
 * A catalogue: a server's tools with the class of each, and the arguments that are paths. It begins as a guess from
 * what the server says of itself, for a person to correct before a token is minted from it.
 */
import * as v from "valibot";
import { quote, Refusal } from "../../../core/base/refusal.js";
import type { ArgRule } from "../../../core/caveats/arg.js";
import { ACTION_CLASSES, type ActionClass } from "../../../core/caveats/definition.js";
import { names, shaped } from "../../../core/json/shape.js";
import { field, isList, type Json, type JsonObject } from "../../../core/json/value.js";
import { propertiesOf } from "../protocol/tool-list.js";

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

const PATH_WORD =
  /(?:^|_)(?:(?:file|dir|path)(?:name|path)?|folder|director(?:y|ie)|source|src|destination|dest|dst|cwd|workdir|root)s?$/;

const isPathName = (name: string): boolean =>
  PATH_WORD.test(
    name
      .replace(/(?<=[a-z\d])(?=[A-Z])|-/g, "_")
      .toLowerCase()
      .replace(/(?<=file|dir)_name/, ""),
  );

/** A schema, the alternatives that it allows, and the items of any that is a list. */
function forms(schema: Json | undefined): Json[] {
  if (schema === undefined) return [];
  const inner = ["anyOf", "oneOf", "allOf", "items"].flatMap((key) => field(schema, key) ?? []);
  return [schema, ...inner.flatMap(forms)];
}

function isPath(name: string, schema: Json | undefined): boolean {
  const all = forms(schema);
  if (all.some((form) => /path$/.test(String(field(form, "format"))))) return true;
  const types = all.flatMap((form) => field(form, "type") ?? []);
  return isPathName(name) && (types.length === 0 || types.includes("string")) && !isList(field(schema, "enum"));
}

function nestedPaths(schema: Json | undefined, prefix: string): string[] {
  return forms(schema)
    .flatMap((form) => Object.entries(propertiesOf(form)))
    .flatMap(([name, inner]) => [
      ...(isPath(name, inner) ? [prefix + name] : []),
      ...nestedPaths(inner, `${prefix}${name}.`),
    ]);
}

/** With no annotations, the protocol takes a tool to be destructive. */
function classOf({ annotations }: JsonObject): ActionClass {
  if (field(annotations, "readOnlyHint") === true) return "read";
  return field(annotations, "destructiveHint") === false ? "reversible" : "write";
}

function entryOf(tool: JsonObject): Entry {
  const properties = Object.entries(propertiesOf(tool.inputSchema));
  const nested = properties.flatMap(([name, schema]) => nestedPaths(schema, `${name}.`));
  return {
    name: tool.name as string,
    class: classOf(tool),
    arguments: properties.map(([name]) => name),
    paths: properties.filter(([name, schema]) => isPath(name, schema)).map(([name]) => name),
    ...(nested.length > 0 && { nested_paths: nested }),
  };
}

export function catalogueOf(tools: Iterable<JsonObject>): Catalogue {
  return { type: "catalogue/1", tools: Array.from(tools, entryOf) };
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
