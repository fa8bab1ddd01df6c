/** Checks that guards share. The token's rules hold for the arguments as written, but not for what they lead to. */

import { clip, quote, Refusal } from "../core/base/refusal.js";
import { appliesTo } from "../core/caveats/arg.js";
import { describeCaveat, valuesOfType } from "../core/caveats/index.js";
import { pathKey } from "../core/caveats/paths-and-hosts.js";
import { field, type Json } from "../core/json/value.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import type { Call } from "../core/verify/inputs.js";
import { RealPaths } from "../system/real-path.js";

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
function wayOut(paths: RealPaths, path: string, folders: readonly string[]): string | undefined {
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

/** Holds each `under` rule to the real path. The message keeps to itself where the link leads. */
export function escapingPath({ links }: Chain, { action, args }: Required<Call>): Refusal | undefined {
  const paths = new RealPaths();
  for (const rule of valuesOfType(caveatsOf(links), "arg")) {
    if (rule.rule !== "under" || !appliesTo(rule, action)) continue;
    const given = [field(args, rule.name) ?? []].flat() as Json[];
    // Any other value is refused by the rule itself.
    const absolute = [...new Set(given)].filter((value): value is string => pathKey(value) !== undefined);
    const escaping = absolute.find((path) => wayOut(paths, path, rule.folders));
    if (escaping === undefined) continue;
    return new Refusal(
      "argument_not_allowed",
      `argument ${quote(rule.name)} may not be ${quote(escaping)}, ${wayOut(paths, escaping, rule.folders)}`,
      { caveat: { type: "arg", allows: clip(describeCaveat({ type: "arg", value: rule }), 400) } },
    );
  }
  return undefined;
}
