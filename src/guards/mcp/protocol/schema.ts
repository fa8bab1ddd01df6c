/** Reads a tool's JSON Schema through its combinators and local references. Nothing is ever fetched. */
import { unescape as percentDecoded } from "node:querystring";
import { field, isList, isObject, type Json, type JsonObject } from "../../../core/json/value.js";

/** The keywords whose schemas hold for every value, and those whose schemas may hold for some. */
export const ALWAYS_APPLIED = ["allOf"];
export const EVER_APPLIED = [...ALWAYS_APPLIED, "anyOf", "oneOf", "then", "else"];

/** The schemas of the fields that this schema itself lists, by name. */
export function propertiesOf(schema: Json | undefined): JsonObject {
  const properties = field(schema, "properties");
  return isObject(properties) ? properties : {};
}

/** Follows a JSON Pointer, or finds an anchor among the definitions. */
function referent(reference: Json | undefined, root: Json | undefined): Json | undefined {
  if (typeof reference !== "string" || !reference.startsWith("#")) return undefined;
  const [anchor, ...steps] = percentDecoded(reference.slice(1)).split("/");
  if (anchor) {
    const definitions = ["$defs", "definitions"].map((key) => field(root, key)).filter(isObject);
    return definitions.flatMap(Object.values).find((one) => field(one, "$anchor") === anchor);
  }
  return steps
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce((at, step) => (isList(at) ? at[Number(step)] : field(at, step)), root);
}

/** A schema, and all that it leads to by `$ref` or these keywords. Each comes once, so a circle ends. */
export function formsOf(schema: Json | undefined, root: Json | undefined, keywords = EVER_APPLIED): JsonObject[] {
  const forms = new Set([schema].filter(isObject));
  for (const form of forms) {
    const inner = [referent(field(form, "$ref"), root), ...keywords.flatMap((key) => field(form, key))];
    for (const one of inner) if (isObject(one)) forms.add(one);
  }
  return [...forms];
}

/** Every schema that these forms give for each field, by the field's name. */
export function fieldsOf(forms: readonly JsonObject[]): Map<string, Json[]> {
  const fields = new Map<string, Json[]>();
  for (const [name, schema = null] of forms.flatMap((form) => Object.entries(propertiesOf(form)))) {
    if (!fields.get(name)?.push(schema)) fields.set(name, [schema]);
  }
  return fields;
}

export function argumentsOf(tool: Json | undefined, keywords = EVER_APPLIED): Map<string, Json[]> {
  const schema = field(tool, "inputSchema");
  return fieldsOf(formsOf(schema, schema, keywords));
}
