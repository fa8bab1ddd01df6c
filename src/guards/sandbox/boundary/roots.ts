/** The files and folders of this machine that a token shares with a run. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Condition } from "../../../core/caveats/rules/index.js";
import { entryAt, foldersAbove, isInAny, wayTo } from "./paths.js";
import { startOf, stemOfGlob, stemsOf } from "./reach.js";
import type { FileRights } from "./rights.js";
import { KERNEL_FOLDERS, OWN_FOLDERS } from "./system.js";

/** A folder that is allowed only in part is shared entry by entry, and each entry is a mount. */
const MOST_ENTRIES = 500;
const MOST_FOLDERS_SEARCHED = 5000;

const startsOf = (rule: Condition): string[] => stemsOf(rule)?.flatMap(({ stem }) => startOf(stem, rule) ?? []) ?? [];

/** Where a `deny` gives a place back. */
const sparedBy = (rule: Condition): string[] =>
  rule.rule === "matches" ? (rule.except ?? []).flatMap((glob) => startOf(stemOfGlob(glob), rule) ?? []) : [];

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // What cannot be listed is not shared.
    return [];
  }
}

/** The places that all these rights allow. What a `deny` takes out of them is for the survey to find. */
export function rootsOf(all: readonly FileRights[], note: (message: string) => void): string[] {
  const allowing = all.flatMap(({ limits }) => limits.flat(2));
  const named = [...allowing.flatMap(startsOf), ...all.flatMap(({ denials }) => denials.flat().flatMap(sparedBy))];
  const allows = (path: string): boolean => all.every((rights) => rights.allows(path));
  const isWhole = (folder: string): boolean => all.every((rights) => rights.allowsAllIn(folder));
  const roots = new Set<string>();
  let entries = 0;
  let searched = 0;

  const share = (path: string): void => {
    const entry = entryAt(path);
    if (!entry || isInAny(path, KERNEL_FOLDERS)) return;
    if (entry.isFile() && allows(path)) roots.add(path);
    if (!entry.isDirectory()) return;
    if (isWhole(path) && path !== "/") {
      if (allows(path) && !OWN_FOLDERS.includes(path)) roots.add(path);
      return;
    }
    if (!all.every((rights) => rights.mayAllowIn(path)) || OWN_FOLDERS.includes(path)) return;
    if (entries > MOST_ENTRIES || ++searched > MOST_FOLDERS_SEARCHED) return;
    const before = roots.size;
    for (const name of namesIn(path)) share(join(path, name));
    if (!isWhole(path)) entries = Math.max(entries, roots.size - before);
  };

  for (const start of new Set(isWhole("/") ? ["/", ...named] : named)) {
    const isShared = foldersAbove(start).some((folder) => roots.has(folder)) && foldersAbove(start).every(allows);
    if (isShared || wayTo(start).links.length > 0) continue;
    entries = 0;
    const before = roots.size;
    share(start);
    if (entries > MOST_ENTRIES || searched > MOST_FOLDERS_SEARCHED) {
      for (const root of [...roots].slice(before)) roots.delete(root);
      note(`a rule picks too many single files in ${start} for the sandbox, so it gives none; name their folders`);
    } else if (entries > 0)
      note(
        `only some of ${start} is allowed, so the program gets what is there now, and can make nothing new beside it`,
      );
  }
  const floats = (rule: Condition): boolean => startsOf(rule).length === 0;
  if (
    !isWhole("/") &&
    all.every(({ limits }) => limits.every((choices) => choices.some((rules) => rules.every(floats))))
  )
    note(
      "an entry names its files by a glob with no folder, so it gives the sandbox none; add a rule such as path under FOLDER",
    );
  return [...roots];
}
