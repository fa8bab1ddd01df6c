/** Where the paths in a call's arguments lead, and the folders in its token's rules. */

import { conditionsOf } from "../../core/caveats/entries.js";
import { definitionOf, entriesOf } from "../../core/caveats/index.js";
import { pathKey } from "../../core/caveats/paths-and-hosts.js";
import { foldersOf, LONGEST_PATH } from "../../core/caveats/rules/real-paths.js";
import { isList, isObject, type Json } from "../../core/json/value.js";
import type { Touches } from "../../core/statements/touches.js";
import { type Chain, caveatsOf } from "../../core/token/chain.js";
import { RealPaths } from "../../system/real-path.js";

type Places = Record<string, readonly string[]>;

/** A gate's kernel may have a rule on any argument, so every text that is an absolute path counts. */
function collectPaths(value: Json | undefined, found: Set<string>): void {
  if (typeof value === "string" && value.startsWith("/") && pathKey(value) !== undefined) found.add(value);
  if (isList(value) || isObject(value)) for (const item of Object.values(value)) collectPaths(item, found);
}

/** Empty if the path cannot be followed. */
function orNowhere(follow: () => string[]): string[] {
  try {
    return [...new Set(follow())];
  } catch {
    return [];
  }
}

const leadsElsewhere = (path: string, places: readonly string[]): boolean =>
  places.length !== 1 || pathKey(places[0] as string) !== pathKey(path);

function foldersNamedBy({ links }: Chain, action: string): Set<string> {
  const rules = caveatsOf(links).flatMap((caveat) => {
    const allowing = definitionOf(caveat).choices?.(caveat.value, action).flat() ?? [];
    return [...allowing, ...(entriesOf(caveat)?.deny?.flatMap(conditionsOf) ?? [])];
  });
  return new Set(rules.flatMap(foldersOf));
}

/** A folder that the disk has only in another Unicode form stands for that one too. */
function realFolders(folders: Iterable<string>, disk: RealPaths): Places {
  const found: Places = {};
  for (const folder of folders) {
    const places = orNowhere(() => {
      const [real, twin] = disk.of(folder);
      return twin === undefined ? [real as string] : [real as string, disk.of(disk.spelling(folder))[0] as string];
    });
    // That two spellings of a name are two folders is worth saying, though each leads to itself.
    if (leadsElsewhere(folder, places) || folder.normalize("NFC") !== folder.normalize("NFD")) found[folder] = places;
  }
  return found;
}

const unlessEmpty = (places: Places): Places | undefined => (Object.keys(places).length > 0 ? places : undefined);

/**
 * Adds to what a guard already knows of a call: where the paths in its arguments lead, and where the folders in its
 * token's rules do. Undefined if there is nothing to say, as when every path is just where it seems to be.
 */
export function lookAtPaths(
  chain: Chain | undefined,
  { action, args }: { readonly action: string; readonly args: Json },
  known?: Touches,
  disk?: RealPaths,
): Touches | undefined {
  const named = new Set<string>();
  collectPaths(args, named);
  if (named.size === 0 && !known?.files) return known;
  const real = disk ?? new RealPaths();
  const followed = [...named].filter((path) => path.length <= LONGEST_PATH);
  const all = followed.map((path) => [path, orNowhere(() => real.of(path))] as const);
  const paths = unlessEmpty(Object.fromEntries(all.filter(([path, places]) => leadsElsewhere(path, places))));
  const folders = chain && unlessEmpty(realFolders(foldersNamedBy(chain, action), real));
  const isPlain = !paths && !folders && followed.length === named.size;
  return isPlain ? known : { ...known, paths, folders };
}
