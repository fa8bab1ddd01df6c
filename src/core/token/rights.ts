/** What a chain allows when all its links are taken together. It is for showing and minting, and `decide` never reads it. */

import { instant } from "../base/time.js";
import { type ActionClasses, checkDecay, classIn, strictest } from "../caveats/decay.js";
import type { ActionClass } from "../caveats/definition.js";
import { type Caveat, caveatLines, definitionOf, describeCaveat, entriesOf, valuesOfType } from "../caveats/index.js";
import { type Chain, caveatsOf, type Link } from "./chain.js";

export interface Rights {
  /** Undefined where no link limits them. */
  readonly actions:
    | readonly { readonly name: string; readonly class: ActionClass; readonly needsHuman: boolean }[]
    | undefined;
  readonly audiences: readonly string[] | undefined;
  readonly expiresAt: number | undefined;
  readonly notBefore: number | undefined;
  /** Further hops allowed; negative if the chain is already too long. */
  readonly depth: number | undefined;
  /** Every other limit, in plain words. */
  readonly limits: readonly string[];
}

/**
 * Every class that an action is given. Only the root link, or the `base` that a verifier holds, can make it less than
 * a write; a link lower down can only add to the set.
 */
export function classesOf({ links }: Chain, action: string, base: ActionClasses = {}): Set<ActionClass> {
  const given = (link: Link): ActionClass[] =>
    valuesOfType(link.caveats, "scope_decay").map(({ classes }) => classIn(classes, action) ?? "write");
  const classes = new Set<ActionClass>();
  for (const link of links) for (const name of given(link)) classes.add(name);
  const own = classIn(base, action);
  if (own || given(links[0] as Link).length === 0) classes.add(own ?? "write");
  return classes;
}

/** The arguments whose values some caveat constrains for this action. */
export function constrainedArguments({ links }: Chain, action: string): string[] {
  const names = caveatsOf(links).flatMap((caveat) => definitionOf(caveat).constrains?.(caveat.value, action) ?? []);
  return [...new Set(names)];
}

function common(lists: readonly string[][]): string[] | undefined {
  const sets = lists.map((list) => new Set(list));
  return sets[0] && [...sets[0]].filter((name) => sets.every((set) => set.has(name)));
}

/** The verifiers that every link allows, or undefined if no link limits them. */
export function audiencesOf({ links }: Chain): string[] | undefined {
  return common(valuesOfType(caveatsOf(links), "audience"));
}

const least = (numbers: number[]): number | undefined => (numbers.length > 0 ? Math.min(...numbers) : undefined);

const SUMMARISED: readonly Caveat["type"][] = [
  "action_scope",
  "audience",
  "expires_at",
  "not_before",
  "max_depth",
  "scope_decay",
  "any_resource",
  "intent",
  "name",
  "entries",
  "shell_entries",
];

const FAMILIES: readonly (readonly Caveat["type"][])[] = [["resource", "resource_in"], ["max_cost"]];

/** Leaves out a bound that the last of its family lies within. */
function withoutImplied(caveats: readonly Caveat[]): Caveat[] {
  const lasts = FAMILIES.map((family) => ({ family, last: caveats.findLast(({ type }) => family.includes(type)) }));
  return caveats.filter((caveat) => {
    const last = lasts.find(({ family }) => family.includes(caveat.type))?.last;
    return !last || last === caveat || definitionOf(last).widens(last.value, caveat);
  });
}

/** A call must pass the entries of every link, so where several have them, each line says whose it is. */
function entryLines({ links }: Chain): string[] {
  const lists = links.flatMap(({ number, caveats }) =>
    caveats.filter(entriesOf).map((caveat) => ({ number, lines: caveatLines(caveat) })),
  );
  return lists.flatMap(({ number, lines }) =>
    lines.map((line) => (lists.length > 1 ? `link ${number}: ${line}` : line)),
  );
}

export function rightsOf(chain: Chain): Rights {
  const caveats = caveatsOf(chain.links);
  const hops = chain.leaf.hop;
  const tables = valuesOfType(caveats, "scope_decay");
  const starts = valuesOfType(caveats, "not_before").map(instant);
  return {
    actions: common(valuesOfType(caveats, "action_scope"))?.map((action) => {
      const classes = classesOf(chain, action);
      const needsHuman = tables.some((table) => checkDecay(table.hops, { action, classes, hops }));
      return { name: action, class: strictest(classes), needsHuman };
    }),
    audiences: audiencesOf(chain),
    expiresAt: least(valuesOfType(caveats, "expires_at").map(instant)),
    notBefore: starts.length > 0 ? Math.max(...starts) : undefined,
    depth: least(
      chain.links.flatMap((link) =>
        valuesOfType(link.caveats, "max_depth").map((depth) => Number(depth) - (hops - link.hop)),
      ),
    ),
    limits: [
      ...entryLines(chain),
      ...new Set(withoutImplied(caveats.filter(({ type }) => !SUMMARISED.includes(type))).map(describeCaveat)),
    ],
  };
}
