/** Guessing a rule for one argument from the values that it was seen to have. It knows kinds of value, and no tool. */

import { attempt, Refusal } from "../core/base/refusal.js";
import { readEach } from "../core/caveats/arguments.js";
import { pathKey } from "../core/caveats/paths-and-hosts.js";
import { foldName } from "../core/caveats/rules/fold.js";
import { hostKey } from "../core/caveats/rules/host.js";
import type { Condition } from "../core/caveats/rules/index.js";
import { scalarOf, signedRule } from "../core/caveats/rules/parse.js";
import { checkEntryRule } from "../core/caveats/written/entries.js";
import { compare, normalSpelling } from "../core/json/decimal.js";
import { isNumber, type Json, type JsonNumber, type Scalar } from "../core/json/value.js";
import { commandsIn } from "../core/shell/index.js";

export interface Guess {
  /** What follows the argument's name. Undefined if the argument is best left free. */
  readonly test?: string;
  readonly why: string;
  /** Whether the argument says where the call acts, so that leaving it out could lead anywhere. */
  readonly isTarget?: boolean;
  /** Whether it is a shell line, which must never be left free. */
  readonly isCommand?: boolean;
}

const MOST_LISTED = 100;
const WORD_LENGTH = 100;
const DATE = /\d{4}-\d\d-\d\d|^\d\d?[/.]\d\d?[/.]\d{2,4}$|^\d\d?:\d\d/;

const distinct = <T>(items: readonly T[]): T[] => [...new Set(items)];
const lastWord = (name: string): string =>
  foldName(
    name
      .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
      .split(/[._-]/)
      .at(-1) ?? "",
  );

/** A value as a rule reads it back. */
function spelled(value: Scalar): string {
  if (typeof value !== "string") return normalSpelling(value as JsonNumber);
  return /^[\w@/][\w@/.+:-]*(?<!:)$/.test(value) && scalarOf(value) === value ? value : JSON.stringify(value);
}

function oneOf(values: readonly Scalar[], why: string): Guess {
  const listed = distinct(
    values.map((value) => (isNumber(value) || typeof value === "string" ? spelled(value) : String(value))),
  );
  if (listed.length > MOST_LISTED) return { why: `it had ${listed.length} values, too many to list` };
  return { test: listed.length === 1 ? `=${listed[0]}` : ` in ${listed.join(", ")}`, why };
}

function guessNumbers(name: string, numbers: readonly JsonNumber[]): Guess[] {
  if (/^ids?$/.test(lastWord(name))) return [oneOf(numbers, "it names something, so it is held to the values seen")];
  const sorted = numbers.toSorted(compare);
  const least = sorted[0] as JsonNumber;
  const most = sorted.at(-1) as JsonNumber;
  return [
    { test: `<=${spelled(most)}`, why: "a number, held to the greatest seen" },
    compare(least, 0) >= 0
      ? { test: ">=0", why: "it was never negative" }
      : { test: `>=${spelled(least)}`, why: "held to the least seen" },
  ];
}

/**
 * The folder that each path is in, without those that lie inside another.
 * A path at the top, or one that holds another, stands for itself.
 */
function foldersOf(keys: readonly string[]): string[] {
  const sorted = distinct(keys).sort();
  const folders = distinct(
    sorted.map((key, at) => (sorted[at + 1]?.startsWith(key) ? key : key.replace(/(?<=.\/)[^/]+\/$/, ""))),
  ).sort();
  let outer: string | undefined;
  return folders.flatMap((folder) => {
    if (outer !== undefined && folder.startsWith(outer)) return [];
    outer = folder;
    return folder.slice(0, -1);
  });
}

export const isCommandName = (name: string): boolean => /^(?:command|cmd|cmdline|script)$/.test(lastWord(name));

const patternWord = (word: string): string =>
  /^(?!(?:and|or|under|runs)$)[\w@%+=:./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The rule, if an `allow` entry of a grant file may hold this text. */
export function acceptedRule(text: string): Condition | undefined {
  const rule = signedRule(text);
  if (rule instanceof Refusal || rule.actions) return undefined;
  const fault = attempt(() => checkEntryRule(rule, text, false));
  return fault instanceof Refusal ? undefined : rule;
}

/** The patterns that allow just the commands of a line. Undefined if `runs` cannot say that. */
export function patternsFor(line: Json): string[] | undefined {
  const patterns = commandsIn(line)?.map((words) => words.map(patternWord).join(" "));
  return patterns?.some((pattern) => !acceptedRule(`command runs ${pattern}`)) ? undefined : patterns;
}

function guessCommand(texts: readonly string[]): Guess {
  const patterns = readEach(texts, patternsFor)?.flat();
  if (!patterns) return oneOf(texts, "shell lines that no pattern fits, so each is held to its exact text");
  return {
    test: ` runs ${distinct(patterns).join(", ")}`,
    why: "a shell line, held to the commands seen; * can stand for their operands",
  };
}

function guessText(name: string, texts: readonly string[]): Guess {
  if (isCommandName(name)) return { ...guessCommand(texts), isTarget: true, isCommand: true };
  if (readEach(texts, (text) => hostKey(text))) {
    const hosts = distinct(texts.map((url) => new URL(url).hostname));
    return { test: ` host ${hosts.join(", ")}`, why: "a URL, held to the hosts seen", isTarget: true };
  }
  const paths = readEach(texts, pathKey);
  if (paths && !paths.includes("/") && texts.every((text) => !/\s\/|^\/[/*]/.test(text)))
    return {
      test: ` under ${foldersOf(paths).map(spelled).join(", ")}`,
      why: "a path, held to the folders seen",
      isTarget: true,
    };
  if (texts.some((text) => DATE.test(text))) return { why: "it holds dates or times" };
  if (texts.some((text) => text === "" || text.length > WORD_LENGTH || /\s/.test(text)))
    return { why: "it is free text" };
  return oneOf(texts, "short words, which tend to name a target, held to those seen");
}

/** `values` are all that the argument had, but null. */
export function guessesFor(name: string, values: readonly Scalar[]): Guess[] {
  if (/^(?:sha256|bytes)$/.test(name)) return [{ why: "it describes content, which is new each time" }];
  if (name === "sandboxed") return [{ ...oneOf(values, "held to where the calls were made"), isTarget: true }];
  if (values.every(isNumber)) return guessNumbers(name, values);
  const texts = values.filter((value) => typeof value === "string");
  if (texts.length === values.length) return [guessText(name, distinct(texts))];
  const guess = texts.length > 0 ? guessText("", distinct(texts)) : undefined;
  return [guess && !guess.test ? guess : oneOf(values, "held to the values seen")];
}

/** For calls that lie close to ones that must ask: the values themselves, in place of a folder, a host or a range. */
export function exactGuessesFor(name: string, values: readonly Scalar[]): Guess[] {
  const guesses = guessesFor(name, values);
  if (guesses.some(({ test, isCommand }) => isCommand || !test)) return guesses;
  return [{ ...oneOf(values, "held to the values seen, since calls near them must ask"), isTarget: true }];
}
