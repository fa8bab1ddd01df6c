/** Who a ledger's roots seem to be. It keeps a command from signing what no gate would honour; gates check their own. */

import { Refusal } from "../core/base/refusal.js";
import { type Did, toDid } from "../core/crypto/identity.js";
import { describeTerm, isRootAt, type RootSet } from "../core/crypto/terms.js";
import type { Ledger } from "../ledger/ledger.js";
import { ledgerRootSet } from "../ledger/roots.js";

/** Those named, else the ledger's. */
export async function knownRootSet({ ledger, roots, terms }: { ledger: Ledger } & Partial<RootSet>): Promise<RootSet> {
  return roots?.length ? { roots: roots.map(toDid), terms } : ledgerRootSet(ledger);
}

/** Whether the ledger has met roots, and this key is none of them. */
export async function isStrangerTo(ledger: Ledger | undefined, key: Did): Promise<boolean> {
  const set = ledger ? await ledgerRootSet(ledger) : { roots: [] };
  return set.roots.length > 0 && !isRootAt(set, key, Date.now());
}

/** In a ledger that has met no root yet, any key may turn out to be one. */
export function checkIsRoot(key: Did, set: RootSet, rule: string): void {
  if (set.roots.length === 0 || isRootAt(set, key, Date.now())) return;
  throw set.roots.includes(key)
    ? new Refusal("not_authorised", `${rule}, and ${key} ${describeTerm(set.terms, "root", key)}`)
    : notARoot(key, rule);
}

export function notARoot(key: Did, rule: string): Refusal {
  return new Refusal("not_authorised", `${rule}, and ${key} is not a root of this ledger's gates`, {
    hint: "if your gates do trust it, say so with --root",
  });
}
