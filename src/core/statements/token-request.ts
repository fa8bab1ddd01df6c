/** A key asks a gate's roots for a token. It states the very caveats that it wants, so a root signs what it was shown. */
import * as v from "valibot";
import { formatTime, instant, MILLISECONDS } from "../base/time.js";
import { usage } from "../base/usage.js";
import { type Caveat, readCaveat, valuesOfType } from "../caveats/index.js";
import { sha256 } from "../crypto/hash.js";
import { statementType } from "../crypto/statement.js";
import { anyObject, did, hex32, whole } from "../json/shape.js";
import type { Json } from "../json/value.js";
import { fingerprint } from "../json/write.js";
import type { Chain } from "../token/chain.js";

/** With a `ttl`, in milliseconds, the token lasts that long from its signing, whatever its `expires_at` says here. */
export const TOKEN_REQUEST = statementType("token-request/1", {
  gate: did,
  caveats: v.array(anyObject),
  ttl: v.nullable(whole),
});

export type TokenRequest = ReturnType<typeof TOKEN_REQUEST.open>;

/** A root's "no" to the request with this id. */
export const TOKEN_DENIAL = statementType("token-denial/1", { request: hex32, reason: v.optional(v.string()) });

export type TokenDenial = ReturnType<typeof TOKEN_DENIAL.open>;

export type Wanted = { readonly caveats: readonly unknown[]; readonly ttl: number | null };

const LONGEST = 36_525 * MILLISECONDS.d;

/** The caveats of the token that is wanted, if it is signed at `now`. Throws for one that `delegate` would not make. */
export function caveatsWanted({ caveats: given, ttl }: Wanted, now: number): Caveat[] {
  const caveats = given.map(readCaveat);
  const missing = (["action_scope", "expires_at"] as const).find((type) => valuesOfType(caveats, type).length !== 1);
  if (missing) throw usage(`a token that is asked for must have one ${missing} caveat`);
  if (ttl === null) return caveats;
  if (ttl > LONGEST) throw usage("a token lasts 100 years at most");
  const end = formatTime(Math.max(now, ...valuesOfType(caveats, "not_before").map(instant)) + ttl);
  return caveats.map((caveat) => (caveat.type === "expires_at" ? { ...caveat, value: end } : caveat));
}

/** Two requests for the same thing have the same hash, whenever they were made. */
export const hashOfWanted = (wanted: Wanted): string =>
  sha256(fingerprint([caveatsWanted(wanted, 0) as Json, wanted.ttl]));

/** Whether a token is the one that this key asked for. */
export function isAnswerTo(wanted: Wanted, key: string, { links, leaf }: Chain): boolean {
  if (links.length !== 1 || leaf.delegate !== key) return false;
  return fingerprint(caveatsWanted(wanted, leaf.issuedAt) as Json) === fingerprint(leaf.caveats as Json);
}

/** What to ask for in order to renew a token that a root gave directly. */
export function renewalOf({ links, leaf: { caveats, issuedAt } }: Chain): Wanted {
  const [end] = valuesOfType(caveats, "expires_at").map(instant);
  if (links.length > 1) throw usage("this token was passed on, so only its issuer can renew it, with attenuate");
  if (end === undefined) throw usage("this token does not expire, so there is nothing to renew");
  return { caveats, ttl: Math.max(0, end - Math.max(issuedAt, ...valuesOfType(caveats, "not_before").map(instant))) };
}
