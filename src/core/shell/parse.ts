/** The one call of the Bash parser, and the limits on what it is given. */

import { type ParsedScript, parse } from "unbash";

/** Linux passes no longer text to a shell as one argument. */
export const LINE_LENGTH = 128 * 1024;

const count = (line: string, pattern: RegExp): number => line.match(pattern)?.length ?? 0;

/**
 * The parser reads the rest of the line again at each open bracket, and again at each level of substitution. Quotes can
 * hide how deep a line goes, so this counts every opening that could hold another.
 */
export function isQuickToParse(line: string): boolean {
  const levels = count(line, /[$<>]\((?![\w ./=-]*\))|\$\{(?![\w.]*\})|\$\[/g);
  const brackets = count(line, /[[{(<]/g);
  return levels ** 2 * line.length <= 5e7 && brackets * line.length <= 2e8;
}

/** Parses the line and hands it to `read`. Undefined if it is too long, too deep, malformed or has a control character. */
export function readParsed<T>(line: string, read: (script: ParsedScript) => T | undefined): T | undefined {
  if (line.length > LINE_LENGTH || /[^\P{Cc}\t\n]/u.test(line)) return undefined;
  try {
    const script = parse(line);
    return script.errors?.length ? undefined : read(script);
  } catch (error) {
    // The line is nested deeply enough to exhaust the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Remembers the last answer, since every entry of a token and a kernel asks about the same line. */
export function forLastLine<T>(read: (line: string) => T): (line: string) => T {
  let last: { readonly line: string; readonly answer: T } | undefined;
  return (line) => {
    if (last?.line !== line) last = { line, answer: read(line) };
    return last.answer;
  };
}
