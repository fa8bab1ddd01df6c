/** The flags that say which ledger, and who signs its records. */

import { Refusal, type Signer, toRefusal, usage } from "../../core/index.js";
import { remoteClerk, remoteLedger } from "../../gate/remote/index.js";
import { type KeyReference, keyFileOf, loadRecorder, RECORDER, signingKeyOf } from "../../keys/index.js";
import { createLedger, databaseUrl, type Ledger, openLedger } from "../../ledger/index.js";
import { type Clerk, clerkOf } from "../../oversight/index.js";
import { homeHas, homeLedger, withhold } from "../../system/index.js";
import { type Given, one, setting, toggle, type Value, without } from "../framework/flag.js";
import { type Receipt, receiptOf, UNRECORDED } from "../views/recorded.js";
import { connectionOf, type GateFlags } from "./gate.js";
import { findRoots, trustedKey, unlockedBy } from "./keys.js";
import { SIGNER_FLAGS } from "./signer.js";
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
  ledger: setting(one(LOCATION, "the ledger's file or postgres:// URL (default: the home's)"), { yieldsTo: "gate" }),
};

const RECORDER_KEY = one(KEY, `the key that signs records (default: "${RECORDER}" in the home, made on first use)`);

export const RECORDER_FLAGS = {
  ...LEDGER_FLAG,
  recorder: without("gate", setting(RECORDER_KEY, { yieldsTo: "gate" }), "a served gate signs with its own recorder"),
  passphraseFile: SIGNER_FLAGS.passphraseFile,
};

export const RECORD_FLAGS = { ...RECORDER_FLAGS, noRecord: toggle("do not record it in the ledger") };

type LedgerFlag = Given<typeof LEDGER_FLAG> & GateFlags;

/** Opens the ledger, or the served gate's, that the flags name. */
export async function ledgerOf(flags: LedgerFlag, lockWait?: number): Promise<Ledger> {
  return flags.gate ? remoteLedger(await connectionOf(flags)) : openLedger(flags.ledger ?? homeLedger(), lockWait);
}

export async function withLedger<T>(
  flags: LedgerFlag,
  work: (ledger: Ledger) => Promise<T>,
  lockWait?: number,
): Promise<T> {
  const ledger = await ledgerOf(flags, lockWait);
  try {
    return await work(ledger);
  } finally {
    await ledger.close();
  }
}

/** A ledger that was named must be there. The home's need not be. */
export function withLedgerIfAny<T>(flags: LedgerFlag, work: (ledger: Ledger | undefined) => Promise<T>): Promise<T> {
  return (flags.ledger ?? flags.gate) === undefined && !homeHas(homeLedger) ? work(undefined) : withLedger(flags, work);
}

export async function findRecorder({ recorder, passphraseFile }: Given<typeof RECORDER_FLAGS>): Promise<Signer> {
  // The home may hold the secret of a trust file's key under another name.
  const trusted = recorder && !keyFileOf(recorder) ? await trustedKey(recorder) : undefined;
  return loadRecorder((trusted && signingKeyOf(trusted.did)) ?? recorder, unlockedBy(passphraseFile));
}

export function checkHasNoRecorder({ recorder }: Given<typeof RECORDER_FLAGS>): void {
  if (recorder)
    throw usage("a served gate signs with its own recorder", "leave out --recorder, or the recorder setting");
}

/** For a command that adds to a ledger that exists. */
export async function withClerk<T>(
  flags: Given<typeof RECORDER_FLAGS> & GateFlags & { root?: KeyReference[] },
  work: (clerk: Clerk) => Promise<T>,
): Promise<T> {
  if (flags.gate) {
    checkHasNoRecorder(flags);
    return work(await remoteClerk(await connectionOf(flags)));
  }
  return withLedger(flags, async (ledger) =>
    work(clerkOf({ ledger, recorder: await findRecorder(flags), ...(await findRoots(flags.root)) })),
  );
}

/** Records what a command signed, unless `--no-record` was given. It creates the home's ledger if need be. */
export async function recordMinted(
  flags: Given<typeof RECORD_FLAGS> & GateFlags,
  store: (clerk: Clerk) => Promise<number>,
): Promise<Receipt> {
  if (flags.noRecord) return UNRECORDED;
  try {
    if ((flags.ledger ?? flags.gate) === undefined) await createLedger(homeLedger());
    return await withClerk(flags, async (clerk) => receiptOf(clerk.ledger, await store(clerk)));
  } catch (error) {
    const { code, message, hint } = toRefusal(error);
    throw new Refusal(code, message, { hint: hint ?? "to go on without a record, add --no-record" });
  }
}
