/** What is left of a chain's uses and budget. */

import type { Usage } from "../caveats/definition.js";
import { valuesOfType } from "../caveats/index.js";
import { add, compare } from "../json/decimal.js";
import type { Chain } from "./chain.js";

export interface Remaining {
  readonly uses: number | null;
  /** Exact decimal text. */
  readonly budget: string | null;
}

/** The least that any link has left. */
export function remainingOf({ links }: Chain, usage: ReadonlyMap<string, Usage>): Remaining {
  const left = (type: "max_uses" | "budget", part: keyof Usage): string | undefined =>
    links
      .flatMap(({ id, caveats }) =>
        valuesOfType(caveats, type).map((limit) => add(limit, usage.get(id)?.[part] ?? 0, -1)),
      )
      .sort(compare)[0];
  const uses = left("max_uses", "uses");
  return { uses: uses === undefined ? null : Number(uses), budget: left("budget", "spent") ?? null };
}
