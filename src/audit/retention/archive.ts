/** An archive's file: a gzipped custody log that is on the disk, whole and read back, before anything relies on it. */

import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { attempt, Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import type { Prune } from "../../core/statements/retention.js";
import { openRecord } from "../../ledger/records/record.js";
import { syncFolder } from "../../ledger/stores/sync-folder.js";
import { fileFailure, nameOf } from "../../system/files.js";
import { replaceFile } from "../../system/save.js";
import { archiveLines } from "../check/archives.js";

/** An archive, and how many records come before it. */
export type ArchiveFile = { readonly path: string; readonly after: number };

export const prefixOf = (ledger: string): string => `${sha256(ledger).slice(0, 8)}-`;

/** Two archives have one name only if they hold the same records, so no prune can replace what another wrote. */
export function archiveName(ledger: string, first: number, last: number, head: string): string {
  const numbers = [first, last].map((seq) => String(seq).padStart(10, "0"));
  return `${prefixOf(ledger)}${numbers.join("-")}-${head.slice(0, 16)}.jsonl.gz`;
}

function makeFolder(folder: string): void {
  const made = mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (made === undefined) return;
  for (let at = folder; at.length >= made.length; at = dirname(at)) syncFolder(dirname(at));
}

const textOf = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join("");

const differs = (path: string): Refusal =>
  new Refusal("unreadable", `the archive ${nameOf(path)} does not hold what was written to it`);

/** Writes the lines that `produce` gives. If that throws, the file is left as it was. */
export async function writeArchive(
  path: string,
  produce: (write: (lines: readonly string[]) => Promise<void>) => Promise<void>,
): Promise<void> {
  const folder = resolve(dirname(path));
  const written = createHash("sha256");
  const read = createHash("sha256");
  try {
    makeFolder(folder);
    const fill = (write: (bytes: Buffer) => Promise<void>): Promise<void> =>
      produce(async (lines) => {
        const text = textOf(lines);
        written.update(text);
        if (text) await write(gzipSync(text));
      });
    await replaceFile(path, fill, 0o600);
    syncFolder(folder);
  } catch (error) {
    throw fileFailure("write the archive", path, error);
  }
  for await (const batch of archiveLines(path)) read.update(textOf(batch.map(({ text }) => text)));
  if (read.digest("hex") !== written.digest("hex")) throw differs(path);
}

/** Throws unless the folder has a prune's own archive, with an unbroken chain of records up to its head. */
export async function checkArchive({ payload: { archives, size, head } }: Prune, folder: string): Promise<void> {
  const path = join(folder, archives.at(-1)?.file ?? "");
  let last: string | undefined;
  for await (const batch of archiveLines(path, size - (archives.at(-2)?.last ?? 0))) {
    for (const { text } of batch) {
      // A record's id covers its signature, which the audit checked.
      const record = attempt(() => openRecord(text, () => true));
      if (record instanceof Refusal || (last && record.payload.prev !== last)) throw differs(path);
      last = record.id;
    }
  }
  if (last !== head) throw differs(path);
}
