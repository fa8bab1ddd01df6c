/** The handle of a served gate. What people sign is its own credential there, and reading needs the connection's reader. */

import { Refusal } from "../../core/base/refusal.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { Signed } from "../../core/crypto/statement.js";
import { writeJson } from "../../core/json/write.js";
import { kernelText } from "../../core/kernel/policy.js";
import { invokeUnder } from "../../core/mint/mint.js";
import { checkRevocation } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { allRevoked } from "../../core/verify/decide.js";
import type { Carried } from "../../oversight/carry.js";
import { watchLists } from "../../oversight/list-file.js";
import type { GateConnection } from "../remote/connection.js";
import { RemoteGate, stopOf } from "../remote/gate.js";
import { ledgerAt } from "../remote/ledger.js";
import { refusalOf } from "../remote/protocol.js";
import { prunerAt } from "../remote/pruning.js";
import { waitingAt } from "../remote/requests.js";
import type { GateHandle, GatePolicy, GuardHandle } from "./handle.js";

type Stored = { readonly record: number };

export function servedGuardHandle(connection: GateConnection, policy?: GatePolicy): GuardHandle {
  const gate = new RemoteGate({ ...connection.options, ...policy }, connection);
  return {
    ledger: ledgerAt(connection),
    admit: (attempt) => gate.admit(attempt),
    admitUnauthenticated: (call) => gate.admitUnauthenticated(call),
    recordOutcome: (of, outcome, ticket) => gate.recordOutcome(of, outcome, ticket),
    stopOf: (proof) => gate.stopOf(proof),
    standing: (chain, holder) => gate.standing(chain, holder),
    close: async () => undefined,
  };
}

/** Asks whether a call waits there, which a gate answers only for a proof under one of its roots. It records nothing. */
async function acceptsRoot(connection: GateConnection, chain: Chain, holder: AnySigner): Promise<boolean> {
  const proof = await invokeUnder(holder, chain, { action: "probe", now: Date.now() });
  const answer = await connection.send("/v1/pending", { proof: writeJson(proof) });
  if (!answer.ok && answer.error.code !== "untrusted_root") throw refusalOf(answer.error);
  return answer.ok;
}

export function servedHandle(connection: GateConnection, policy?: GatePolicy): GateHandle {
  const carry = async (signed: readonly Signed[], token?: Chain): Promise<Carried[]> => {
    const fields = { statements: signed.map(({ wire }) => wire), token: token?.leaf.token };
    return (await connection.ask<{ results: Carried[] }>("/v1/statements", fields)).results;
  };
  return {
    ...servedGuardHandle(connection, policy),
    ownLedger: undefined,
    ownRecorder: undefined,
    get recorder() {
      return { did: connection.gate, publicKey: connection.publicKey };
    },
    check: async () => undefined,
    async store(statement, token) {
      const [{ record, why }] = (await carry([statement], token)) as [Carried];
      if (record !== null) return record;
      throw new Refusal("usage", `the gate recorded nothing: ${why ?? "it has this statement already"}`);
    },
    storeToken: async ({ leaf }) => (await connection.ask<Stored>("/v1/tokens", { token: leaf.token })).record,
    storeFreeze: async ({ wire }, kernel) =>
      (await connection.ask<Stored>("/v1/freezes", { statement: wire, policy: kernelText(kernel) })).record,
    storeErasure: ({ wire }) => connection.ask("/v1/erasures", { statement: wire }),
    pruner: () => prunerAt(connection),
    carry: (statements) => carry(statements),
    checkpoint: () => connection.read("/v1/checkpoint"),
    async whySpent(chain) {
      const lists = (await watchLists([`${connection.place}/v1/revocations`]))();
      return checkRevocation(chain, allRevoked({ lists }))?.message;
    },
    acceptsRootOf: async (chain, holder) => acceptsRoot(connection, chain, await holder()),
    warningsFor: async () => [],
    poll: 1000,
    waiting: waitingAt(connection),
    // The gate says what is left only of a call that waits there.
    canFollow: async (proof) => (await stopOf(connection, proof)) !== undefined,
    stillNeeded: async ({ proof }, { payload }) =>
      payload.decision === "deny" ? undefined : stopOf(connection, proof),
  };
}

/** The handle, once the gate has answered and so has given its ledger's id and its recorder's public key. */
export async function remoteClerk(connection: GateConnection): Promise<GateHandle> {
  await connection.ask("/v1/info");
  return servedHandle(connection);
}

/** The handle, for an approver, who is the connection's reader. */
export const remoteRequests = (connection: GateConnection): GateHandle => servedHandle(connection);
