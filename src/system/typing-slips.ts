/** Characters that editors and web pages put in a YAML file, and that look like the ones that were meant. */

import { Refusal } from "../core/base/refusal.js";

const SLIPS: readonly [pattern: RegExp, cause: string][] = [
  [/[\u00a0\u2007\u202f]/, "a no-break space, which YAML reads as a letter; type a plain space there"],
  [/[\u2000-\u200b\u2060\u3000]/, "an unusual or unseen space, which YAML reads as a letter; type that part again"],
  [/(?<![^\s[{,])[“„‘]/, "curly quotes, which YAML reads as letters; use straight ones"],
  [/^```/, "a Markdown code fence; delete that line and the closing one"],
  [/^\s*[–—]\s/, "a long dash where a list needs a plain -"],
];

const TAB: (typeof SLIPS)[number] = [/^ *\t\s*\S/, "a tab in its indentation, where YAML takes only spaces"];

/** Adds the first such slip in `text` to a refusal of it. A tab is no fault in JSON, so it counts only if parsing failed. */
export function withSlip(refusal: Refusal, text: string, { isParsed }: { isParsed: boolean }): Refusal {
  const slips = isParsed ? SLIPS : [...SLIPS, TAB];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, cause] = slips.find(([pattern]) => pattern.test(line.replace(/(?:^| )#.*/, ""))) ?? [];
    if (cause) return new Refusal(refusal.code, `${refusal.message}; line ${index + 1} has ${cause}`, refusal.details);
  }
  return refusal;
}
