/** Putting what people sign on record. */

import { LIMITS } from "../core/base/limits.js";
import { within } from "../core/base/refusal.js";
import { type Signer, toDid } from "../core/crypto/identity.js";
import { openStatement, type Signed, statementShape, typeOf, unknownType } from "../core/crypto/statement.js";
import type { Term } from "../core/crypto/terms.js";
import { splitLines } from "../core/json/lines.js";
import { parseJson } from "../core/json/parse.js";
import { shaped } from "../core/json/shape.js";
import { REVOCATION, type Revocation } from "../core/statements/revocation.js";
import { isSealType } from "../core/statements/revocation-list.js";
import type { Chain } from "../core/token/chain.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { Recorder, type Transaction } from "../ledger/recorder.js";
import { addStatement, recordToken, STATEMENT_TYPES, type StatementKind } from "../ledger/records/entries.js";
import { checkRecorder, type Dated, ledgerRootSet, recordedAgainst } from "../ledger/roots.js";
import { signCheckpoint, treeHeadOf } from "../ledger/tree/checkpoint.js";
import type { TreeHead } from "../ledger/tree/merkle-proofs.js";
import { checkIsRoot, knownRootSet } from "./known-roots.js";

/** A ledger, and the key that may write to it. */
export interface LedgerAccess {
  readonly ledger: Ledger;
  readonly recorder: Signer;
  /** The roots that the ledger's gates trust, as DIDs or hex keys. If omitted, they are read from the ledger. */
  readonly roots?: readonly string[];
  /** When each of those roots counts, and the recorder. */
  readonly terms?: readonly Term[];
}

/** Throws if a root has revoked the recorder, on record or in `coming`, the revocations about to be recorded. */
export async function checkAccess(
  { ledger, recorder, roots = [], terms }: LedgerAccess,
  coming: readonly Revocation[] = [],
): Promise<void> {
  const now = Date.now();
  const recorded = await recordedAgainst(recorder.did, new FactSheet(ledger));
  const against = [...recorded, ...coming.map((revocation): Dated => [revocation, now])].filter(
    ([{ payload }]) => payload.subject === recorder.did,
  );
  const known = against.length > 0 ? await ledgerRootSet(ledger) : { roots: [] };
  checkRecorder(
    recorder.did,
    against,
    { roots: [...known.roots, ...roots.map(toDid)], terms: terms ?? known.terms },
    now,
  );
}

export async function transact<T>(
  access: LedgerAccess,
  job: (transaction: Transaction) => Promise<T>,
  coming?: readonly Revocation[],
): Promise<T> {
  await checkAccess(access, coming);
  return new Recorder(access.ledger, access.recorder).transact(job);
}

/** Records a token, unless the ledger has it. Gives the number of the record that holds it. */
export function storeToken(access: LedgerAccess, chain: Chain): Promise<number> {
  return transact(access, (transaction) => recordToken(transaction, chain));
}

export function kindOfStatement(signed: Signed): StatementKind {
  const [kind, type] = Object.entries(STATEMENT_TYPES).find(([, { type }]) => type === typeOf(signed)) ?? [];
  if (!type) throw unknownType(typeOf(signed));
  type.read(signed);
  return kind as StatementKind;
}

/** Records one revocation, approval, assessment, pause or resume. Gives its record's number. */
export async function storeStatement(access: LedgerAccess, statement: Signed): Promise<number> {
  const kind = kindOfStatement(statement);
  // A gate obeys any pause that its ledger holds, so this is where a stranger's is kept out.
  if (kind === "pause" && statement.signer !== access.recorder.did)
    checkIsRoot(statement.signer, await knownRootSet(access), "only a root or the recorder may pause");
  const coming = kind === "revocation" ? [REVOCATION.read(statement)] : [];
  return transact(access, (transaction) => addStatement(transaction, kind, statement), coming);
}

/** The statements in a file, one a line. Seals are left out, since a seal is about one file and means nothing in a ledger. */
export function parseStatements(text: string, name: string): Signed[] {
  const read = (line: string): Signed[] => {
    const signed = openStatement(shaped(statementShape, parseJson(line), "statement"), "it");
    return !isSealType(typeOf(signed)) && kindOfStatement(signed) ? [signed] : [];
  };
  return splitLines(text, LIMITS.bytes).flatMap((entry) =>
    within(`${name}, line ${entry.line}`, () => read(entry.text)),
  );
}

/** Signs the ledger's size and tree root as they are now. */
export async function checkpointNow(access: LedgerAccess): Promise<TreeHead & { checkpoint: string }> {
  await checkAccess(access);
  const head = await treeHeadOf(access.ledger);
  return { ...head, checkpoint: signCheckpoint(access.recorder, access.ledger.id, head) };
}
