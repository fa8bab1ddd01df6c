/** A revocation list on disk. Lines are only ever appended, so that two writers lose nothing. */
import { appendFileSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { within } from "../core/base/refusal.js";
import { parseRevocationList, type RevocationList } from "../core/statements/revocation-list.js";
import { decode, exists, fileFailure, readBytes } from "../system/files.js";

/** A root seals only a list that is there: a mistyped name must not become a sealed, empty list. */
export function readList(path: string, bytes: Buffer = readBytes(path)): RevocationList {
  return parseRevocationList(
    within(path, () => decode(bytes), "revocations_unusable"),
    path,
  );
}

/** Refuses a file that is not a sound list, and writes in the encoding that the file has. */
export function appendToList(path: string, line: string): void {
  const bytes = exists(path) ? readBytes(path) : Buffer.alloc(0);
  readList(path, bytes);
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  const text = /(?:^|\n)$/.test(decode(bytes)) ? line : `\n${line}`;
  const added = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  try {
    appendFileSync(path, encoding === "utf-16be" ? added.swap16() : added, { flush: true });
  } catch (error) {
    throw fileFailure("write", path, error);
  }
}
