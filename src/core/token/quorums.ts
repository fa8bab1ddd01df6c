/** Whose approval a call under a chain can use. */

import { eligible, type Panel } from "../caveats/approval.js";
import { Arguments } from "../caveats/arguments.js";
import { checkDecay } from "../caveats/decay.js";
import { askingEntries, type Entries, type GrantEntry, panelOf, testsOn } from "../caveats/entries.js";
import { entriesOf, valuesOfType } from "../caveats/index.js";
import type { Did } from "../crypto/identity.js";
import type { Json } from "../json/value.js";
import { type Chain, caveatsOf, holdersFrom, type Link } from "./chain.js";
import { classesOf } from "./rights.js";

/** With no `args`, it stands for any call of the action. */
export interface AskedCall {
  readonly action: string;
  readonly args?: Json;
  readonly touches?: NonNullable<Arguments["disk"]> & { readonly variants?: readonly Json[] };
}

/** The keys whose approval counts against one caveat. */
export interface Answerers {
  readonly type: string;
  readonly keys: readonly Did[];
}

/** With only the approvers who count under this link. Undefined stands for the root. */
export function panelUnder(chain: Chain, link: Link, panel: Panel | undefined): Panel | undefined {
  return panel && { approvers: eligible(panel, holdersFrom(chain.links, link)), threshold: panel.threshold };
}

export function decayPanelOf(chain: Chain): Panel | undefined {
  const first = chain.links[0] as Link;
  return panelUnder(chain, first, valuesOfType(first.caveats, "decay_approvers")[0]);
}

/** The verifier reads a call in each of these ways, and any of them may meet an `ask` entry. */
function asksMet(entries: Entries, { action, args, touches }: AskedCall): GrantEntry[] {
  if (args === undefined) return (entries.ask ?? []).filter(({ actions }) => actions.includes(action));
  return [args, ...(touches?.variants ?? [])]
    .flatMap((read) => [...new Set([undefined, touches])].map((disk) => ({ read, disk })))
    .flatMap(({ read, disk }) => (["any", []] as const).map((beliefs) => new Arguments(read, undefined, beliefs, disk)))
    .flatMap((read) => askingEntries(entries, action, testsOn(read)).map(({ entry }) => entry));
}

function inLink(chain: Chain, link: Link, call: AskedCall): Answerers[] {
  const keysOf = (panel: Panel | undefined): Did[] => panelUnder(chain, link, panel)?.approvers ?? [chain.root];
  return link.caveats.flatMap((caveat) => {
    const { type } = caveat;
    if (type === "approval")
      return caveat.value.actions.includes(call.action) ? { type, keys: keysOf(caveat.value) } : [];
    const entries = entriesOf(caveat);
    if (!entries?.ask) return [];
    const asks = entries.ask.some(panelOf) ? asksMet(entries, call) : entries.ask;
    return { type, keys: asks.flatMap((entry) => keysOf(panelOf(entry))) };
  });
}

export function answerersOf(chain: Chain, call: AskedCall): Answerers[] {
  const panel = decayPanelOf(chain);
  const place = { action: call.action, classes: classesOf(chain, call.action), hops: chain.leaf.hop };
  const isDecayed = valuesOfType(caveatsOf(chain.links), "scope_decay").some(({ hops }) => checkDecay(hops, place));
  const others = panel && isDecayed ? panel.approvers : [];
  return [
    ...chain.links.flatMap((link) => inLink(chain, link, call)),
    { type: "scope_decay", keys: [chain.root, ...others] },
  ];
}
