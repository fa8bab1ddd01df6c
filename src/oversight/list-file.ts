/** A revocation list on disk. Lines are only ever appended, so that two writers lose nothing. */

import { isUtf8 } from "node:buffer";
import { appendFileSync } from "node:fs";
import { LIMITS } from "../core/base/limits.js";
import { Refusal, within } from "../core/base/refusal.js";
import { escapeControls } from "../core/base/text.js";
import { MILLISECONDS } from "../core/base/time.js";
import type { AnySigner } from "../core/crypto/identity.js";
import type { Signed } from "../core/crypto/statement.js";
import { writeJson } from "../core/json/write.js";
import {
  idsIn,
  parseListSoFar,
  parseRevocationList,
  type RevocationList,
  resealList,
  type Seal,
} from "../core/statements/revocation-list.js";
import { decode, exists, fileFailure, readBytes, readText } from "../system/files.js";
import { isWebUrl, plainUrl } from "../system/http-request.js";
import { convertToUtf8 } from "../system/save.js";
import { watched } from "../system/watched.js";
import { followList } from "./list-url.js";

/** A root seals only a list that is there: a mistyped name must not become a sealed, empty list. */
export function readList(path: string, bytes: Buffer = readBytes(path)): RevocationList {
  return parseListSoFar(
    within(path, () => decode(bytes), "revocations_unusable"),
    path,
  );
}

/** Refuses a file that is not a sound list. A list in UTF-16 becomes UTF-8 first. */
export function appendToList(path: string, { wire }: Signed): void {
  const line = `${escapeControls(writeJson(wire))}\n`;
  const bytes = exists(path) ? readBytes(path) : Buffer.alloc(0);
  readList(path, bytes);
  const text = decode(bytes);
  const added = text === "" || text.endsWith("\n") ? line : `\n${line}`;
  if (Math.max(bytes.length, Buffer.byteLength(text)) + Buffer.byteLength(added) > LIMITS.bytes) {
    throw new Refusal(
      "revocations_unusable",
      `${path} is full: no verifier reads a list of over ${LIMITS.bytes / 2 ** 20} MiB`,
      {
        hint: "start a second list, and give verifiers both",
      },
    );
  }
  if (!isUtf8(bytes)) convertToUtf8(path);
  try {
    appendFileSync(path, added, { flush: true });
  } catch (error) {
    throw fileFailure("write", path, error);
  }
}

/** Seals the list in a file, as a root: it signs that the list is whole, and current for `ttl` milliseconds. */
export async function sealListFile(
  root: AnySigner,
  path: string,
  ttl: number = MILLISECONDS.d,
): Promise<{ seal: Seal; covers: number }> {
  const list = readList(path);
  const now = Date.now();
  const seal = await resealList(root, list, { now, expiresAt: now + ttl });
  appendToList(path, seal);
  return { seal, covers: idsIn(list).length };
}

/**
 * For a gate's `lists` option. Each file is read again whenever it changes, each URL is fetched again twice a minute,
 * and `-` is stdin.
 */
export async function watchLists(paths: readonly string[] = []): Promise<() => RevocationList[]> {
  const piped = paths.includes("-") ? [parseRevocationList(await readText("-"), "stdin")] : [];
  const follow = async (path: string): Promise<() => RevocationList> =>
    isWebUrl(path) ? followList(plainUrl(path)) : watched(path, (text) => parseRevocationList(text, path));
  const files = await Promise.all(paths.filter((path) => path !== "-").map(follow));
  return () => [...piped, ...files.map((read) => read())];
}
