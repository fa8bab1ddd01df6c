/** Who a ledger's roots seem to be, and what their word means for its recorders. */

import { Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import { describeTerm, isInTerm, isRootAt, type RootSet } from "../core/crypto/terms.js";
import type { Revocation } from "../core/statements/revocation.js";
import { openToken } from "../core/verify/authenticate.js";
import { revocationsOf } from "./facts/facts.js";
import { freezesFor } from "./facts/kernel-in-force.js";
import { FACT } from "./facts/keys.js";
import { FactSheet } from "./facts/sheet.js";
import { type Ledger, pages } from "./ledger.js";
import { isKind, openRecord } from "./records/record.js";

/** Those that its gates have trusted or that froze its kernel, else those of its tokens. No call is allowed on this. */
export async function ledgerRoots(ledger: Ledger): Promise<Did[]> {
  const sheet = new FactSheet(ledger);
  const { latest: frozen } = await freezesFor(undefined, sheet);
  const roots = new Set([...((await sheet.read(FACT.roots)) ?? []), ...(frozen ? [frozen.by] : [])]);
  if (roots.size > 0) return [...roots];
  for await (const page of pages(ledger)) {
    for (const record of page.map(({ line }) => openRecord(line))) {
      if (isKind(record, "grant")) roots.add(openToken(record.payload.token).root);
    }
  }
  return [...roots];
}

export async function ledgerRootSet(ledger: Ledger): Promise<RootSet> {
  return { roots: await ledgerRoots(ledger), terms: await new FactSheet(ledger).read(FACT.terms) };
}

/** A revocation, and the time by which its signer's term is judged. */
export type Dated = readonly [revocation: Revocation, time: number | undefined];

/** The revocations of a key that are on record, each with the time when it was recorded. */
export async function recordedAgainst(recorder: Did, sheet: FactSheet): Promise<Dated[]> {
  const dated: Dated[] = [];
  for (const revocation of await revocationsOf([recorder], sheet))
    dated.push([revocation, await sheet.read(FACT.recorded(revocation.id))]);
  return dated;
}

/** Whether a key may order records erased or pruned: it is a root then, and neither it nor a root has revoked it. */
export async function mayRemove(key: Did, set: RootSet, sheet: FactSheet, time: number): Promise<boolean> {
  const against = await recordedAgainst(key, sheet);
  return isRootAt(set, key, time) && !against.some(([{ signer }, at]) => signer === key || isRootAt(set, signer, at));
}

/** A recorder that is revoked, or outside its term, writes nothing, not even a refusal. An audit would believe none of it. */
export function checkRecorder(recorder: Did, revocations: readonly Dated[], set: RootSet, now: number): void {
  const hint = "make a new key, and make it the recorder";
  if (revocations.some(([{ signer, payload }, time]) => payload.subject === recorder && isRootAt(set, signer, time)))
    throw new Refusal(
      "recorder_revoked",
      `the recorder, ${recorder}, is revoked by a root, and may sign nothing more`,
      { hint },
    );
  if (!isInTerm(set.terms, "recorder", recorder, now))
    throw new Refusal(
      "recorder_revoked",
      `${recorder} ${describeTerm(set.terms, "recorder", recorder)}, and may sign nothing now`,
      { hint },
    );
}
