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
  // Whether the pattern so far can account for the first `n` words, for each `n`.
  let fits = [true, ...command.map(() => false)];
  for (const part of pattern) {
    const next = [typeof part !== "string" && fits[0] === true];
    command.forEach((word, at) => {
      if (typeof part === "string") next.push(fits[at] === true && word === part);
      else next.push(fits[at + 1] === true || (next[at] === true && (part.options || !word.startsWith("-"))));
    });
    fits = next;
  }
  return fits.at(-1) === true;
}
