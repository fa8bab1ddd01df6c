/** Guesses which of a tool's arguments are paths, from their names, formats and types. */

import { isList, type Json, type JsonObject } from "../../../core/json/value.js";
import { ALWAYS_APPLIED, EVER_APPLIED, fieldsOf, formsOf } from "../protocol/schema.js";

const PATH_WORD =
  /(?:^|_)(?:(?:file|dir|path)(?:name|path)?|folder|director(?:y|ie)|source|src|destination|dest|dst|cwd|workdir|root)s?$/;

const WITH_ITEMS = [...EVER_APPLIED, "items", "prefixItems"];
/** References can make a short schema describe more fields than could ever be listed. */
const MOST_FIELDS = 10_000;
const DEEPEST = 64;

const isPathName = (name: string): boolean =>
  PATH_WORD.test(
    name
      .replace(/(?<=[a-z\d])(?=[A-Z])|-/g, "_")
      .toLowerCase()
      .replace(/(?<=file|dir)_name/, ""),
  );

/** Whether any of the schemas that are given for this name may describe a path. */
export function isPath(name: string, schemas: readonly Json[], root: Json | undefined): boolean {
  return schemas.some((schema) => {
    const forms = formsOf(schema, root, WITH_ITEMS);
    if (forms.some(({ format }) => typeof format === "string" && format.endsWith("path"))) return true;
    const types = forms.flatMap(({ type }) => type ?? []);
    const isChoice = formsOf(schema, root, ALWAYS_APPLIED).some((form) => isList(form.enum));
    return isPathName(name) && (types.length === 0 || types.includes("string")) && !isChoice;
  });
}

/** The paths inside an argument. One that is too large to search gives `NAME.*`, since it may hold a path. */
export function nestedPaths(argument: string, given: readonly Json[], root: Json | undefined): string[] {
  const found: string[] = [];
  let searched = 0;
  const search = (prefix: string, schemas: readonly Json[], above: readonly JsonObject[], depth: number): boolean => {
    const forms = schemas.flatMap((one) => formsOf(one, root, WITH_ITEMS)).filter((form) => !above.includes(form));
    return [...fieldsOf([...new Set(forms)])].every(([name, inner]) => {
      if (++searched > MOST_FIELDS || depth > DEEPEST) return false;
      if (isPath(name, inner, root)) found.push(`${prefix}.${name}`.toWellFormed());
      return search(`${prefix}.${name}`, inner, [...above, ...forms], depth + 1);
    });
  };
  return search(argument, given, [], 1) ? found : [`${argument}.*`];
}
