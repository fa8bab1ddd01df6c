/** The part of a gate's handle that records what people sign. A ledger and its recorder's key can stand in for it. */

import { resolve } from "node:path";
import type { Signer } from "../core/crypto/identity.js";
import type { Signed } from "../core/crypto/statement.js";
import type { Freeze, Kernel } from "../core/kernel/policy.js";
import type { Erasure } from "../core/statements/retention.js";
import type { Chain } from "../core/token/chain.js";
import { addFreeze } from "../ledger/records/entries.js";
import { type Carried, carryIn } from "./carry.js";
import { type Pruner, prunerOf } from "./cut.js";
import { type StoredErasure, storeErasure } from "./erasure.js";
import { checkIsRoot, knownRootSet } from "./known-roots.js";
import { checkAccess, checkpointNow, type LedgerAccess, storeStatement, storeToken, transact } from "./recording.js";

export interface Clerk extends Omit<LedgerAccess, "recorder"> {
  readonly recorder: Pick<Signer, "did" | "publicKey">;
  /** Rejects if the recorder may write nothing more. */
  check(): Promise<void>;
  /** Gives the record's number. `token` shows a served gate that the signer has a say, if the gate has not met it. */
  store(statement: Signed, token?: Chain): Promise<number>;
  storeToken(token: Chain): Promise<number>;
  /** It refuses a freeze that no root signed. `file` is the policy's file on this machine. */
  storeFreeze(freeze: Freeze, policy: Kernel, file?: string): Promise<number>;
  /** It refuses an erasure that no root signed. */
  storeErasure(erasure: Erasure): Promise<StoredErasure>;
  pruner(): Pruner;
  carry(statements: readonly Signed[]): Promise<Carried[]>;
  checkpoint(): ReturnType<typeof checkpointNow>;
}

export function clerkOf(access: LedgerAccess | Clerk): Clerk {
  if ("store" in access) return access;
  return {
    ...access,
    check: () => checkAccess(access),
    store: (statement) => storeStatement(access, statement),
    storeToken: (token) => storeToken(access, token),
    async storeFreeze(freeze, policy, file) {
      checkIsRoot(freeze.signer, await knownRootSet(access), "only a root may freeze a kernel");
      const kept = file === undefined ? null : resolve(file);
      return transact(access, (transaction) => addFreeze(transaction, freeze, policy, kept));
    },
    storeErasure: (erasure) => storeErasure(access, erasure),
    pruner: () => prunerOf(access),
    carry: (statements) => carryIn(access, statements),
    checkpoint: () => checkpointNow(access),
  };
}
