/** The flags that say which ledger, and who signs its records. */

import { Refusal, type Signer, toRefusal } from "../../core/index.js";
import { type KeyReference, loadRecorder, RECORDER } from "../../keys/index.js";
import { createLedger, databaseUrl, type Ledger, openLedger } from "../../ledger/index.js";
import type { LedgerAccess } from "../../oversight/index.js";
import { homeHas, homeLedger, withhold } from "../../system/index.js";
import { type Given, one, setting, toggle, type Value } from "../framework/flag.js";
import { type Receipt, receiptOf, UNRECORDED } from "../views/recorded.js";
import { findRoots, unlockedBy } from "./keys.js";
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

export async function withLedger<T>(
  flags: LedgerFlag,
  work: (ledger: Ledger) => Promise<T>,
  lockWait?: number,
): Promise<T> {
  const ledger = await openLedger(flags.ledger ?? homeLedger(), lockWait);
  try {
    return await work(ledger);
  } finally {
    await ledger.close();
  }
}

/** A ledger that was named must be there. The home's need not be. */
export function withLedgerIfAny<T>(flags: LedgerFlag, work: (ledger: Ledger | undefined) => Promise<T>): Promise<T> {
  return flags.ledger === undefined && !homeHas(homeLedger) ? work(undefined) : withLedger(flags, work);
}

export function findRecorder({ recorder, passphraseFile }: Given<typeof RECORDER_FLAGS>): Promise<Signer> {
  return loadRecorder(recorder, unlockedBy(passphraseFile));
}

/** For a command that adds to a ledger that exists. */
export function withAccess<T>(
  flags: Given<typeof RECORDER_FLAGS> & { root?: KeyReference[] },
  work: (access: LedgerAccess) => Promise<T>,
): Promise<T> {
  return withLedger(flags, async (ledger) =>
    work({ ledger, recorder: await findRecorder(flags), ...(await findRoots(flags.root)) }),
  );
}

/** Records what a command signed, unless `--no-record` was given. It creates the home's ledger if need be. */
export async function recordMinted(
  flags: Given<typeof RECORD_FLAGS>,
  store: (access: LedgerAccess) => Promise<number>,
): Promise<Receipt> {
  if (flags.noRecord) return UNRECORDED;
  try {
    if (flags.ledger === undefined) await createLedger(homeLedger());
    return await withAccess(flags, async (access) => receiptOf(access.ledger, await store(access)));
  } catch (error) {
    const { code, message, hint } = toRefusal(error);
    throw new Refusal(code, message, { hint: hint ?? "to go on without a record, add --no-record" });
  }
}
