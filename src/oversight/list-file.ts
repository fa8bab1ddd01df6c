/** A revocation list on disk. Lines are only ever appended, so that two writers lose nothing. */
import { appendFileSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { within } from "../core/base/refusal.js";
import { escapeControls } from "../core/base/text.js";
import { MILLISECONDS } from "../core/base/time.js";
import type { AnySigner } from "../core/crypto/identity.js";
import type { Signed } from "../core/crypto/statement.js";
import { writeJson } from "../core/json/write.js";
import { parseRevocationList, type RevocationList, type Seal, sealList } from "../core/statements/revocation-list.js";
import { decode, exists, fileFailure, readBytes, readText } from "../system/files.js";
import { watched } from "../system/watched.js";

/** A root seals only a list that is there: a mistyped name must not become a sealed, empty list. */
export function readList(path: string, bytes: Buffer = readBytes(path)): RevocationList {
  return parseRevocationList(
    within(path, () => decode(bytes), "revocations_unusable"),
    path,
  );
}

/** Refuses a file that is not a sound list, and writes in the encoding that the file has. */
export function appendToList(path: string, { wire }: Signed): void {
  const line = `${escapeControls(writeJson(wire))}\n`;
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

/** Seals the list in a file, as a root: it signs that the list is whole, and current for `ttl` milliseconds. */
export async function sealListFile(root: AnySigner, path: string, ttl: number = MILLISECONDS.d): Promise<Seal> {
  const now = Date.now();
  const seal = await sealList(root, readList(path), { now, expiresAt: now + ttl });
  appendToList(path, seal);
  return seal;
}

/** For a gate's `lists` option. Each file is read again whenever it changes, and `-` is stdin. */
export async function watchLists(paths: readonly string[] = []): Promise<() => RevocationList[]> {
  const piped = paths.includes("-") ? [parseRevocationList(await readText("-"), "stdin")] : [];
  const files = paths
    .filter((path) => path !== "-")
    .map((path) => watched(path, (list) => parseRevocationList(list, path)));
  return () => [...piped, ...files.map((read) => read())];
}
