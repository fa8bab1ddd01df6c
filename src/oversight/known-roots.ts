/** Who a ledger's roots seem to be. It keeps a command from signing what no gate would honour; gates check their own. */

import { Refusal } from "../core/base/refusal.js";
import { type Did, toDid } from "../core/crypto/identity.js";
import { describeTerm, isRootAt, type RootSet } from "../core/crypto/terms.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { ledgerRootSet, mayRemove } from "../ledger/roots.js";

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

/** Erasing and pruning cannot be undone, so they need a root that is known to be one, and is not revoked. */
export async function checkMayRemove(key: Did, at: Parameters<typeof knownRootSet>[0], rule: string): Promise<void> {
  const set = await knownRootSet(at);
  if (!set.roots.includes(key)) throw notARoot(key, rule);
  checkIsRoot(key, set, rule);
  if (!(await mayRemove(key, set, new FactSheet(at.ledger), Date.now())))
    throw new Refusal("key_revoked", `${rule}, and ${key} was revoked`);
}

export function notARoot(key: Did, rule: string): Refusal {
  return new Refusal("not_authorised", `${rule}, and ${key} is not a root of this ledger's gates`, {
    topic: "unknown_root",
    hint: "if your gates do trust it, name it as a root",
  });
}
