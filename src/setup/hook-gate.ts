/** Reaching the gate to which a hook sends its calls. */

import { Refusal } from "../core/base/refusal.js";
import { formatTime } from "../core/base/time.js";
import { toRefusal } from "../core/base/usage.js";
import type { Signer } from "../core/crypto/identity.js";
import type { RootSet } from "../core/crypto/terms.js";
import type { Chain } from "../core/token/chain.js";
import { rightsOf } from "../core/token/rights.js";
import type { GateHandle, LocalGate } from "../gate/handle/handle.js";
import { closing, openGate } from "../gate/handle/open.js";
import type { KeyReference } from "../keys/find.js";
import { createLedger } from "../ledger/stores/index.js";
import { homeHas, homeLedger } from "../system/home.js";
import type { Destination } from "./destination.js";

/** What the user's flags and settings say, for a hook whose line does not. */
export interface GateDefaults {
  readonly ledger?: string;
  /** Unlocks this recorder, or else the default one. */
  recorderOf(key: KeyReference | undefined): Promise<Signer>;
  /** The roots of the trust file, if there is one. */
  knownRoots(): Promise<RootSet>;
}

type Target = Omit<Destination, "flags">;

const usesHome = (to: Target, defaults: GateDefaults): boolean =>
  (to.gate ?? to.ledger ?? defaults.ledger) === undefined;

const localGate = (to: Target, defaults: GateDefaults): LocalGate => ({
  ledger: to.ledger ?? defaults.ledger ?? homeLedger(),
  recorder: () => defaults.recorderOf(to.recorder),
});

/** Gives undefined if the hook uses the home's ledger, and the home has none yet. */
export async function askGate<T>(
  to: Target,
  defaults: GateDefaults,
  question: (gate: GateHandle) => Promise<T>,
): Promise<T | undefined> {
  if (usesHome(to, defaults) && !homeHas(homeLedger)) return undefined;
  return closing(openGate(to.gate ?? localGate(to, defaults)), question);
}

export async function recordAt<T>(
  to: Target,
  defaults: GateDefaults,
  store: (gate: GateHandle) => Promise<T>,
): Promise<T> {
  const records = to.gate ? {} : await defaults.knownRoots();
  return closing(openGate(to.gate ?? localGate(to, defaults), { records }), store);
}

const NEEDS_LEDGER =
  "the hook records every call, so mend this or name another ledger with --ledger, and run init again";
const NEEDS_ROOT = "give init one of the gate's roots with --key; with no --key and no key setting, it asks a root";

/** The hook cannot work without its gate, so there is no way to go on without the record. */
export async function recordToken(to: Target, defaults: GateDefaults, chain: Chain): Promise<void> {
  try {
    if (usesHome(to, defaults)) await createLedger(homeLedger());
    await recordAt(to, defaults, (gate) => gate.storeToken(chain));
  } catch (error) {
    const { code, message, details } = toRefusal(error);
    const hint = code === "untrusted_root" ? NEEDS_ROOT : (details.hint ?? (to.gate ? undefined : NEEDS_LEDGER));
    throw new Refusal(code, message, { ...details, hint });
  }
}

export function whyExpired(chain: Chain): string | undefined {
  const { expiresAt = Number.POSITIVE_INFINITY } = rightsOf(chain);
  return expiresAt < Date.now() ? `the token expired at ${formatTime(expiresAt)}` : undefined;
}
