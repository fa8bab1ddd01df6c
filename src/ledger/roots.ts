/** Who a ledger's roots seem to be, and what their word means for its recorders. */

import { Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import type { Revocation } from "../core/statements/revocation.js";
import { openToken } from "../core/verify/authenticate.js";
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

/** A revoked recorder writes nothing, not even a refusal: an audit believes no record from its first one on. */
export function checkRecorder(recorder: Did, revocations: readonly Revocation[], roots: readonly Did[]): void {
  if (!revocations.some(({ signer, payload }) => payload.subject === recorder && roots.includes(signer))) return;
  throw new Refusal("recorder_revoked", `the recorder, ${recorder}, is revoked by a root, and may sign nothing more`, {
    hint: "make a new key, and name it with --recorder or the recorder setting",
  });
}
