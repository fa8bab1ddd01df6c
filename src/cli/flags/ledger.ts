/** The flags that say which ledger, and who signs its records. */

import { Refusal } from "../../core/base/refusal.js";
import type { Signer } from "../../core/crypto/identity.js";
import type { Revocation } from "../../core/statements/revocation.js";
import { findSigner } from "../../keys/find.js";
import { ensureKey, RECORDER } from "../../keys/store.js";
import { revocationsOf } from "../../ledger/facts/facts.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import type { Ledger } from "../../ledger/ledger.js";
import { Recorder, type Transaction } from "../../ledger/recorder.js";
import { checkRecorder, ledgerRoots } from "../../ledger/roots.js";
import { createLedger, openLedger } from "../../ledger/stores/index.js";
import { databaseUrl } from "../../ledger/stores/location.js";
import { withhold } from "../../system/child-env.js";
import { exists } from "../../system/files.js";
import { homeLedger } from "../../system/home.js";
import { type Given, one, setting, toggle, type Value } from "../framework/flag.js";
import { toRefusal } from "../io/output.js";
import { FILE, KEY } from "./values.js";

const LOCATION: Value<string> = {
  ...FILE,
  name: "location",
  parse(given, folder) {
    const url = databaseUrl(given);
    // Here and not on opening, since a command may start a program before it opens the ledger.
    if (url && !url.hasPassword) withhold("PGPASSWORD");
    return url ? given : FILE.parse(given, folder);
  },
};

export const LEDGER_FLAG = {
  ledger: setting(one(LOCATION, "the ledger's file or postgres:// URL (default: the home's)")),
};

export const RECORDER_FLAGS = {
  ...LEDGER_FLAG,
  recorder: setting(one(KEY, `the key that signs records (default: "${RECORDER}" in the home, made on first use)`)),
  passphraseFile: setting(one(FILE, "read a key's passphrase from this file")),
};

export const RECORD_FLAGS = { ...RECORDER_FLAGS, noRecord: toggle("do not record it in the ledger") };

type LedgerFlag = Given<typeof LEDGER_FLAG>;

export const openChosenLedger = ({ ledger }: LedgerFlag): Promise<Ledger> => openLedger(ledger ?? homeLedger());

export async function withLedger<T>(flags: LedgerFlag, work: (ledger: Ledger) => Promise<T>): Promise<T> {
  const ledger = await openChosenLedger(flags);
  try {
    return await work(ledger);
  } finally {
    await ledger.close();
  }
}

/** A ledger that was named must be there. The home's need not be. */
export function withLedgerIfAny<T>(flags: LedgerFlag, work: (ledger: Ledger | undefined) => Promise<T>): Promise<T> {
  return flags.ledger === undefined && !exists(homeLedger()) ? work(undefined) : withLedger(flags, work);
}

export function findRecorder({ recorder, passphraseFile }: Given<typeof RECORDER_FLAGS>): Promise<Signer> {
  if (!recorder) ensureKey(RECORDER);
  return findSigner(recorder ?? { text: RECORDER }, passphraseFile);
}

/** The recorder, unless a root has revoked it, on record or in `coming`, the revocations about to be recorded. */
export async function recorderFor(
  flags: Given<typeof RECORDER_FLAGS>,
  ledger: Ledger,
  coming: readonly Revocation[] = [],
): Promise<Signer> {
  const recorder = await findRecorder(flags);
  const recorded = await revocationsOf([recorder.did], new FactSheet(ledger));
  const against = [...recorded, ...coming].filter(({ payload }) => payload.subject === recorder.did);
  if (against.length > 0) checkRecorder(recorder.did, against, await ledgerRoots(ledger));
  return recorder;
}

/** Adds to a ledger that exists. */
export function transact<T>(
  flags: Given<typeof RECORDER_FLAGS>,
  job: (transaction: Transaction) => Promise<T>,
  revocations?: readonly Revocation[],
): Promise<T> {
  return withLedger(flags, async (ledger) =>
    new Recorder(ledger, await recorderFor(flags, ledger, revocations)).transact(job),
  );
}

/** Records what a minting command signed, creating the home's ledger if need be. Null with `--no-record`. */
export async function recordMinted(
  flags: Given<typeof RECORD_FLAGS>,
  job: (transaction: Transaction) => Promise<number>,
  revocations?: readonly Revocation[],
): Promise<number | null> {
  if (flags.noRecord) return null;
  try {
    if (flags.ledger === undefined) await createLedger(homeLedger());
    return await transact(flags, job, revocations);
  } catch (error) {
    const { code, message, hint } = toRefusal(error);
    throw new Refusal(code, message, { hint: hint ?? "to go on without a record, add --no-record" });
  }
}
