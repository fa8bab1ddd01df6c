/** A belief, hop by hop. */

import { type Belief, formatTime, writeJson } from "../../core/index.js";
import { type Line, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

export function beliefJson({ id, claim, source, confidence, expiresAt, links }: Belief): object {
  return {
    belief_id: id,
    claim,
    source,
    confidence,
    expires_at: formatTime(expiresAt),
    hops: links.map(({ id, signer, signedAt, payload: { confidence, expires_at, note = null, inputs = [] } }) => ({
      id,
      signer,
      confidence,
      note,
      inputs,
      signed_at: formatTime(signedAt),
      expires_at,
    })),
  };
}

export function beliefLines({ claim, links }: Belief, who: Names): Line[] {
  return [
    `the claim ${writeJson(claim)}`,
    ...links.flatMap(({ signer, payload: { confidence, expires_at, note, inputs = [] } }, at): Line[] => [
      [
        `  ${at === 0 ? "from" : "then"} ${who.full(signer)}, `,
        styled("bold", `confidence ${confidence}`),
        `, until ${expires_at}`,
      ],
      ...(note === undefined ? [] : [`       note: ${writeJson(note)}`]),
      ...inputs.map((hash) => `       rests on ${hash}`),
    ]),
  ];
}

/** Those that came with a call. */
export const attachedLines = (beliefs: readonly Belief[], who: Names): Line[] =>
  beliefs.flatMap((belief) => ["", "It relied on a belief:", ...beliefLines(belief, who)]);
