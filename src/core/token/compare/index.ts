/**
 * Compares what two tokens allow. It finds no gain only where it is certain of that: in doubt, the new one allows more.
 * `narrowing.ts` holds a new link to its parent by the same rules, less whatever the link inherits.
 */

import { offeredActions } from "../../caveats/entries.js";
import { allEntries, allWhereRules, valuesOfType } from "../../caveats/index.js";
import { type Chain, caveatsOf } from "../chain.js";
import { rightsOf } from "../rights.js";
import { CallComparison } from "./calls.js";
import type { Comparing, Gain } from "./gain.js";
import { boundGains, decayGains, decayPanelGains, quorumGains, reachGains } from "./limits.js";

export type { Comparing, Gain, SampleCall } from "./gain.js";

/** Stands for each action that neither token names. */
const ANY_OTHER = "(any other action)";

/** Undefined if the token allows any action. */
function offeredBy(chain: Chain): string[] | undefined {
  const scoped = rightsOf(chain).actions?.map(({ name }) => name);
  const lists = allEntries(caveatsOf(chain.links)).map(offeredActions);
  return (scoped ?? lists[0])?.filter((action) => lists.every((list) => list.includes(action)));
}

function namedIn({ links }: Chain): string[] {
  const caveats = caveatsOf(links);
  return [
    ...[...valuesOfType(caveats, "arg"), ...allWhereRules(caveats), ...valuesOfType(caveats, "approval")].flatMap(
      ({ actions = [] }) => actions,
    ),
    ...valuesOfType(caveats, "scope_decay").flatMap(({ classes }) => Object.keys(classes)),
  ];
}

/** The same words for several actions are one gain. */
function merged(gains: readonly Gain[]): Gain[] {
  const byWords = new Map<string, Gain>();
  for (const gain of gains) {
    const words = JSON.stringify([gain.now, gain.was]);
    byWords.set(words, { ...gain, suspects: [...(byWords.get(words)?.suspects ?? []), ...(gain.suspects ?? [])] });
  }
  return [...byWords.values()];
}

/** Each way in which `next` may allow more than `old`, from `now` on. Who holds them is not compared. */
export function gainsOver(old: Chain, next: Chain, now: number, comparing: Comparing = {}): Gain[] {
  const [before, after] = [offeredBy(old), offeredBy(next)];
  const actions = after ?? [...new Set([...(before ?? []), ...namedIn(old), ...namedIn(next), ANY_OTHER])];
  const isNew = (action: string): boolean => before?.includes(action) === false;
  const shared = actions.filter((action) => !isNew(action));
  const calls = new CallComparison(old, next, comparing);
  const bounds = boundGains(old, next, actions).map(({ probes, ...gain }) => ({
    ...gain,
    suspects: shared.slice(0, 8).flatMap((action) => probes.flatMap((probe) => calls.suspects(action, [], probe))),
  }));
  const ofHumans = shared.flatMap((action) =>
    [...quorumGains(old, next, action), ...decayGains(old, next, action)].map((gain) => ({
      ...gain,
      suspects: calls.suspects(action),
    })),
  );
  return merged([
    ...actions.flatMap((action) => calls.gainsIn(action, isNew(action))),
    ...calls.lostDenies(after),
    ...bounds,
    ...ofHumans,
    ...decayPanelGains(old, next),
    ...reachGains(old, next, now),
  ]);
}
