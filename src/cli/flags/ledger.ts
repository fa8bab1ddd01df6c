/** The flags that say which ledger, and who signs its records. */

import { Refusal, type Signer, toRefusal, usage } from "../../core/index.js";
import { closing, type GateHandle, type GateLocation, openGate } from "../../gate/handle/index.js";
import { remoteLedger } from "../../gate/remote/index.js";
import { type KeyReference, keyFileOf, loadRecorder, RECORDER, signingKeyOf } from "../../keys/index.js";
import { createLedger, databaseUrl, type Ledger, openLedger } from "../../ledger/index.js";
import { kernelCopyAt } from "../../oversight/index.js";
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
export async function ledgerOf(flags: LedgerFlag): Promise<Ledger> {
  return flags.gate ? remoteLedger(await connectionOf(flags)) : openLedger(flags.ledger ?? homeLedger());
}

export function withLedger<T>(flags: LedgerFlag, work: (ledger: Ledger) => Promise<T>): Promise<T> {
  return closing(ledgerOf(flags), work);
}

const namesNone = (flags: LedgerFlag): boolean => (flags.ledger ?? flags.gate) === undefined;

/** A ledger or a gate that was named must be there. The home's ledger need not be. */
export const hasNoLedger = (flags: LedgerFlag): boolean => namesNone(flags) && !homeHas(homeLedger);

export function withLedgerIfAny<T>(flags: LedgerFlag, work: (ledger: Ledger | undefined) => Promise<T>): Promise<T> {
  return hasNoLedger(flags) ? work(undefined) : withLedger(flags, work);
}

/** Makes the home's ledger, if that is the one to record in and it is not there yet. */
export async function provideLedger(flags: LedgerFlag): Promise<void> {
  if (namesNone(flags)) await createLedger(homeLedger());
}

export async function findRecorder({ recorder, passphraseFile }: Given<typeof RECORDER_FLAGS>): Promise<Signer> {
  // The home may hold the secret of a trust file's key under another name.
  const trusted = recorder && !keyFileOf(recorder) ? await trustedKey(recorder) : undefined;
  return loadRecorder((trusted && signingKeyOf(trusted.did)) ?? recorder, unlockedBy(passphraseFile));
}

type LocationFlags = Given<typeof RECORDER_FLAGS> & GateFlags & { kernel?: string };

/** `patience` is how long to wait for the ledger's lock or the gate's answer, if less than usual. */
export async function gateLocationOf(flags: LocationFlags, patience?: number): Promise<GateLocation> {
  if (flags.gate) {
    if (flags.recorder)
      throw usage("a served gate signs with its own recorder", "leave out --recorder, or the recorder setting");
    return connectionOf(flags, patience);
  }
  let unlocked: Promise<Signer> | undefined;
  return {
    ledger: flags.ledger ?? homeLedger(),
    recorder: () => (unlocked ??= findRecorder(flags)),
    kernelCopy: kernelCopyAt(flags.kernel),
    lockWait: patience,
  };
}

/** For a command that records nothing, and so needs no recorder. */
export async function withGateToRead<T>(flags: LedgerFlag, work: (gate: GateHandle) => Promise<T>): Promise<T> {
  return closing(openGate(await gateLocationOf({ ...flags, recorder: undefined })), work);
}

/** For a command that adds to a ledger that exists. */
export async function withGateToRecord<T>(
  flags: LocationFlags & { root?: KeyReference[] },
  work: (gate: GateHandle) => Promise<T>,
): Promise<T> {
  const location = await gateLocationOf(flags);
  const records = flags.gate ? {} : await findRoots(flags.root);
  return closing(openGate(location, { records }), work);
}

/** Records what a command signed, unless `--no-record` was given. It creates the home's ledger if need be. */
export async function recordMinted(
  flags: Given<typeof RECORD_FLAGS> & GateFlags,
  store: (gate: GateHandle) => Promise<number>,
): Promise<Receipt> {
  if (flags.noRecord) return UNRECORDED;
  try {
    await provideLedger(flags);
    return await withGateToRecord(flags, async (gate) => receiptOf(gate.ledger, await store(gate)));
  } catch (error) {
    const { code, message, hint } = toRefusal(error);
    throw new Refusal(code, message, { hint: hint ?? "to go on without a record, add --no-record" });
  }
}
