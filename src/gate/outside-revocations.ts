/** The revocations that a gate holds besides its ledger's own. */

import { attempt, Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { sha256 } from "../core/crypto/hash.js";
import { HEX_32_PATTERN } from "../core/json/shape.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import type { Facts } from "../core/verify/inputs.js";

export interface Outside extends Required<Pick<Facts, "lists" | "isRevoked">> {
  /** What each action record signs. */
  readonly hash: string | null;
  /** Why the lists could not be read. */
  readonly fault?: Refusal;
}

/** Returns a reader that asks for the lists each time, and hashes them only when they have changed. */
export function outsideRevocations(
  read: () => readonly RevocationList[],
  revokedIds: readonly string[],
): () => Outside {
  // Anything else would revoke nothing.
  if (!revokedIds.every((id) => HEX_32_PATTERN.test(id.toLowerCase())))
    throw usage("each of revokedIds must be a link's id, 64 hex digits");
  const revoked = new Set(revokedIds.map((id) => id.toLowerCase()));
  const isRevoked = (id: string): boolean => revoked.has(id);
  let last: Outside | undefined;
  return () => {
    const lists = attempt(read);
    if (lists instanceof Refusal) return { lists: [], isRevoked, hash: null, fault: lists };
    if (last?.lists.length === lists.length && last.lists.every((list, index) => list === lists[index])) return last;
    const ids = new Set([...revoked, ...lists.flatMap((list) => list.revocations.map(({ id }) => id))]);
    last = { lists: [...lists], isRevoked, hash: ids.size === 0 ? null : sha256([...ids].sort().join("\n")) };
    return last;
  };
}
