/**
 * Text that a rule would compare letter for letter, though its writer meant a wildcard, a variable or several values.
 * It is refused when it is written. A rule that is already signed never comes here, and so keeps its meaning.
 */
import { attempt, quote } from "../../base/refusal.js";
import { usage } from "../../base/usage.js";
import { parseJson } from "../../json/parse.js";
import { commandsIn } from "../../shell/index.js";
import type { Condition } from "../rules/index.js";

type Trap = readonly [pattern: RegExp, advice: string];

const QUOTED = /\\.|"(?:[^"\\]|\\.)*"|'[^']*'/gs;

const NO_VARIABLES = "variables are not expanded, so write the value out; in a grant file, a path may start with ~/";
const NO_EXPRESSIONS = "a rule takes no regular expression: use NAME in A,B, NAME prefix TEXT or NAME matches GLOB";
const NO_WILDCARDS = "only matches has wildcards, as in: path matches /app/*/secrets/**";

const VARIABLE: Trap = [/\$[{(]|(?<!\w)\$(?:[A-Z_]{2}|env:)|^\$\w+\/|%[A-Za-z_]\w{2,}%|\{\{.*\}\}/, NO_VARIABLES];
const WILDCARD: Trap = [/\*/, NO_WILDCARDS];
const CURLY: Trap = [/[“”„«»]|^[‘‚`]|[’`]$/, 'curly quotes and backticks are only text, so use straight ones (")'];
const UNSEEN: Trap = [/[\u00ad\u200b\u2060\ufeff]/, "it holds a character that cannot be seen, so type it again"];
const PATHS: Trap = [/[\s:;|]\/(?!\/)|\s[~*]|\s\.\w*\//, "put commas between several paths"];

/** More is doubted where a rule takes calls away, since there a rule that never matches lets them all through. */
const TAKING: readonly Trap[] = [
  [/^\^|\$$|\.\+|\\[dws.]|\(\?|^\.\*(?:\/|.+\.\*$)/, NO_EXPRESSIONS],
  [/\|/, "| does not mean or: list the values with commas, as in NAME in A,B"],
  [/^~/, "~ is not expanded here, so write the folder out"],
  [/\s(?:#|\/\/)|;$/, "a comment or a closing ; would be part of the value"],
  [/<[\w -]+>/, "it looks like a placeholder, so write the value out"],
];
const OTHER_WILDCARDS: Trap = [/\?(?![\w.-]+=)|\[.+\]|\{/, NO_WILDCARDS];

function trapsFor(kind: Condition["rule"], value: string, takesAway: boolean): Trap[] {
  const traps = [CURLY, UNSEEN];
  const isPath = kind === "under" || kind === "matches";
  // An allowed value with spaces in it may well be a query or a command.
  if (!takesAway && !isPath && /\s/.test(value)) return [UNSEEN];
  traps.push(VARIABLE);
  if (takesAway) traps.push(...TAKING);
  if (kind !== "matches") traps.push(WILDCARD);
  if (!takesAway) return traps;
  if (isPath) traps.push(PATHS);
  if (kind !== "matches") traps.push(OTHER_WILDCARDS);
  if (kind === "equals") traps.push([/,/, "for several values write NAME in A,B"], [/^!/, "write NAME!=VALUE"]);
  if (kind === "prefix") traps.push([/,/, "prefix takes one text, so give each its own entry"]);
  if (kind === "one_of" || kind === "none_of") traps.push([/;/, "put commas between the values"]);
  return traps;
}

/** People put these in quotes as they would in a shell, so here quotes do not show that the very text is meant. */
const PLACE = /^~[\w.-]*(?:\/|$)|(?:^|\/)(?:\$\{?[A-Z_]{2,}\}?|%[A-Z_]{3,}%)(?:\/|$)/;

/** Throws for one value of a rule. */
export function checkValue(kind: Condition["rule"], value: string, isQuoted: boolean, takesAway: boolean): void {
  const isPath = kind === "under" || kind === "matches";
  if (takesAway && isPath && PLACE.test(value))
    throw usage(`${quote(value)} would not match the path that it stands for`, NO_VARIABLES);
  if (isQuoted) return;
  const [, advice] = trapsFor(kind, value, takesAway).find(([pattern]) => pattern.test(value)) ?? [];
  if (advice)
    throw usage(
      `${quote(value)} would match only itself`,
      `${advice}; to mean this very text, put it in double quotes`,
    );
}

/** A wildcard may stand for no word, so `cd * *` is no line that zsh would run differently. */
const BASH_ONLY = { heredocs: false, zsh: false };

/** A pattern must allow the line that it spells. */
function checkPattern(pattern: string): void {
  if (
    commandsIn(pattern.replace(/(?<!\S)\*\*?(?!\S)/g, "x"), BASH_ONLY)?.length === 1 &&
    !/(?<!\S)[“‘—–]/.test(pattern.replace(QUOTED, "_"))
  )
    return;
  throw usage(
    `no line can run ${quote(pattern)} as it is written, since runs reads only simple commands with literal words`,
    /^\w+\+?=/.test(pattern)
      ? `a line may not set a variable; write env before it, in the rule and in the line, or allow the exact text with NAME=${quote(pattern)}`
      : "put a word that holds ?, #, $, brackets, braces, a long dash or a curly quote in straight single quotes, and leave out keywords such as time",
  );
}

function checkName(name: string): void {
  if (/[“”‘’"'`\u00ad\u200b\u2060]/.test(name))
    throw usage(
      `the name ${quote(name)} holds a quote or an unseen character`,
      "put straight quotes around the whole rule",
    );
  if (/\*|\[\d+\]|\[\]\.|^\$[.{]|\|/.test(name))
    throw usage(
      `${quote(name)} would be read as one argument's exact name`,
      "a dotted name such as items.price already looks in each element of a list",
    );
}

function valuesOf(rule: Condition): readonly unknown[] {
  if ("values" in rule) return rule.values;
  if ("folders" in rule) return rule.folders;
  if ("globs" in rule) return rule.globs;
  if ("prefix" in rule) return [rule.prefix];
  return "value" in rule ? [rule.value] : [];
}

/** Throws for a rule that was read from `text`, and does not say what its writer meant. */
export function checkTyped(rule: Condition, text: string, denies: boolean): void {
  checkName(rule.name);
  if (rule.rule === "runs") rule.patterns.forEach(checkPattern);
  const quoted = new Set<unknown>(text.match(/"(?:[^"\\]|\\.)*"/gs)?.map((item) => attempt(() => parseJson(item))));
  const takesAway = denies !== (rule.rule === "none_of");
  const [first, ...others] = valuesOf(rule);
  if (
    takesAway &&
    /\sin\s/.test(text) &&
    "values" in rule &&
    others.length === 0 &&
    /\s/.test(`${first}`) &&
    !quoted.has(first)
  )
    throw usage(
      `${quote(`${first}`)} would be read as one value`,
      "put commas between the values, or double quotes around this one",
    );
  for (const value of valuesOf(rule))
    if (typeof value === "string") checkValue(rule.rule, value, quoted.has(value), takesAway);
  if (rule.rule === "matches")
    for (const glob of rule.except ?? []) checkValue(rule.rule, glob, quoted.has(glob), !denies);
}

/** Throws for a name that no action is likely to have. */
export function checkAction(name: string): void {
  const isOdd = /[*?|]/.test(name) || [VARIABLE, CURLY, UNSEEN].some(([pattern]) => pattern.test(name));
  if (isOdd)
    throw usage(
      `actions are exact names, and ${quote(name)} holds a wildcard, a variable, curly quotes or an unseen character`,
      "list each action",
    );
}

/** YAML joins lines that have no dash before them, and the second rule would then be read as part of the first's value. */
export function checkIsOneRule(
  { rule, name, optional }: Pick<Condition, "rule" | "name" | "optional">,
  text: string,
): void {
  const value = text
    .trim()
    .slice(text.trim().indexOf(name, optional ? "optional".length : 0) + name.length)
    .replace(/^\s*(?:[<>!=]+|not\s+in|\S+)\s*/, "")
    .replace(QUOTED, "_")
    .replace(/,\s+/g, ",");
  // A command may well have a word such as `CC=gcc`.
  const holdsTwo =
    /\n| \S+ (?:under [/.~]|matches \S*\*)/.test(value) ||
    (rule === "runs" ? value.includes(` ${name} runs `) : / [\w.]+(?:!?=|[<>])\S/.test(value));
  if (holdsTwo)
    throw usage(
      "this looks like several rules in one",
      "start each rule with a dash if all must hold, or give each an entry of its own if one is enough; to mean this very text, put it in double quotes",
    );
}
