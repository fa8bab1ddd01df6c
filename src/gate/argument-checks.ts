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

/** Whether each place that `path` leads to is in one of the folders. A path that cannot be followed is not. */
function leadsInto(paths: RealPaths, path: string, folders: readonly string[]): boolean {
  try {
    const homes = folders.map((folder) => asFolder(paths.of(folder)[0] as string));
    return paths.of(path).every((real) => homes.some((home) => asFolder(real).startsWith(home)));
  } catch {
    return false;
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
    const escaping = absolute.find((path) => !leadsInto(paths, path, rule.folders));
    if (escaping === undefined) continue;
    return new Refusal(
      "argument_not_allowed",
      `argument ${quote(rule.name)} may not be ${quote(escaping)}, whose real path is not known to be in the folder`,
      { caveat: { type: "arg", allows: clip(describeCaveat({ type: "arg", value: rule }), 400) } },
    );
  }
  return undefined;
}
