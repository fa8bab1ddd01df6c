/** Knowing a key, a ledger or a revocation list by how it starts, so that it is neither overwritten nor misread. */

import { statSync } from "node:fs";
import { attempt, claimedKind, isSealType, LIMITS, parseJson, REVOCATION, splitLines } from "../../core/index.js";
import { readBytes, toText } from "../../system/index.js";

export const HEAD_BYTES = 65_536;

const KEY_FILE = /^\s*(?:-----BEGIN [A-Z ]*(?:KEY|AGE ENCRYPTED FILE)|[0-9a-f]{64}\s*$|ssh-\S+ AAAA|\{[^{]*"kty")/i;

const startOf = (bytes: Buffer): string => toText(bytes.subarray(0, HEAD_BYTES));

export function recognise(bytes: Buffer): "a key" | "a ledger" | "a revocation list" | undefined {
  const text = startOf(bytes);
  if (KEY_FILE.test(text)) return "a key";
  if (text.startsWith("SQLite format 3")) return "a ledger";
  if (!text.includes('"revocation')) return undefined;
  const first = attempt(() => claimedKind(parseJson(splitLines(text, LIMITS.bytes)[0]?.text ?? "")));
  return first === REVOCATION.type || isSealType(first) ? "a revocation list" : undefined;
}

/** Whether a regular file holds records. A custody log may be gzipped. */
export function recordsIn(path: string): "ledger" | "log" | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const head = readBytes(path, HEAD_BYTES);
  if (recognise(head) === "a ledger") return "ledger";
  return head[0] === 0x1f || /^\s*\{\s*"(?:statement|public_key|attachment)"/.test(startOf(head)) ? "log" : undefined;
}
