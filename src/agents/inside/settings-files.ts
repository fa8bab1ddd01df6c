/** Reads the files in which agents keep their settings. A missing file is empty. No message repeats a file's text. */

import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import type { ParseError } from "jsonc-parser";
import { Refusal, within } from "../../core/base/refusal.js";
import { field, isObject, type JsonObject } from "../../core/json/value.js";
import { decode, exists, nameOf, readBytes } from "../../system/files.js";

/** Claude Code's file of state grows with each project. */
const MOST_BYTES = 64 * 1024 * 1024;

export const jsonc = (): typeof import("jsonc-parser") => createRequire(import.meta.url)("jsonc-parser");
export const toml = (): typeof import("smol-toml") => createRequire(import.meta.url)("smol-toml");

/** An agent's real folder: where a variable has moved it, or else under its usual name in the home. */
export const realFolder = (usual: string, moved: string | undefined): string =>
  moved ? resolve(moved) : join(homedir(), usual);

export const inFolder = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));

/** A folder that is missing or cannot be read has none. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function textOf(path: string): string {
  if (!exists(path)) return "";
  const bytes = readBytes(path, MOST_BYTES);
  return within(nameOf(path), () => decode(bytes, MOST_BYTES), "unreadable");
}

const invalid = (path: string, format: string, line: number): Refusal =>
  new Refusal("unreadable", `${nameOf(path)}: not valid ${format} (line ${line})`);

/** Comments and trailing commas are passed over. */
export function readJson(path: string): JsonObject {
  const text = textOf(path);
  if (!text) return {};
  const errors: ParseError[] = [];
  const value: unknown = jsonc().parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) throw invalid(path, "JSON", text.slice(0, errors[0].offset).split("\n").length);
  if (!isObject(value)) throw new Refusal("unreadable", `${nameOf(path)}: not a JSON object`);
  return value;
}

export function readToml(path: string): JsonObject {
  const text = textOf(path);
  if (!text) return {};
  try {
    return toml().parse(text, { integersAsBigInt: "asNeeded" }) as JsonObject;
  } catch (error) {
    throw invalid(path, "TOML", (error as { line: number }).line);
  }
}

export const readVariables = (path: string): JsonObject => parseEnv(textOf(path)) as JsonObject;

export const jsonText = (value: JsonObject): string => `${JSON.stringify(value, null, 2)}\n`;

/** The object at this path of names, or an empty one. */
export function objectAt(value: unknown, ...names: string[]): JsonObject {
  const found = names.reduce(field, value);
  return isObject(found) ? found : {};
}

/** The text at this path of names, unless it is empty. */
export function textAt(value: unknown, ...names: string[]): string | undefined {
  const found = names.reduce(field, value);
  return typeof found === "string" && found ? found : undefined;
}

export const only = (object: JsonObject, names: RegExp): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([name]) => names.test(name)));

export const without = (object: JsonObject, names: RegExp): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.test(name)));

/** The variables whose names match, as text. */
export const variablesNamed = (variables: JsonObject, names: RegExp): Record<string, string> =>
  Object.fromEntries(Object.entries(only(variables, names)).map(([name, value]) => [name, String(value)]));
