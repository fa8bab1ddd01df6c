/** Who a ledger's roots seem to be. It keeps a command from signing what no gate would honour; gates check their own. */

import { Refusal } from "../core/base/refusal.js";
import { type Did, toDid } from "../core/crypto/identity.js";
import type { Ledger } from "../ledger/ledger.js";
import { ledgerRoots } from "../ledger/roots.js";

/** Those named, else the ledger's. */
export async function knownRoots({ ledger, roots }: { ledger: Ledger; roots?: readonly string[] }): Promise<Did[]> {
  return roots?.length ? roots.map(toDid) : ledgerRoots(ledger);
}

/** Whether the ledger has met roots, and this key is none of them. */
export async function isStrangerTo(ledger: Ledger | undefined, key: Did): Promise<boolean> {
  const roots = ledger ? await ledgerRoots(ledger) : [];
  return roots.length > 0 && !roots.includes(key);
}

/** In a ledger that has met no root yet, any key may turn out to be one. */
export function checkIsRoot(key: Did, roots: readonly Did[], rule: string): void {
  if (roots.length > 0 && !roots.includes(key)) throw notARoot(key, rule);
}

export function notARoot(key: Did, rule: string): Refusal {
  return new Refusal("not_authorised", `${rule}, and ${key} is not a root of this ledger's gates`, {
    hint: "if your gates do trust it, say so with --root",
  });
}
