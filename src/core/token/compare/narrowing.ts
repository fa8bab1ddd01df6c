/** Checks that a new link only narrows. Minting refuses to sign one that does not, and an audit reports it. */

import { clip, Refusal } from "../../base/refusal.js";
import { type Caveat, definitionOf, describeCaveat } from "../../caveats/index.js";
import { type Link, pointAt } from "../chain.js";
import { widerRule } from "./wider-rules.js";

/** The first thing that a link at `hop`, with these caveats, asks for beyond what the links above it give. */
export function findWidening(above: readonly Link[], caveats: readonly Caveat[], hop: number): Refusal | undefined {
  for (const link of above) {
    for (const held of link.caveats) {
      const refuse = (message: string): Refusal =>
        new Refusal("would_widen", message, {
          link: pointAt(link),
          caveat: { type: held.type, allows: clip(describeCaveat(held), 400) },
          hint: `ask ${link.issuer} for a wider token; attenuate can only narrow`,
        });
      const depthLeft = held.type === "max_depth" ? Number(held.value) - (hop - link.hop) : Number.POSITIVE_INFINITY;
      if (depthLeft < 0) return refuse("the token may not be passed on any further");
      const wider = caveats.find((caveat) =>
        caveat.type === "max_depth"
          ? Number(caveat.value) > depthLeft
          : definitionOf(caveat).widens(caveat.value, held),
      );
      const excess = wider ? describeCaveat(wider) : caveats.map((caveat) => widerRule(caveat, held)).find(Boolean);
      if (excess) return refuse(`this asks for more than the parent gives: ${clip(excess, 400)}`);
    }
  }
  return undefined;
}
