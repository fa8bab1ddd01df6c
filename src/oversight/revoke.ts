/** Revoking a key, and what that will achieve. */

import { Refusal } from "../core/base/refusal.js";
import type { AnySigner } from "../core/crypto/identity.js";
import type { RootSet } from "../core/crypto/terms.js";
import { type KeyRevocationOptions, type Revocation, revokeKey } from "../core/statements/revocation.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { isStrangerTo } from "./known-roots.js";
import { StoredTokens } from "./stored-tokens.js";

/**
 * Where a key's revocation counts. A key revokes `itself` everywhere. Another key's word counts only in the chains
 * that it is the root of and the beliefs that it is the source of. If the ledger knows roots and it is none of
 * them, it reaches its `own-beliefs` where a token there takes beliefs from it, and is otherwise a `stranger`'s.
 */
export type RevocationReach = "itself" | "own-chains" | "own-beliefs" | "stranger";

export async function reachOfRevocation(
  { signer, payload }: Revocation,
  ledger?: Ledger,
  trusted?: RootSet,
): Promise<RevocationReach> {
  if (payload.subject === signer) return "itself";
  if (trusted?.roots.includes(signer)) return "own-chains";
  if (!ledger || !(await isStrangerTo(ledger, signer))) return "own-chains";
  return (await new StoredTokens(ledger, new FactSheet(ledger)).hasSource(signer)) ? "own-beliefs" : "stranger";
}

/** `revokeKey` as of now. It refuses a time of compromise that has not come yet. */
export async function revokeKeyNow(
  signer: AnySigner,
  subject: string,
  options: Omit<KeyRevocationOptions, "now">,
): Promise<Revocation> {
  const now = Date.now();
  if ((options.compromisedAt ?? 0) > now)
    throw new Refusal("usage", "the time of the compromise is in the future", { topic: "compromise_to_come" });
  return revokeKey(signer, subject, { ...options, now });
}
