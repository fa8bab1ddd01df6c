/** Step 10: every caveat of every link. */

import { clip, graver, Refusal } from "../base/refusal.js";
import { Arguments, type Disk, type Vouching } from "../caveats/arguments.js";
import type { ActionClass, Consent, Fault, Situation, Usage } from "../caveats/definition.js";
import { type Caveat, definitionOf, describeCaveat } from "../caveats/index.js";
import { add } from "../json/decimal.js";
import type { Json } from "../json/value.js";
import type { Touches } from "../statements/touches.js";
import { type Chain, holdersFrom, type Link, pointAt } from "../token/chain.js";
import { decayPanelOf } from "../token/quorums.js";
import { checkImpliedCalls } from "./check-touches.js";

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
  readonly touches?: Touches;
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
export function checkCaveats(chain: Chain, context: CaveatContext): Refusal | undefined {
  const written = checkArguments(chain, context, undefined);
  const { touches } = context;
  if (!touches || written?.kind === "CaveatViolation") return written;
  return graver(written, checkTouched(chain, context, touches));
}

const since = (why: string, refusal: Refusal | undefined): Refusal | undefined =>
  refusal && new Refusal(refusal.code, `${why}: ${refusal.message}`, refusal.details);

/** What a guard says is judged apart from the call as it was signed, so it can never take a refusal away. */
function checkTouched(chain: Chain, context: CaveatContext, touches: Touches): Refusal | undefined {
  const skips = (caveat: Caveat): boolean => definitionOf(caveat).needs !== "args" || context.skips?.(caveat) === true;
  let gravest = since("going by where its paths lead", checkArguments(chain, { ...context, skips }, touches));
  for (const args of touches.variants ?? []) {
    const refusal = checkArguments(chain, { ...context, args, skips }, touches);
    gravest = graver(gravest, since("the call can be taken in another way", refusal));
  }
  for (const link of chain.links) {
    for (const caveat of link.caveats) {
      if (!skips(caveat)) gravest = graver(gravest, checkImpliedCalls(link, caveat, touches, context.rules));
    }
  }
  return gravest;
}

function checkArguments(chain: Chain, context: CaveatContext, disk: Disk | undefined): Refusal | undefined {
  const { links, leaf } = chain;
  const { action, now, audience, classes, usage, skips, consent = NO_CONSENT } = context;
  const args = new Arguments(context.args, context.rules, context.beliefs, disk);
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
      decayPanel: () => decayPanelOf(chain),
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
