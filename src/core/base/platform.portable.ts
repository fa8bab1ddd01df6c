/** `platform.ts`, for a browser or an edge runtime. */

import { sha256 as digest } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import { deflateSync, Inflate } from "fflate";
import type * as Platform from "./platform.js";

export const utf8: typeof Platform.utf8 = (text) => new TextEncoder().encode(text);
export const utf8Length: typeof Platform.utf8Length = (text) => utf8(text).length;
export const fromHex: typeof Platform.fromHex = hexToBytes;
export const toHex: typeof Platform.toHex = bytesToHex;
export const sha256: typeof Platform.sha256 = (data) => toHex(digest(typeof data === "string" ? utf8(data) : data));
export const random: typeof Platform.random = randomBytes;
export const uuid: typeof Platform.uuid = () => crypto.randomUUID();

export const pack: typeof Platform.pack = (text) =>
  btoa(Array.from(deflateSync(utf8(text), { level: 9 }), (byte) => String.fromCharCode(byte)).join(""))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** The stream is fed in pieces of this size, so that the limit stops it before it has grown by much. */
const PIECE = 4096;

function inflate(packed: Uint8Array, limit: number): ReturnType<typeof Platform.unpack> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  const stream = new Inflate((chunk) => {
    length += chunk.length;
    chunks.push(chunk);
  });
  try {
    for (let at = 0; at < packed.length && length <= limit; at += PIECE)
      stream.push(packed.subarray(at, at + PIECE), at + PIECE >= packed.length);
  } catch {
    return "damaged";
  }
  return length > limit ? "too large" : packed.length === 0 ? "damaged" : concatBytes(...chunks);
}

export const unpack: typeof Platform.unpack = (base64url, limit) => {
  const packed = Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  const bytes = inflate(packed, limit);
  // A stream that is whole without its last byte has something after its end.
  return typeof bytes === "string" || inflate(packed.subarray(0, -1), limit) === "damaged" ? bytes : "damaged";
};
