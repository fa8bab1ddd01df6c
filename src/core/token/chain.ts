/**
 * This folder has a token's links, and the rights that they add up to.
 *
 * What authentication establishes. Only `authenticate.ts` makes these, and only from signed payloads.
 */

import type { RefusalDetails } from "../base/refusal.js";
import type { Caveat } from "../caveats/index.js";
import type { Envelope } from "../crypto/envelope.js";
import type { Did } from "../crypto/identity.js";
import type { Verified } from "../crypto/verified.js";
import type { Json } from "../json/value.js";
import type { InvocationPayload, Token } from "./wire.js";

export interface Link {
  readonly id: string;
  /** The id as the TypeScript peer computes it. Hashes and revocations match either; everything else uses the id. */
  readonly peerHash: string;
  /** The root link is number 1. */
  readonly number: number;
  /** Hops from the root down to this link's delegate. */
  readonly hop: number;
  readonly issuer: Did;
  readonly delegate: Did;
  readonly issuedAt: number;
  readonly caveats: readonly Caveat[];
  /** This link and its parents, as they were written. */
  readonly token: Token;
}

/** Links whose signatures hold and which bind to one another. That alone does not make the root one to trust. */
export interface Chain extends Verified {
  readonly root: Did;
  /** From the root down. */
  readonly links: readonly Link[];
  readonly leaf: Link;
}

/** An invocation whose signature holds. */
export interface Invocation extends Verified {
  readonly id: string;
  readonly invoker: Did;
  readonly invokerKey: string;
  readonly action: string;
  readonly args: Json;
  readonly audience: string | undefined;
  /** The hashes of what the invoker says that it relied on. */
  readonly inputs: readonly string[];
  readonly nonce: string;
  readonly signedAt: number;
  readonly envelope: Envelope<InvocationPayload>;
}

export function pointAt({ number, id, issuer, delegate }: Link): NonNullable<RefusalDetails["link"]> {
  return { number, id, issuer, delegate };
}

/** Every key in a chain, from the holder to the root. */
export function keysOf({ links, leaf }: Chain): Did[] {
  return [leaf.delegate, ...links.map((link) => link.issuer).reverse()];
}

export function caveatsOf(links: readonly Link[]): Caveat[] {
  return ([] as Caveat[]).concat(...links.map((link) => link.caveats));
}

/** Who holds this link or one below it. */
export function holdersFrom(links: readonly Link[], { number }: Link): Did[] {
  return links.slice(number - 1).map(({ delegate }) => delegate);
}
