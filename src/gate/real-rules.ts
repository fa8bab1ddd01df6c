/** Trying rules on the places that paths really lead to, through symbolic links and other spellings of a name. */

import { RULES_VERSION } from "../core/base/rules-version.js";
import type { Arguments } from "../core/caveats/arguments.js";
import { type RuleTests, testsOn } from "../core/caveats/entries.js";
import { pathKey } from "../core/caveats/paths-and-hosts.js";
import { type Condition, denyTestOf, ruleAdmits } from "../core/caveats/rules/index.js";
import { readingsOf } from "../core/caveats/rules/readings.js";
import { isList } from "../core/json/value.js";
import type { RealPaths } from "../system/real-path.js";

const asFolder = (path: string): string => path.replace(/\/?$/, "/");

/**
 * The real folders that a rule's folders stand for. A folder that the disk has only in another Unicode form stands for
 * that one. If a rule spells one name in two forms and the disk has both, only the first counts.
 */
function realFolders(paths: RealPaths, folders: readonly string[]): string[] {
  const real = (path: string): string => paths.of(path)[0] as string;
  const meant = new Map<string, string>();
  return folders.flatMap((folder) => {
    const written = real(folder);
    const found = paths.of(folder).length > 1 ? real(paths.spelling(folder)) : written;
    if (!meant.has(folder.normalize())) meant.set(folder.normalize(), found);
    return meant.get(folder.normalize()) === found ? [written, found] : [];
  });
}

const isInside = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => asFolder(path).startsWith(asFolder(folder)));

/** Says why a path may lead out of the folders. Undefined if each place that it leads to is in one of them. */
export function wayOut(paths: RealPaths, path: string, folders: readonly string[]): string | undefined {
  const unknown = "whose real path is not known to be in the folder";
  try {
    const homes = realFolders(paths, folders);
    const outside = paths.of(path).find((real) => !isInside(real, homes));
    if (outside === undefined) return undefined;
    const isTwin = isInside(
      outside.normalize(),
      homes.map((home) => home.normalize()),
    );
    return isTwin ? "which is in another folder, whose name differs only in its Unicode form (NFC or NFD)" : unknown;
  } catch {
    return unknown;
  }
}

/** A rule's own folders may be reached through links too, so it covers them both as written and as they really are. */
function withRealBases(paths: RealPaths, rule: Condition): Condition {
  if (rule.rule === "under") return { ...rule, folders: [...rule.folders, ...realFolders(paths, rule.folders)] };
  if (rule.rule !== "matches") return rule;
  const withReal = (globs: string[]): string[] => [...globs, ...globs.flatMap(realGlob)];
  const realGlob = (glob: string): string | never[] => {
    const base = /^\/[^*]*(?=\/|$)/.exec(glob)?.[0];
    const found = base && (paths.of(base)[0] as string);
    return base && found && !found.includes("*") ? found + glob.slice(base.length) : [];
  };
  return { ...rule, globs: withReal(rule.globs), except: rule.except && withReal(rule.except) };
}

/** The absolute paths among a rule's readings. Where a relative one starts, only the tool knows. */
function pathsFor({ rule, name }: Condition, args: Arguments): string[] {
  if (rule === "runs" || rule === "host" || rule === "range") return [];
  const values = readingsOf(args, name).values.flatMap((value) => (isList(value) ? value : [value]));
  return [...new Set(values)].filter((value): value is string => pathKey(value) !== undefined);
}

/** A rule holds only if it holds for the real paths too, and a deny rule matches if it matches either. */
export function realTests(paths: RealPaths, args: Arguments): RuleTests {
  const written = testsOn(args);
  const elsewhere = (path: string): string[] => paths.of(path).filter((real) => pathKey(real) !== pathKey(path));
  const orElse = (doubt: boolean, test: () => boolean): boolean => {
    try {
      return test();
    } catch {
      // A path that cannot be followed could lead anywhere.
      return doubt;
    }
  };
  const holdsReally = (rule: Condition): boolean => {
    const given = pathsFor(rule, args);
    const real = withRealBases(paths, rule);
    return given.flatMap(elsewhere).every((path) => ruleAdmits(real, path));
  };
  const deniesReally = (rule: Condition): boolean => {
    const given = pathsFor(rule, args);
    return [...given, ...given.flatMap(elsewhere)].some(denyTestOf(withRealBases(paths, rule), RULES_VERSION));
  };
  return {
    args,
    holds: (rule) => written.holds(rule) && orElse(false, () => holdsReally(rule)),
    denies: (rule) => written.denies(rule) || orElse(true, () => deniesReally(rule)),
  };
}
