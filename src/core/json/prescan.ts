/** The limits on JSON, and a pass that finds a long text past them before seconds are spent building its values. */
import { LIMITS } from "../base/limits.js";
import { Refusal } from "../base/refusal.js";

export const tooMany = (): Refusal => new Refusal("too_large", `more than ${LIMITS.values} JSON values`);
export const tooDeep = (): Refusal => new Refusal("too_large", `nested more than ${LIMITS.nesting} deep`);
export const tooLong = (): Refusal =>
  new Refusal("too_large", `a number is longer than ${LIMITS.numberLength} characters`);

/** Where the string that opens at `start` closes, or -1. */
export function closingQuote(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return -1;
}

const TOKEN = /\s*(?:[[\]{},:"]|true|false|null|([-\d][\d.eE+-]*))/y;
/** One value adds at most five marks: a key, a colon, two brackets and a comma. Text that has more is not JSON. */
const MOST_TOKENS = 5 * (LIMITS.values + 2);

/** This pass can only refuse. It stops after the first value, or at text that is not JSON, and the parser does the rest. */
export function survey(text: string): void {
  let values = 0;
  let depth = 0;
  let tokens = 0;
  TOKEN.lastIndex = 0;
  do {
    const match = TOKEN.exec(text);
    if (!match) return;
    if ((match[1]?.length ?? 0) > LIMITS.numberLength) throw tooLong();
    const last = text[TOKEN.lastIndex - 1];
    if (last === "," || last === "]" || last === "}") {
      if (values > LIMITS.values) throw tooMany();
      if (last !== ",") depth--;
      continue;
    }
    // A colon shows that the string before it was a key.
    values += last === ":" ? -1 : 1;
    if ((last === "[" || last === "{") && ++depth > LIMITS.nesting) throw tooDeep();
    if (last === '"') TOKEN.lastIndex = closingQuote(text, TOKEN.lastIndex - 1) + 1;
  } while (depth > 0 && TOKEN.lastIndex > 0 && ++tokens < MOST_TOKENS);
}
