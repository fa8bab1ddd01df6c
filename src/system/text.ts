/** Turns the bytes of a user's file into text. It is UTF-8, unless a byte-order mark says UTF-16. The mark is dropped. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

export interface Decoding {
  /** Throw on bytes that are not text. Otherwise each becomes U+FFFD. */
  readonly fatal?: boolean;
}

/** A decoder for a file that starts with these bytes. Two are enough. */
export function decoderFor(start: Uint8Array, decoding?: Decoding): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(start) ?? "utf-8", decoding);
}

export function toText(bytes: Uint8Array, decoding?: Decoding): string {
  return decoderFor(bytes, decoding).decode(bytes);
}
