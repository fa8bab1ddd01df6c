/** Step 10: every caveat of every link. */

import { clip, graver, Refusal } from "../base/refusal.js";
import { Arguments, type Vouching } from "../caveats/arguments.js";
import type { ActionClass, Consent, Fault, Situation, Usage } from "../caveats/definition.js";
import { type Caveat, definitionOf, describeCaveat } from "../caveats/index.js";
import { add } from "../json/decimal.js";
import type { Json } from "../json/value.js";
import { type Chain, holdersFrom, type Link, pointAt } from "../token/chain.js";

export interface CaveatContext {
  readonly action: string;
  readonly args: Json;
  readonly now: number;
  readonly audience: string | undefined;
  readonly classes: ReadonlySet<ActionClass>;
  /** What each link has been charged; undefined when this call will not be charged to a ledger. */
  readonly usage: ReadonlyMap<string, Usage> | undefined;
  readonly consent?: Consent;
  readonly beliefs?: readonly Vouching[];
  /** The version of the rules. The default is the current one. */
  readonly rules?: number;
  /** Which caveats to leave out, for a token without a call or for a call that is only observed. */
  readonly skips?: (caveat: Caveat) => boolean;
}

export const UNUSED: Usage = { uses: 0, spent: "0" };
/** What a link has been charged after one more call. */
export function charged({ uses, spent }: Usage = UNUSED, cost: string): Usage {
  return { uses: uses + 1, spent: add(spent, cost) };
}

export const NO_CONSENT: Consent = { byRoot: false, approvers: new Set(), deniers: new Set() };

function refusalFor({ code, message, hint, topic, allows }: Fault, link: Link, caveat: Caveat): Refusal {
  return new Refusal(code, message, {
    hint,
    topic,
    link: pointAt(link),
    caveat: { type: caveat.type, allows: clip(allows ?? describeCaveat(caveat), 400) },
  });
}

/** Returns the most serious refusal from any caveat. If two are equally serious, the one nearer the root is returned. */
export function checkCaveats({ links, leaf }: Chain, context: CaveatContext): Refusal | undefined {
  const { action, now, audience, classes, usage, skips, consent = NO_CONSENT } = context;
  const args = new Arguments(context.args, context.rules, context.beliefs);
  let gravest: Refusal | undefined;
  for (const link of links) {
    const situation: Situation = {
      action,
      args,
      now,
      audience,
      classes,
      hops: leaf.hop,
      hopsBelow: leaf.hop - link.hop,
      usage: usage && (usage.get(link.id) ?? UNUSED),
      consent,
      holders: () => holdersFrom(links, link),
    };
    for (const caveat of link.caveats) {
      const definition = definitionOf(caveat);
      const fault = skips?.(caveat) ? undefined : definition.check(caveat.value, situation);
      if (!fault) continue;
      gravest = graver(gravest, refusalFor(fault, link, caveat));
      if (gravest?.kind === "CaveatViolation") return gravest;
    }
  }
  return gravest;
}
