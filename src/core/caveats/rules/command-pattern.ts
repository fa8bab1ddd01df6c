/** The patterns of a `runs` rule, such as `git diff *`. Reading one needs no shell parser. */
import { memoize } from "../../base/memoize.js";

/** A word, or a wildcard that does or does not cover options. */
export type PatternWord = string | { readonly options: boolean };

const PART = /[^\s'"\\]+|\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gsy;
const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;

/** Unquoted, these would mean something to a shell, and no literal word could match what the writer meant. */
const SPECIAL = /[*$`|&;<>()]|^~/;

function wordOf(written: string): PatternWord | undefined {
  if (written === "*" || written === "**") return { options: written === "**" };
  let word = "";
  for (const [bare, escaped, single, double] of written.matchAll(PART)) {
    const quoted = escaped ?? single ?? double?.replace(/\\(["\\$`])/g, "$1");
    if (quoted === undefined && SPECIAL.test(bare)) return undefined;
    word += quoted ?? bare;
  }
  return word;
}

/** The words of a pattern. Undefined if it is empty, has an open quote, or has shell syntax outside quotes. */
export const patternWords: (pattern: string) => readonly PatternWord[] | undefined = memoize((pattern) => {
  const words = (pattern.match(WORD) ?? []).map(wordOf);
  const isWhole = words.length > 0 && pattern.replace(WORD, "").trim() === "";
  return isWhole && words.every((word) => word !== undefined) ? words : undefined;
});

/** Whether a command's words fit a pattern, word for word. */
export function fitsPattern(pattern: readonly PatternWord[], command: readonly string[]): boolean {
  // Each number of words that the pattern so far can account for, from the least.
  let ends = [0];
  for (const part of pattern) {
    if (typeof part === "string") ends = ends.filter((end) => command[end] === part).map((end) => end + 1);
    else ends = afterWildcard(ends, command, part.options);
    if (ends.length === 0) return false;
  }
  return ends.at(-1) === command.length;
}

function afterWildcard(starts: readonly number[], command: readonly string[], options: boolean): number[] {
  const ends: number[] = [];
  for (const start of starts) {
    if (start <= (ends.at(-1) ?? -1)) continue;
    ends.push(start);
    for (let at = start; at < command.length && (options || !command[at]?.startsWith("-")); at++) ends.push(at + 1);
  }
  return ends;
}
