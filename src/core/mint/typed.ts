/** Parts of a grant, as people type them on a command line or in a grant file. */

import { quote } from "../base/refusal.js";
import { usage } from "../base/usage.js";
import type { DecayTable } from "../caveats/decay.js";
import { ACTION_CLASSES, type ActionClass } from "../caveats/definition.js";
import type { Caveat } from "../caveats/index.js";
import { parseJson } from "../json/parse.js";

export function splitPair(given: string): [string, string] {
  const at = given.indexOf("=");
  if (at < 1) throw usage(`expected NAME=VALUE, not ${quote(given)}`);
  return [given.slice(0, at), given.slice(at + 1)];
}

export function parseClass(word: string): ActionClass {
  const found = ACTION_CLASSES.find((name) => name === word.trim());
  if (!found) throw usage(`expected one of ${ACTION_CLASSES.join(", ")}, not ${quote(word)}`);
  return found;
}

/** Reads a table such as `read+reversible,read,none`, with one entry for each hop. */
export function parseDecay(given: string): DecayTable {
  return given.split(",").map((hop) => (hop.trim() === "none" ? [] : hop.split("+").map(parseClass)));
}

/** Reads `NAME=VALUE`. The value is text for `context`, and JSON for `custom`. */
export function parsePinned(type: "context" | "custom", given: string): Caveat {
  const [key, value] = splitPair(given);
  return type === "context" ? { type, value: { key, value } } : { type, value: { key, value: parseJson(value) } };
}
