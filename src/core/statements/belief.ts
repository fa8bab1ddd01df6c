/** A belief: a claim that its source signed, and each hop that passed it on. Along the way, confidence can only fall. */
import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { Refusal, within } from "../base/refusal.js";
import { clockReading, formatTime, instant } from "../base/time.js";
import type { Did } from "../crypto/identity.js";
import { type Statement, statementType } from "../crypto/statement.js";
import type { Verified } from "../crypto/verified.js";
import { compare } from "../json/decimal.js";
import { type Document, readDocument } from "../json/input.js";
import { anyJson, fraction, hex32, shaped, time } from "../json/shape.js";
import type { Json, JsonNumber } from "../json/value.js";
import { atMost, expectKind } from "../token/wire.js";
import { isKeyRevoked, type RevokedOrListed } from "./revocation.js";

export const BELIEF_LINK = statementType("belief/1", {
  /** The source's link has the claim. Each later one has the id of the link before it instead. */
  claim: v.optional(v.string()),
  parent: v.optional(hex32),
  confidence: fraction,
  expires_at: time,
  /** The SHA-256 of each thing that the signer's confidence rests on. */
  inputs: atMost(LIMITS.inputs, hex32),
  /** What is uncertain. */
  note: v.optional(v.string()),
});

export type BeliefLink = ReturnType<typeof BELIEF_LINK.open>;

/** The links, from the source down. */
export type BeliefWire = { readonly belief: readonly Statement[] };

/** A belief that is whole and genuine. Whether its source is one to trust is another matter. */
export interface Belief extends Verified {
  /** Its last link's. */
  readonly id: string;
  readonly claim: string;
  readonly source: Did;
  /** Its last link's, which is the least. */
  readonly confidence: JsonNumber;
  /** The earliest of its links' expiries. */
  readonly expiresAt: number;
  readonly links: readonly BeliefLink[];
  readonly wire: BeliefWire;
}

const beliefShape = v.strictObject({ belief: v.array(anyJson) });

export function rises(number: number, confidence: JsonNumber, above: JsonNumber): Refusal | undefined {
  if (compare(confidence, above) <= 0) return undefined;
  const message = `link ${number} claims a confidence of ${confidence}, and the link before it has ${above}`;
  return new Refusal("would_widen", message, {
    hint: "confidence can only fall; to be surer, sign the claim as its source",
  });
}

/** `openBelief`, for a value that came from `parseJson`. */
export function readBelief(value: Json): Belief {
  expectKind(value, "belief");
  const { belief } = shaped(beliefShape, value, "belief");
  if (belief.length > LIMITS.links) throw new Refusal("too_large", `the belief has more than ${LIMITS.links} links`);
  const links = belief.map((link, at) => within(`the belief's link ${at + 1}`, () => BELIEF_LINK.open(link)));
  const first = links[0];
  const last = links.at(-1);
  if (first?.payload.claim === undefined || first.payload.parent !== undefined || !last)
    throw new Refusal("link_mismatch", "the belief does not start with its source's claim");
  for (const [at, { payload }] of links.slice(1).entries()) {
    const before = links[at] as BeliefLink;
    if (payload.parent !== before.id || payload.claim !== undefined)
      throw new Refusal("link_mismatch", `the belief's link ${at + 2} does not pass on the link before it`);
    const risen = rises(at + 2, payload.confidence, before.payload.confidence);
    if (risen) throw risen;
  }
  return {
    id: last.id,
    claim: first.payload.claim,
    source: first.signer,
    confidence: last.payload.confidence,
    expiresAt: Math.min(...links.map(({ payload }) => instant(payload.expires_at))),
    links,
    wire: { belief: links.map(({ wire }) => wire) },
  } as unknown as Belief;
}

/** Checks every signature, that each link names the one before it, and that confidence never rises. */
export const openBelief = (belief: Document): Belief => readBelief(readDocument(belief));

export const signersOf = ({ links }: Belief): Did[] => [...new Set(links.map(({ signer }) => signer))];

/** Why a belief counts no longer. A key in it may be revoked by itself, by the source, or by one of `roots`. */
export function checkBelief(
  belief: Belief,
  roots: readonly Did[],
  revoked: RevokedOrListed,
  now: number,
): Refusal | undefined {
  const key = signersOf(belief).find((signer) =>
    [belief.source, ...roots].some((by) => isKeyRevoked(signer, by, revoked)),
  );
  if (key) return new Refusal("key_revoked", `the belief holds a revoked key, ${key}`);
  return now <= belief.expiresAt
    ? undefined
    : new Refusal("expired", `the belief expired at ${formatTime(belief.expiresAt)}, and ${clockReading(now)}`);
}
