/** How a gate is set up. */

import { closedOptions } from "../core/base/options.js";
import type { Refusal } from "../core/base/refusal.js";
import type { Signer } from "../core/crypto/identity.js";
import type { RootSet } from "../core/crypto/terms.js";
import type { Kernel } from "../core/kernel/policy.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import type { Policy } from "../core/verify/inputs.js";
import type { KernelCopy } from "../ledger/facts/kernel-in-force.js";
import type { Ledger } from "../ledger/ledger.js";

/** A call that has just stopped for a human. */
export interface Stopped {
  readonly proof: Authenticated;
  readonly kernel: Kernel | undefined;
  readonly record: number;
  readonly time: number;
  readonly stop: Refusal;
}

export interface GateOptions extends Pick<Policy, "audience" | "requireSealed"> {
  readonly ledger: Ledger;
  readonly recorder: Signer;
  /** DIDs or hex public keys. */
  readonly roots: readonly string[];
  /** Further roots, and when each key counts. It is asked on every call; if it rejects, the call is not decided. */
  readonly trust?: () => Promise<RootSet>;
  /** In milliseconds. A gate always has one. */
  readonly maxAge?: number;
  /** Revocations besides the ledger's own. It is asked under the lock, on every call; if it throws a refusal, the call is refused. */
  readonly lists?: () => readonly RevocationList[];
  readonly revokedIds?: readonly string[];
  /** The gate always works under the kernel frozen in its ledger. With this, it also stops if its own copy differs. */
  readonly kernelCopy?: KernelCopy;
  readonly clock?: () => number;
  /**
   * Is asked before a call that is not authorised takes `bytes` of the ledger. If it says no, the call is refused with
   * no record. `proof` is undefined unless it came from a trusted root.
   */
  readonly keeps?: (cause: Refusal, proof: Authenticated | undefined, bytes: number) => boolean;
  /** Is told when a call starts to wait for a human, once that is on record. A retry of a waiting call is no news. */
  readonly onWaiting?: (call: Stopped) => void;
}

export const checkGateOptions = closedOptions<GateOptions>("the gate's options", {
  ledger: "any",
  recorder: "any",
  roots: "list",
  trust: "any",
  audience: "any",
  maxAge: "any",
  requireSealed: "any",
  lists: "any",
  revokedIds: "list",
  kernelCopy: "any",
  clock: "any",
  keeps: "any",
  onWaiting: "any",
});
