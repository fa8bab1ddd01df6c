/** What stopped runs leave in a folder of archives: drafts, and whole archives that no prune names. */

import { readdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Prune } from "../../core/statements/retention.js";
import { exists } from "../../system/files.js";
import { type ArchiveFile, prefixOf } from "./archive.js";

const namesIn = (folder: string): string[] => (exists(folder) ? readdirSync(folder) : []);

const isDraft = (name: string, prefix: string): boolean => name.startsWith(`.${prefix}`) && name.endsWith(".tmp");

const isArchive = (name: string, prefix: string): boolean => name.startsWith(prefix) && name.endsWith(".jsonl.gz");

/** The records that the name of an archive, or of its draft, says that it holds. */
function rangeOf(name: string): { first: number; last: number } {
  const [, first, last] = /-(\d{10,})-(\d{10,})-/.exec(name) ?? [];
  return { first: Number(first), last: Number(last) };
}

const covers = (name: string, seq: number): boolean => rangeOf(name).first <= seq && seq <= rangeOf(name).last;

function removeFrom(folder: string, isMeant: (name: string) => boolean): number {
  const names = namesIn(folder).filter(isMeant);
  for (const name of names) rmSync(join(folder, name), { force: true });
  return names.length;
}

/** Removes the drafts that may hold a record, and gives their number. A run that is still writing one then fails. */
export function removeDraftsWith(folder: string, ledger: string, seq: number): number {
  let removed = removeFrom(folder, (name) => isDraft(name, prefixOf(ledger)) && covers(name, seq));
  // The draft of an archive that is a link lies beside the link's target.
  for (const { path } of archivesWith(folder, ledger, seq).filter(({ path }) => exists(path))) {
    const target = realpathSync(path);
    removed += removeFrom(dirname(target), (name) => isDraft(name, basename(target)));
  }
  return removed;
}

/** Every archive in the folder that may hold a record, whether or not a prune names it. */
export function archivesWith(folder: string, ledger: string, seq: number): ArchiveFile[] {
  return namesIn(folder)
    .filter((name) => isArchive(name, prefixOf(ledger)) && covers(name, seq))
    .map((name) => ({ path: join(folder, name), after: rangeOf(name).first - 1 }));
}

/**
 * Removes the drafts that killed runs left in a folder, and gives the finished files of this ledger that no prune names.
 * Those stay, because a copy of the ledger may rely on them.
 */
export function tidyFolder({ payload: { ledger, archives } }: Prune, folder: string): string[] {
  const prefix = prefixOf(ledger);
  removeFrom(folder, (name) => isDraft(name, prefix));
  return namesIn(folder)
    .filter((name) => isArchive(name, prefix) && archives.every(({ file }) => file !== name))
    .map((name) => join(folder, name));
}
