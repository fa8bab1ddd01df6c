/** A document on one short line, for an environment variable or a header: `tc1.` and base64url of its deflated JSON. */

import { LIMITS } from "../base/limits.js";
import { pack, unpack } from "../base/platform.js";
import { Refusal } from "../base/refusal.js";
import { tooLarge } from "./parse.js";

const PREFIX = "tc1.";

export const isCompact = (text: string): boolean => text.trimStart().startsWith(PREFIX);

export const compress = (json: string): string => PREFIX + pack(json);

const damaged = (): Refusal => new Refusal("malformed", "the compact form is cut short or damaged");

/** The JSON inside a compact form, which may have been wrapped over lines. Any other text is returned as it is. */
export function expand(text: string, limit: number = LIMITS.bytes): string {
  if (!isCompact(text)) return text;
  if (text.length > limit) throw tooLarge(limit);
  const body = text
    .trim()
    .slice(PREFIX.length)
    .replace(/[ \t\r\n]/g, "");
  // Node's decoder would pass over these.
  if (/[^\w-]/.test(body) || body.length % 4 === 1) throw damaged();
  const bytes = unpack(body, limit);
  if (bytes === "too large") throw tooLarge(limit);
  if (bytes === "damaged") throw damaged();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw damaged();
  }
}
