/** What the core needs of its runtime, as Node gives it. The bundle of `trustchain/verify` has `platform.portable.ts` instead. */

import { hash, randomBytes, randomUUID } from "node:crypto";
import { deflateRawSync, inflateRawSync, type Zlib } from "node:zlib";

export const utf8 = (text: string): Uint8Array => Buffer.from(text);
export const utf8Length = (text: string): number => Buffer.byteLength(text);
export const fromHex = (hex: string): Uint8Array => Buffer.from(hex, "hex");
export const toHex = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");
export const sha256 = (data: string | Uint8Array): string => hash("sha256", data);
export const random = (length: number): Uint8Array => randomBytes(length);
export const uuid = (): string => randomUUID();

/** Base64url of the deflated text. */
export const pack = (text: string): string => deflateRawSync(text, { level: 9 }).toString("base64url");

/** What `pack` was given. Anything after the end of the stream is damage. */
export function unpack(base64url: string, limit: number): Uint8Array | "too large" | "damaged" {
  const packed = Buffer.from(base64url, "base64url");
  try {
    const inflated: unknown = inflateRawSync(packed, { maxOutputLength: limit, info: true });
    const { buffer, engine } = inflated as { buffer: Buffer; engine: Zlib };
    return engine.bytesWritten === packed.length ? buffer : "damaged";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE" ? "too large" : "damaged";
  }
}
