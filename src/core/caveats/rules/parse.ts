/** Argument rules as people write them: `env=staging`, `amount<=100`, `deploy: region in eu,us`. */

import { attempt, quote, Refusal, within } from "../../base/refusal.js";
import { usage } from "../../base/usage.js";
import { parseJson } from "../../json/parse.js";
import { isNumber, type JsonNumber, type Scalar } from "../../json/value.js";
import { type ArgRule, checkWritten } from "../arg.js";
import { readCaveat } from "../index.js";
import { readHost } from "./host.js";
import type { ValueRule } from "./index.js";

const AIM = /^([^\s=<>,]+(?:, ?[^\s=<>,]+)*):\s+(.+)$/su;
const RULE = /^([^\s=<>!~:]+)(?:\s*(<=|>=|==?|<|>)\s*|\s+(in|under|host|prefix)\s+)(.+)$/su;
const ITEM = /\s*("(?:[^"\\]|\\.)*"|[^,"\s][^,]*?)\s*(?:,(?!\s*$)|$)/gy;
const BOUNDS: Readonly<Record<string, string>> = { "<=": "max", ">=": "min", "<": "below", ">": "above" };

const FORMS =
  "write NAME=VALUE, NAME<=NUMBER (or <, >, >=), NAME in A,B, NAME under /FOLDER, NAME host HOST or NAME prefix TEXT";

/** Text that would be signed letter for letter, though its writer most likely meant more by it. */
const AMBIGUOUS: readonly [RegExp, string][] = [
  [/^['[(]/, "lists need no brackets, and text needs no single quotes"],
  [/\s(?:and|or|&&|\|\|)\s/i, "write each rule by itself; all must hold"],
  [/\*$/, "* is no wildcard here: use NAME prefix TEXT or NAME under /FOLDER, without it"],
];

function unquoted(item: string): string {
  if (item.startsWith('"')) return within(quote(item), () => parseJson(item) as string);
  const [, advice] = AMBIGUOUS.find(([pattern]) => pattern.test(item)) ?? [];
  if (!advice) return item;
  const hint = `${advice}; to mean this very text, put it in double quotes`;
  throw new Refusal("usage", `${quote(item)} is ambiguous`, { hint });
}

export function readNumber(given: string): JsonNumber | undefined {
  const value = attempt(() => parseJson(given));
  return isNumber(value) ? value : undefined;
}

function boundOf(operand: string): JsonNumber {
  const bound = readNumber(operand);
  if (bound === undefined) throw usage(`expected a number such as 100 or 0.25, not ${quote(operand)}`);
  return bound;
}

/** A word is a number, a boolean or null only if JSON would print it just so: `007` and `1.10` stay text. */
export function scalarOf(word: string): Scalar {
  if (word === "true" || word === "false" || word === "null") return JSON.parse(word);
  const number = readNumber(word);
  return typeof number === "number" && String(number) === word ? number : word;
}

const literal = (item: string): Scalar => (item.startsWith('"') ? unquoted(item) : scalarOf(unquoted(item)));

function items(list: string): string[] {
  const found = [...list.matchAll(ITEM)];
  if (found.map(([whole]) => whole).join("") !== list)
    throw new Refusal("usage", `cannot read the list ${quote(list)}`);
  return found.map(([, item]) => item as string);
}

/** An ASCII host keeps its spelling, because a frozen kernel's hash depends on it. The verifier reads it as a URL's. */
function hostIn(written: string): string {
  return /^[\w.*-]+$/.test(written) ? written.toLowerCase() : (readHost(written) ?? written);
}

function ruleOf(name: string, operator: string, operand: string): ValueRule {
  if (operator.startsWith("=")) return { rule: "equals", name, value: literal(operand) };
  if (operator === "in") return { rule: "one_of", name, values: items(operand).map(literal) };
  if (operator === "prefix") return { rule: "prefix", name, prefix: unquoted(operand) };
  if (operator === "under") return { rule: "under", name, folders: items(operand).map(unquoted) };
  if (operator === "host") return { rule: "host", name, hosts: items(operand).map((host) => hostIn(unquoted(host))) };
  return { rule: "range", name, [BOUNDS[operator] as string]: boundOf(operand) };
}

function aimed(given: string, read: (rest: string) => ArgRule): ArgRule {
  const [, actions, rest = given.trim()] = AIM.exec(given.trim()) ?? [];
  const rule = { ...read(rest), ...(actions && { actions: actions.split(/, ?/) }) };
  const caveat = attempt(() => readCaveat({ type: "arg", value: rule }));
  if (caveat instanceof Refusal)
    throw usage(`${quote(given)}: ${caveat.message.replace(/^.*?: (\w+)s\.\d+/, "each $1")}`);
  checkWritten(caveat.value as ArgRule);
  return caveat.value as ArgRule;
}

/** Reads one rule, such as `amount<=100`. It throws a refusal for text that it cannot read or that is ambiguous. */
export function parseRule(text: string): ArgRule {
  return aimed(text, (rest) => {
    const [, name, sign, word, operand] = RULE.exec(rest) ?? [];
    if (!name || !operand || (sign && /^[=<>]/.test(operand))) {
      throw usage(`cannot read the rule ${quote(text)}`, `${FORMS}; to aim it at an action, start with "ACTION: "`);
    }
    return ruleOf(name, (sign ?? word) as string, operand);
  });
}

/** Reads a closed list of argument names, such as `deploy: env,resource`. */
export function parseOnlyArgs(text: string): ArgRule {
  return aimed(text, (rest) => ({ rule: "only", names: items(rest).map(unquoted) }));
}
