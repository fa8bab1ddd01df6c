/** The handle of a gate that works in this process, on a ledger that it has open. */

import { usage } from "../../core/base/usage.js";
import type { Signer } from "../../core/crypto/identity.js";
import type { Ledger } from "../../ledger/ledger.js";
import { stillNeeded } from "../../oversight/approve.js";
import { clerkOf } from "../../oversight/clerk.js";
import { tokenStanding } from "../../oversight/inspect.js";
import { ledgerWarningsFor } from "../../oversight/token-warnings.js";
import { WaitingList, waitingCalls } from "../../oversight/waiting-list.js";
import { Gate } from "../gate.js";
import type { GateOptions } from "../options.js";
import type { GateHandle, GateUses, GuardHandle } from "./handle.js";

export interface LocalParts extends GateUses, Pick<GateOptions, "kernelCopy"> {
  readonly ledger: Ledger;
  readonly recorder?: Signer;
}

function notOpenedTo(use: string): never {
  throw usage(`this gate was not opened to ${use}`);
}

export function localGuardHandle({ ledger, recorder, kernelCopy, decides }: LocalParts): GuardHandle {
  const opened = decides && recorder && new Gate({ ...decides, ledger, recorder, kernelCopy });
  const gate = (): Gate => opened ?? notOpenedTo("decide calls");
  return {
    ledger,
    keepsOrder: true,
    admit: async (attempt) => gate().admit(attempt),
    admitUnauthenticated: async (call) => gate().admitUnauthenticated(call),
    recordOutcome: async (of, outcome, ticket) => gate().recordOutcome(of, outcome, ticket),
    stopOf: async (proof) => gate().stopOf(proof),
    standing: async (chain) => gate().standing(chain),
    close: () => ledger.close(),
  };
}

export function localHandle(parts: LocalParts): GateHandle {
  const { ledger, recorder, records } = parts;
  const signer = (): Signer => recorder ?? notOpenedTo("record");
  const clerk = () => clerkOf({ ...records, ledger, recorder: signer() });
  const list = new WaitingList(ledger);
  return {
    ...localGuardHandle(parts),
    ...records,
    ownLedger: ledger,
    ownRecorder: recorder,
    get recorder() {
      return signer();
    },
    check: async () => clerk().check(),
    store: async (statement) => clerk().store(statement),
    storeToken: async (token) => clerk().storeToken(token),
    storeFreeze: async (freeze, policy, file) => clerk().storeFreeze(freeze, policy, file),
    storeErasure: async (erasure) => clerk().storeErasure(erasure),
    pruner: () => clerk().pruner(),
    carry: async (statements) => clerk().carry(statements),
    checkpoint: async () => clerk().checkpoint(),
    async whySpent(chain) {
      const { revoked, remaining } = await tokenStanding(chain, ledger);
      return revoked?.message ?? (remaining.uses === 0 ? "the token has no uses left" : undefined);
    },
    acceptsRootOf: async () => true,
    warningsFor: (chain) => ledgerWarningsFor(chain, ledger),
    poll: 200,
    waiting: (options) => (options.record === undefined ? list.waiting(options) : waitingCalls(ledger, options)),
    canFollow: async () => true,
    stillNeeded: (call, answer, lists) => stillNeeded(call, answer, { ledger, lists }),
  };
}
