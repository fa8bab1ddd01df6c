/** What can be asked of a gate, whether it works in this process or is served by another. */

import type { Refusal } from "../../core/base/refusal.js";
import type { AnySigner, Signer } from "../../core/crypto/identity.js";
import type { Approval } from "../../core/statements/approval.js";
import type { Authenticated } from "../../core/statements/proof.js";
import type { Chain } from "../../core/token/chain.js";
import type { KernelCopy } from "../../ledger/facts/kernel-in-force.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { ReviewSources } from "../../oversight/approve.js";
import type { Clerk } from "../../oversight/clerk.js";
import type { LedgerAccess } from "../../oversight/recording.js";
import type { WaitingCall } from "../../oversight/requests.js";
import type { Waiting, WaitingOptions } from "../../oversight/waiting-list.js";
import type { Gatekeeper } from "../gatekeeper.js";
import type { GateOptions } from "../options.js";
import type { ConnectionOptions, GateConnection } from "../remote/connection.js";
import type { TokenStanding } from "../token-standing.js";

export interface LocalGate {
  /** The file or the URL of a ledger that exists. */
  readonly ledger: string;
  /** It is asked once the ledger is open, and only if the handle is to decide or to record. */
  recorder(): Promise<Signer>;
  readonly kernelCopy?: KernelCopy;
  /** How long to wait for the ledger's lock, in milliseconds. */
  readonly lockWait?: number;
}

/** Handles that are opened on one connection share its session, so that the reader's key signs once. */
export type GateLocation = LocalGate | ConnectionOptions | GateConnection;

/** At a served gate these are checks of the caller's own, on top of the gate's. */
export type GatePolicy = Pick<
  GateOptions,
  "roots" | "trust" | "audience" | "maxAge" | "requireSealed" | "lists" | "revokedIds"
>;

/** What a handle is opened for. With neither it only reads, and needs no recorder. */
export interface GateUses {
  /** To decide calls under this policy. A served gate is first asked with the first call. */
  readonly decides?: GatePolicy;
  /** To record what people sign, with these roots besides those that the gate knows. A served gate must answer now. */
  readonly records?: Pick<LedgerAccess, "roots" | "terms">;
}

/** The part of a handle that a guard uses. */
export interface GuardHandle extends Gatekeeper {
  /** For reading. A served gate shows it only to a root or an auditor, and its id is empty until the gate has answered. */
  readonly ledger: Ledger;
  /** What stops a token now. It records nothing, and rejects if the gate cannot be asked. */
  standing(chain: Chain, holder: AnySigner): Promise<TokenStanding>;
  close(): Promise<void>;
}

export interface GateHandle extends GuardHandle, Clerk {
  /** The ledger, if it can be read with no key. */
  readonly ownLedger: Ledger | undefined;
  /** The recorder's secret key, if this process has it. */
  readonly ownRecorder: Signer | undefined;
  /** Why no call under a token can pass here any more. A served gate publishes revocations, but not the uses left. */
  whySpent(chain: Chain): Promise<string | undefined>;
  /** Whether the gate can take the token's root for one of its own. A local gate trusts the roots that it is given. */
  acceptsRootOf(chain: Chain, holder: () => Promise<AnySigner>): Promise<boolean>;
  /** What the gate holds against a new token. A served gate does not tell a holder. */
  warningsFor(chain: Chain): Promise<string[]>;
  /** How long a watch rests before it asks again, in milliseconds. */
  readonly poll: number;
  /** The calls that wait for a human. Asking again costs what has changed since. */
  waiting(options: WaitingOptions): Promise<Waiting>;
  /** Whether `stillNeeded` can speak of this call. Ask before the answer is recorded. */
  canFollow(proof: Authenticated): Promise<boolean>;
  /** What still stops a call, once this answer to it is on record. */
  stillNeeded(call: WaitingCall, answer: Approval, lists?: ReviewSources["lists"]): Promise<Refusal | undefined>;
}
