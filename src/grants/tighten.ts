/** Adding limits to a grant file's, as flags beside `--grant` do. */

import { usage } from "../core/base/usage.js";
import { compare } from "../core/json/decimal.js";
import type { JsonNumber } from "../core/json/value.js";
import type { Grant } from "../core/mint/grant.js";

/** For each limit that is a number, which way is tighter. */
const TIGHTER: Readonly<Record<string, number>> = {
  expiresAt: -1,
  depth: -1,
  maxCost: -1,
  maxUses: -1,
  budget: -1,
  notBefore: 1,
};

const FIELD_NAMES: Readonly<Record<string, string>> = {
  expiresAt: "lifetime",
  audiences: "audience",
  resources: "resource",
};

/** Both grants' limits at once. It refuses where one would have to replace the other, and so have no effect. */
export function tightened(base: Grant, extra: Grant): Grant {
  if (extra.actions ?? extra.read ?? extra.reversible)
    throw usage("a grant file's entries name its actions, so no others can be added");
  const merged: Record<string, unknown> = { ...base };
  for (const [name, value] of Object.entries(extra).filter(([, given]) => given !== undefined)) {
    const held = merged[name];
    const sign = TIGHTER[name];
    if (name === "rules" || name === "caveats") merged[name] = [...(base[name] ?? []), ...value];
    else if (held === undefined || (sign && compare(value, held as JsonNumber) * sign >= 0)) merged[name] = value;
    else {
      const field = FIELD_NAMES[name] ?? name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
      throw usage(
        `the grant file gives its own ${field}, which a flag ${sign ? "can only tighten" : "cannot replace"}`,
      );
    }
  }
  return merged;
}
