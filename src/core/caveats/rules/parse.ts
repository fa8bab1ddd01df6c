/** Argument rules as people write them: `env=staging`, `amount<=100`, `deploy: region in eu,us`. */

import * as v from "valibot";
import { memoize } from "../../base/memoize.js";
import { attempt, quote, Refusal, within } from "../../base/refusal.js";
import { usage } from "../../base/usage.js";
import { parseJson } from "../../json/parse.js";
import { shaped } from "../../json/shape.js";
import { isNumber, type JsonNumber, type Scalar } from "../../json/value.js";
import { readHost } from "./host.js";
import { type Condition, conditionShape, flawOf } from "./index.js";
import type { OnlyRule } from "./only.js";

const AIM = /^([^\s=<>,]+(?:, ?[^\s=<>,]+)*):\s+(.+)$/su;
const RULE =
  /^([^\s=<>!~:]+)(?:\s*(<=|>=|!=|==?|<|>)\s*|\s+(in|not\s+in|under|host|prefix|matches|matching|runs|vouched\s+by)\s+)(.+)$/su;
const ITEM = /\s*("(?:[^"\\]|\\.)*"\s*|[^,"\s][^,]*)(?:,(?!\s*$)|$)/gy;
/** A pattern may have quotes anywhere, and commas inside them. */
const PATTERN =
  /\s*((?:[^,'"\\\s]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")(?:[^,'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*)(?:,(?!\s*$)|$)/gsy;
const NAME_SEGMENTS = 32;
const BOUNDS: Readonly<Record<string, string>> = { "<=": "max", ">=": "min", "<": "below", ">": "above" };

const FORMS =
  "write NAME=VALUE, NAME<=NUMBER (or <, >, >=), NAME in A,B, NAME under /FOLDER, NAME host HOST, NAME prefix TEXT, NAME!=VALUE, NAME not in A,B, NAME matches GLOB (or GLOB except GLOB), NAME runs COMMAND,COMMAND, NAME vouched by KEY (or KEY >= 0.8), or optional before any of these";

/** Text that would be signed letter for letter, though its writer most likely meant more by it. */
const AMBIGUOUS: readonly [RegExp, string][] = [
  [/^['[(]/, "lists need no brackets, and text needs no single quotes"],
  [/\s(?:and|or|&&|\|\|)\s/i, "write each rule by itself; all must hold"],
  [/\*$/, "* is no wildcard here: use NAME prefix TEXT or NAME under /FOLDER, without it"],
];

const AMBIGUOUS_GLOB: readonly [RegExp, string][] = [
  ...AMBIGUOUS.slice(0, 2),
  [
    /[?[\]{}\\]|^[!~]/,
    "the only wildcards are * and **; put commas between several globs, and write the home folder out",
  ],
  [/.\/$/, "for all that is in a folder, end the glob with /**"],
];

/** A pattern that would name a command which nobody runs, so that a `deny` entry would stop nothing. */
const AMBIGUOUS_PATTERN = /^\[\S|^'[^'/]* [^']*'$|^(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*?(?:\n|\s(?:and|or)\s)/s;

function unquoted(item: string, traps = AMBIGUOUS): string {
  if (item.startsWith('"')) return within(quote(item), () => parseJson(item) as string);
  const [, advice] = traps.find(([pattern]) => pattern.test(item)) ?? [];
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

function items(list: string, item = ITEM): string[] {
  const found = [...list.matchAll(item)];
  if (found.map(([whole]) => whole).join("") !== list)
    throw new Refusal("usage", `cannot read the list ${quote(list)}`);
  return found.map(([, text = ""]) => text.trimEnd());
}

/** An ASCII host keeps its spelling, because a frozen kernel's hash depends on it. The verifier reads it as a URL's. */
function hostIn(item: string): string {
  const written = /^\[[^\]]*:[^\]]*\]/.test(item) ? item : unquoted(item);
  return /^[\w.*-]+$/.test(written) ? written.toLowerCase() : (readHost(written) ?? written);
}

/** `a!=b,c` would be read as the one text "b,c", and so let both through. */
function soleValue(operand: string): Scalar {
  if (operand.startsWith('"') || !operand.includes(",")) return literal(operand);
  throw usage(
    `${quote(operand)} is ambiguous`,
    "for several values write NAME not in A,B; to mean this very text, put it in double quotes",
  );
}

/** As in other lists, a whole item may be in double quotes. */
function patternIn(item: string): string {
  if (/^"(?:[^"\\]|\\.)*"$/s.test(item)) return unquoted(item);
  if (!AMBIGUOUS_PATTERN.test(item)) return item;
  throw usage(
    `${quote(item)} is ambiguous`,
    "put commas between commands, with no brackets or single quotes around them; to mean this very text, put it in double quotes",
  );
}

const VOUCHER = /^(\S+?)(?:(?:\s*>=\s*|\s+at least\s+)(\S+))?$/;

function vouchedIn(name: string, operand: string): Condition {
  const [, source = "", least] = VOUCHER.exec(operand) ?? [];
  if (!source || /[<>=,]/.test(source))
    throw usage(
      `cannot read ${quote(operand)}`,
      "write NAME vouched by KEY, or NAME vouched by KEY >= 0.8, with one key",
    );
  return { rule: "vouched", name, source, ...(least !== undefined && { least: boundOf(least) }) };
}

const globsIn = (list: string): string[] => items(list).map((item) => unquoted(item, AMBIGUOUS_GLOB));

/** The lists that the word `except` separates. In double quotes it is only text. */
function aroundExcept(operand: string): string[] {
  const words = [...operand.matchAll(/"(?:[^"\\]|\\.)*"|(?<![^\s,])(except)(?![^\s,])/gi)].filter(([, word]) => word);
  const starts = [0, ...words.map(({ index }) => index + "except".length)];
  return starts.map((start, at) => operand.slice(start, words[at]?.index).trim());
}

function globsExcept(name: string, operand: string): Condition {
  const [globs, except, more] = aroundExcept(operand);
  if (!globs || !except || more !== undefined)
    throw usage(`cannot read ${quote(operand)}`, "write NAME matches GLOB,GLOB except GLOB,GLOB, with one except");
  return { rule: "matches", name, globs: globsIn(globs.replace(/,$/, "")), except: globsIn(except) };
}

/**
 * A typed rule, as a token signs it. In signed text, `matches a except b` is one glob with spaces in it. So a rule with
 * `except` is signed with `matching`, which a verifier that knows no `except` refuses and cannot misread.
 */
export function signedSpelling(typed: string): string {
  const [, head, operand = ""] =
    /^(\s*(?:[^\s=<>]+(?:, [^\s=<>]+)*:\s+)?(?:optional\s+)?[^\s=<>!~:]+\s+)matches(\s.+)$/su.exec(typed) ?? [];
  return aroundExcept(operand).length > 1 ? `${head}matching${operand}` : typed;
}

function ruleOf(name: string, operator: string, operand: string): Condition {
  if (operator.startsWith("=")) return { rule: "equals", name, value: literal(operand) };
  if (operator === "!=") return { rule: "none_of", name, values: [soleValue(operand)] };
  if (operator === "in") return { rule: "one_of", name, values: items(operand).map(literal) };
  if (operator.startsWith("not")) return { rule: "none_of", name, values: items(operand).map(literal) };
  if (operator === "prefix") return { rule: "prefix", name, prefix: unquoted(operand) };
  if (operator === "under") return { rule: "under", name, folders: items(operand).map((item) => unquoted(item)) };
  if (operator === "host") return { rule: "host", name, hosts: items(operand).map(hostIn) };
  if (operator === "runs") return { rule: "runs", name, patterns: items(operand, PATTERN).map(patternIn) };
  if (operator.startsWith("vouched")) return vouchedIn(name, operand);
  if (operator === "matches") return { rule: "matches", name, globs: globsIn(operand) };
  if (operator === "matching") return globsExcept(name, operand);
  return { rule: "range", name, [BOUNDS[operator] as string]: boundOf(operand) };
}

/** Throws for a rule that is well formed, and could still never do what its writer meant. */
export function checkWritten(rule: Condition | OnlyRule): void {
  const flaw = rule.actions?.length === 0 ? "a rule is aimed at no action" : rule.rule !== "only" && flawOf(rule);
  if (flaw) throw usage(flaw);
}

function withAim<T extends object>(given: string, read: (rest: string) => T): T & { actions?: string[] } {
  const [, actions, rest = given.trim()] = AIM.exec(given.trim()) ?? [];
  return { ...read(rest), ...(actions && { actions: actions.split(/, ?/) }) };
}

function unaimed(text: string): Condition | undefined {
  // An argument may itself be called "optional", as in `optional in a,b`.
  const inner = /^optional\s+(.*)$/su.exec(text)?.[1];
  const optional = inner !== undefined && RULE.test(inner);
  const [, name, sign, word, operand] = RULE.exec(optional ? inner : text) ?? [];
  if (!name || !operand || (sign && /^[=<>]/.test(operand))) return undefined;
  if (name.split(".").length > NAME_SEGMENTS) throw usage(`a name has at most ${NAME_SEGMENTS} dotted parts`);
  return { ...ruleOf(name, (sign ?? word) as string, operand), ...(optional && { optional }) };
}

/**
 * Reads one rule. It throws a refusal for text that it cannot read or that is ambiguous. Tokens sign rules as text, so
 * what this makes of a text that it accepts must never change.
 */
export function parseCondition(text: string): Condition {
  const rule = withAim(text, (rest) => {
    const read = unaimed(rest);
    if (read) return read;
    throw new Refusal("usage", `cannot read the rule ${quote(text)}`, {
      hint: `${FORMS}; to aim it at an action, start with "ACTION: "`,
      topic: "not_a_rule",
    });
  });
  const fault = attempt(() => shaped(conditionShape, rule, "rule"));
  if (fault instanceof Refusal) throw usage(`${quote(text)}: ${fault.message.replace(/^.*?: (\w+)s\.\d+/, "each $1")}`);
  checkWritten(rule);
  return rule;
}

/** Reads a closed list of argument names, such as `deploy: env,resource`. */
export function parseOnlyArgs(text: string): OnlyRule {
  return withAim(text, (rest) => ({ rule: "only", names: items(rest).map((item) => unquoted(item)) }));
}

export const RULE_LENGTH = 16_384;

/** A rule that a token signs as text, or why it cannot be read. */
export const signedRule: (text: string) => Condition | Refusal = memoize((text) =>
  text.length > RULE_LENGTH
    ? usage(`a rule is at most ${RULE_LENGTH} characters`)
    : attempt(() => parseCondition(text)),
);

export const ruleText: v.GenericSchema<string> = v.custom(
  (text) => typeof text === "string" && !(signedRule(text) instanceof Refusal),
  "must be a rule that this release can read",
);
