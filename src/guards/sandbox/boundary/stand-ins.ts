/** A mount needs something to stand on. So a path that may not be made gets an empty stand-in for as long as the run lasts. */

import { mkdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import type { Condition } from "../../../core/caveats/rules/index.js";
import { entryAt, foldersAbove } from "./paths.js";
import { startOf, stemsOf } from "./reach.js";
import type { FileRights } from "./rights.js";

export interface StandIn {
  readonly path: string;
  readonly isFolder: boolean;
}

function namedBy(rule: Condition): StandIn[] {
  return (stemsOf(rule) ?? []).flatMap(({ stem }) => {
    const path = startOf(stem, rule);
    // `under` names files too, and people write it so.
    return path ? { path, isFolder: stem.endsWith("/") && !/^\.env|.\.\w+$/.test(basename(path)) } : [];
  });
}

/** The paths that a `deny` names in full. */
export function deniedPaths(rights: FileRights): StandIn[] {
  return rights.denials
    .flat()
    .flatMap(namedBy)
    .filter(({ path }) => !rights.allows(path));
}

/** Makes a stand-in, and gives what it made, innermost first. Where this user cannot make it, nor can the program. */
export function make({ path, isFolder }: StandIn): string[] {
  const missing = [path, ...foldersAbove(path)].filter((place) => !entryAt(place));
  try {
    for (const place of missing.toReversed()) {
      if (place === path && !isFolder) writeFileSync(place, "", { flag: "wx" });
      else mkdirSync(place);
    }
  } catch {
    // The survey watches for it all the same.
  }
  return missing.filter(entryAt);
}
