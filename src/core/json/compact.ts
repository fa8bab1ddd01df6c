/** A document on one short line, for an environment variable or a header: `tc1.` and base64url of its deflated JSON. */
import { isUtf8 } from "node:buffer";
import { deflateRawSync, inflateRawSync, type Zlib } from "node:zlib";
import { LIMITS } from "../base/limits.js";
import { Refusal } from "../base/refusal.js";
import { tooLarge } from "./parse.js";

const PREFIX = "tc1.";

export const isCompact = (text: string): boolean => text.trimStart().startsWith(PREFIX);

export const compress = (json: string): string => PREFIX + deflateRawSync(json, { level: 9 }).toString("base64url");

const damaged = (): Refusal => new Refusal("malformed", "the compact form is cut short or damaged");

function inflate(packed: Buffer, limit: number): Buffer {
  try {
    const inflated: unknown = inflateRawSync(packed, { maxOutputLength: limit, info: true });
    const { buffer, engine } = inflated as { buffer: Buffer; engine: Zlib };
    if (engine.bytesWritten === packed.length) return buffer;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(limit);
  }
  throw damaged();
}

/** The JSON inside a compact form, which may have been wrapped over lines. Any other text is returned as it is. */
export function expand(text: string, limit: number = LIMITS.bytes): string {
  if (!isCompact(text)) return text;
  if (text.length > limit) throw tooLarge(limit);
  const body = text.trim().slice(PREFIX.length);
  // Node's decoder passes over white space, and over much else.
  if (/[^\w \t\r\n-]/.test(body)) throw damaged();
  const bytes = inflate(Buffer.from(body, "base64url"), limit);
  if (!isUtf8(bytes)) throw damaged();
  return bytes.toString();
}
