/** `runs` as a deny rule. `*` covers options, and a program is known by its base name. */

import type { Json } from "../../json/value.js";
import {
  commandsIn,
  couldBe,
  type OpenWord,
  type PossibleCommand,
  possibleCommandsIn,
  type Reading,
  type ShellWord,
} from "../../shell/index.js";
import { type PatternWord, patternWords } from "./command-pattern.js";
import { foldLoosely } from "./fold.js";

/** Some systems find `RM` when asked for `rm`. */
const baseName = (program: string): string => foldLoosely(program.slice(program.lastIndexOf("/") + 1));

function asProgram(word: ShellWord): ShellWord {
  if (typeof word === "string") return baseName(word);
  // The text that is not known may hold a slash, so only what follows it tells.
  if (word.isOne && word.end.includes("/")) return baseName(word.end);
  return { ...word, start: "", end: word.isOne ? word.end : "" };
}

type Written = Pick<PossibleCommand, "text" | "words">;

/** A line as deny rules read it. */
interface LooseLine {
  readonly commands: readonly Written[];
  readonly known: ReadonlySet<string>;
  readonly open: readonly OpenWord[];
}

const looseLines = new WeakMap<object, LooseLine>();

function loosened(line: readonly (Written | readonly string[])[]): LooseLine {
  if (!looseLines.has(line)) {
    const written = line.map((command) => ("words" in command ? command : { text: command.join(" "), words: command }));
    const distinct = new Map(written.map((command) => [JSON.stringify(command.words), command]));
    const commands = [...distinct.values()]
      .filter(({ words }) => words.length > 0)
      .map(({ text, words }) => ({ text, words: words.map((word, at) => (at === 0 ? asProgram(word) : word)) }));
    const all = commands.flatMap(({ words }) => words);
    const known = new Set(all.filter((word) => typeof word === "string"));
    looseLines.set(line, { commands, known, open: all.filter((word) => typeof word !== "string") });
  }
  return looseLines.get(line) as LooseLine;
}

/** Whether the command could come to words that fit the pattern. */
function couldFit(pattern: readonly PatternWord[], command: readonly ShellWord[]): boolean {
  // For each number of the pattern's words, whether the command so far can account for them.
  let reached = Array.from({ length: pattern.length + 1 }, (_, at) => at === 0);
  const isWild = (at: number): boolean => typeof pattern[at] === "object";
  const skipWildcards = (): void => {
    for (let at = 0; at < pattern.length; at++) reached[at + 1] ||= Boolean(reached[at]) && isWild(at);
  };
  skipWildcards();
  // Where the program may come to no word at all, the next word is the program.
  let mayBeProgram = false;
  for (const word of command) {
    const fits = (part: PatternWord | undefined, at: number): boolean => {
      if (typeof part !== "string") return part !== undefined;
      const one = at === 0 && mayBeProgram ? asProgram(word) : word;
      return typeof one === "string" ? one === part : couldBe(one, part);
    };
    if (typeof word === "string" || word.isOne) {
      const before = reached;
      reached = before.map(
        (was, at) => (was && isWild(at)) || (Boolean(before[at - 1]) && fits(pattern[at - 1], at - 1)),
      );
      skipWildcards();
    } else {
      for (const [at, part] of pattern.entries()) reached[at + 1] ||= Boolean(reached[at]) && fits(part, at);
    }
    if (!reached.includes(true)) return false;
    mayBeProgram = typeof word !== "string" && !word.isOne;
  }
  return reached.at(-1) === true;
}

export interface DeniedCommand {
  /** Undefined if the line cannot be read. */
  readonly command?: string;
  readonly pattern?: string;
  /** Whether it matches only if a word that is not known comes to the right text. */
  readonly inDoubt: boolean;
}

/** The first command that one of the patterns matches. With `heredocs` off, a line that is not literal always matches. */
export function deniedCommand(patterns: readonly string[], line: Json, reading: Reading): DeniedCommand | undefined {
  const read = reading.heredocs && typeof line === "string" ? possibleCommandsIn(line) : commandsIn(line, reading);
  if (!read) return { inDoubt: true };
  const { commands, known, open } = loosened(read);
  for (const pattern of patterns) {
    const parts = (patternWords(pattern) ?? []).map((part, at) =>
      at === 0 && typeof part === "string" ? baseName(part) : part,
    );
    // Most patterns have a word that the line lacks, and that is quick to see.
    if (open.length === 0 && parts.some((part) => typeof part === "string" && !known.has(part))) continue;
    const found = commands.find(({ words }) => couldFit(parts, words));
    if (found) return { command: found.text, pattern, inDoubt: found.words.some((word) => typeof word !== "string") };
  }
  return undefined;
}
