/** Knowing a key, a ledger or a revocation list by how it starts, so that it is neither overwritten nor misread. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { attempt, claimedKind, isSealType, LIMITS, parseJson, REVOCATION, splitLines } from "../../core/index.js";

export const HEAD_BYTES = 65_536;

const KEY_FILE = /^\s*(?:-----BEGIN [A-Z ]*(?:KEY|AGE ENCRYPTED FILE)|[0-9a-f]{64}\s*$|ssh-\S+ AAAA|\{[^{]*"kty")/i;

export function recognise(bytes: Buffer): "a key" | "a ledger" | "a revocation list" | undefined {
  const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8").decode(bytes.subarray(0, HEAD_BYTES));
  if (KEY_FILE.test(text)) return "a key";
  if (text.startsWith("SQLite format 3")) return "a ledger";
  if (!text.includes('"revocation')) return undefined;
  const first = attempt(() => claimedKind(parseJson(splitLines(text, LIMITS.bytes)[0]?.text ?? "")));
  return first === REVOCATION.type || isSealType(first) ? "a revocation list" : undefined;
}
