/** A folder's name can look the same in two Unicode forms, and a rule allows only the spellings that it lists. */
import { valuesOfType } from "../core/caveats/index.js";
import { ruleAdmits } from "../core/caveats/rules/index.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import { RealPaths } from "../system/real-path.js";

/** The spellings that this disk shows to be one folder. Empty if the disk cannot be examined. */
function otherSpellings(paths: RealPaths, folder: string): string[] {
  try {
    const onDisk = paths.spelling(folder);
    return [onDisk, folder.normalize("NFC")].filter((other) => paths.spelling(other) === onDisk);
  } catch {
    return [];
  }
}

/**
 * The folders as they were typed, and then as this disk spells them and in NFC, where those name the same folder. A
 * spelling that the parent token does not allow is left out.
 */
export function withSpellings(folders: readonly string[], parent?: Chain): string[] {
  const paths = new RealPaths();
  const above = valuesOfType(caveatsOf(parent?.links ?? []), "arg").filter((rule) => rule.rule === "under");
  const others = folders.flatMap((folder) =>
    otherSpellings(paths, folder).filter((other) =>
      above.every((rule) => ruleAdmits(rule, other) || !ruleAdmits(rule, folder)),
    ),
  );
  return [...new Set([...folders, ...others])];
}
