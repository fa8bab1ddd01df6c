/** Whose approval a call under a chain can use. */

import { eligible, type Panel } from "../caveats/approval.js";
import { Arguments } from "../caveats/arguments.js";
import { checkDecay } from "../caveats/decay.js";
import { askingEntries, type Entries, type GrantEntry, panelOf, testsOn } from "../caveats/entries.js";
import { entriesOf, valuesOfType } from "../caveats/index.js";
import type { Json } from "../json/value.js";
import { type Chain, caveatsOf, holdersFrom, type Link } from "./chain.js";
import { classesOf } from "./rights.js";

/** With no `args`, it stands for any call of the action. */
export interface AskedCall {
  readonly action: string;
  readonly args?: Json;
  readonly touches?: NonNullable<Arguments["disk"]> & { readonly variants?: readonly Json[] };
}

/** Who must answer for one caveat. With no panel it is the root, who can also answer for scope decay. */
export interface Asked {
  readonly type: string;
  readonly panel: Panel | undefined;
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

function inLink(chain: Chain, link: Link, call: AskedCall): Asked[] {
  return link.caveats.flatMap((caveat) => {
    const asked = (panel: Panel | undefined): Asked => ({ type: caveat.type, panel: panelUnder(chain, link, panel) });
    if (caveat.type === "approval") return caveat.value.actions.includes(call.action) ? asked(caveat.value) : [];
    const entries = entriesOf(caveat);
    return entries?.ask?.some(panelOf) ? [...new Set(asksMet(entries, call))].map(panelOf).map(asked) : [];
  });
}

/** The panels that a call may need. Where a token names none, the root answers. */
export function panelsAsked(chain: Chain, call: AskedCall): Asked[] {
  const panel = decayPanelOf(chain);
  const place = { action: call.action, classes: classesOf(chain, call.action), hops: chain.leaf.hop };
  const isDecayed = valuesOfType(caveatsOf(chain.links), "scope_decay").some(({ hops }) => checkDecay(hops, place));
  const forDecay = panel && isDecayed ? [{ type: "scope_decay", panel }] : [];
  return [...chain.links.flatMap((link) => inLink(chain, link, call)), ...forDecay];
}
