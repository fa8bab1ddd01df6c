/** What is plain text in a line. The parser is tolerant, so these look at each piece as it was written. */

import type { HereDoc } from "unbash";

const QUOTED = /\\[^\n]|'[^']*'|"(?:[^"\\$`]|\\[^\n]|\$(?=[" ]))*"/gs;

/** Puts `_` in the place of each stretch that quotes make plain. */
export const withoutQuoted = (written: string): string => written.replace(QUOTED, "_");

/** Whether Bash reads the word the same whatever the files and variables. */
export function isLiteral(written: string): boolean {
  const bare = withoutQuoted(written);
  if (/[\s'"\\$`*?()<>|&;]|^[#~]|[=:]~|^=./.test(bare)) return false;
  // A lone bracket is no glob, and braces with no comma or range between them are not expanded.
  return !/^[^[]*\[.*\]/.test(bare) && !(bare.includes("{") && /,|\.\./.test(written));
}

const OPENING = /^<<(-?)[ \t]*(?:'([\w.-]+)'|"([\w.-]+)"|\\([\w.-]+))$/;

/** The text of a heredoc, from its `<<` word and its lines. Undefined unless it is quoted, and ends at the last line. */
function quotedText(opening: string, lines: readonly string[]): string | undefined {
  const [, dash, single, double, escaped] = OPENING.exec(opening) ?? [];
  const delimiter = single ?? double ?? escaped;
  const body = dash ? lines.map((line) => line.replace(/^\t+/, "")) : [...lines];
  if (delimiter === undefined || body.pop() !== delimiter) return undefined;
  // Inside a substitution, Bash also ends the text at a line such as `EOF)`.
  const ends = (line: string): boolean => line === delimiter || (line.startsWith(delimiter) && line.includes(")"));
  return body.some(ends) ? undefined : body.join("\n");
}

export function isQuotedHeredoc({ pos, end, body, closing }: HereDoc, line: string): boolean {
  if (!closing || line[body.pos - 1] !== "\n" || (line[closing.end] ?? "\n") !== "\n") return false;
  return quotedText(line.slice(pos, end), line.slice(body.pos, closing.end).split("\n")) !== undefined;
}

/** The value of `"$(cat <<'EOF' … EOF)"`, which may follow an option and its `=`. Undefined for any other word. */
export function heredocWord(written: string): string | undefined {
  const [, option, opening, rest] = /^(-[\w-]+=?|)"\$\(cat[ \t]*(<<[^\n]*)\n(.*)\)"$/s.exec(written) ?? [];
  const lines = rest?.split("\n") ?? [];
  if (opening === undefined || !/^[ \t]*$/.test(lines.pop() ?? "")) return undefined;
  const text = quotedText(opening, lines);
  if (text === undefined) return undefined;
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return option + text.slice(0, end);
}
