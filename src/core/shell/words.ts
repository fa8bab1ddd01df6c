/** What is known of a word before the shell expands it. */

import type * as Bash from "unbash";
import { heredocWord, isLiteral, withoutQuoted } from "./quoting.js";
import { wordDiffers } from "./zsh.js";

/** A word that depends on files or variables. */
export interface OpenWord {
  readonly written: string;
  /** Whatever it comes to starts with this, and ends with `end`. */
  readonly start: string;
  readonly end: string;
  /** Whether it comes to exactly one word. Otherwise it may come to any number, or none. */
  readonly isOne: boolean;
}

export type ShellWord = string | OpenWord;

export const anyWords = (written: string): OpenWord => ({ written, start: "", end: "", isOne: false });

/** Case does not count, since some systems match a glob without it. */
export function couldBe({ start, end }: OpenWord, text: string): boolean {
  const lower = text.toLowerCase();
  return lower.startsWith(start.toLowerCase()) && lower.endsWith(end.toLowerCase());
}

/** Stands for the text that is not known. No line can hold a NUL. */
const UNKNOWN = "\0";

/** Undefined if the shell may split what this part comes to, so that nothing is known of the words. */
function textOf(part: Bash.WordPart): string | undefined {
  switch (part.type) {
    case "Literal":
      return /[{}[]/.test(part.text) ? undefined : part.value;
    case "SingleQuoted":
      return part.value;
    case "AnsiCQuoted":
      // The shells differ over the rarer escapes.
      return /\\[^nt]/.test(part.text) ? UNKNOWN : part.value;
    case "DoubleQuoted": {
      // "$@" comes to many words, as do an array's elements and, in zsh, "$=name".
      const splits = part.parts.some(
        ({ type, text }) => type !== "CommandExpansion" && /\$(?:[@=^~]|\{.*[@!=(^~])|\[@\]/s.test(text),
      );
      return splits ? undefined : part.parts.map((one) => (one.type === "Literal" ? one.value : UNKNOWN)).join("");
    }
    case "ProcessSubstitution":
      return `/${UNKNOWN}`;
    case "Glob":
    case "BraceExpansion":
      return /[$`]/.test(part.text) ? undefined : UNKNOWN;
    default:
      return undefined;
  }
}

/** `after` is the text that follows the word. */
export function readWord(word: Bash.Word, after: string): ShellWord {
  const written = word.text;
  if (isLiteral(written)) return wordDiffers(written, after) ? anyWords(written) : word.value;
  const text = heredocWord(written);
  if (text !== undefined) return text;
  const texts = word.parts?.map(textOf) ?? [/[*?{}[$`]/.test(withoutQuoted(written)) ? undefined : word.value];
  if (texts.includes(undefined) || /^(?:''|"")*=/.test(written)) return anyWords(written);
  const joined = texts.join("");
  const pieces = (/^['"]*~|[=:]~/.test(written) ? joined.replace(/(?<=^|[=:])~[^/:]*/g, UNKNOWN) : joined).split(
    UNKNOWN,
  );
  const isOne = !word.parts?.some(({ type }) => type === "Glob" || type === "BraceExpansion");
  if (pieces.length === 1) return joined;
  // In zsh, "$name:h" and "$name[1]" take the text after the name as a part of the expansion.
  const end = pieces.at(-1) ?? "";
  return { written, start: pieces[0] ?? "", end: /^[:[]/.test(end) ? "" : end, isOne };
}

/** Splits text that cannot be read exactly at all that could end a word, once quotes are gone. Each list is a command. */
export function roughWords(text: string): string[][] {
  const quoted = [...text.matchAll(/'([^']*)'|"([^"]*)"/g)].map(([, single, double]) => single ?? double ?? "");
  const commands = text.replace(/['"\\]/g, "").split(/[\n;&|()`]+/);
  return [quoted, ...commands.map((command) => command.match(/[^\s<>{},]+/g) ?? [])];
}
