/** Handing a served gate what people sign. A statement is its own credential. */

import { Refusal } from "../../core/base/refusal.js";
import type { Signed } from "../../core/crypto/statement.js";
import { kernelText } from "../../core/kernel/policy.js";
import type { Chain } from "../../core/token/chain.js";
import type { Carried } from "../../oversight/carry.js";
import type { Clerk } from "../../oversight/clerk.js";
import type { GateConnection } from "./connection.js";
import { remoteLedger } from "./ledger.js";

type Stored = { readonly record: number };

export async function remoteClerk(connection: GateConnection): Promise<Clerk> {
  const ledger = await remoteLedger(connection);
  const carry = async (signed: readonly Signed[], token?: Chain): Promise<Carried[]> => {
    const fields = { statements: signed.map(({ wire }) => wire), token: token?.leaf.token };
    return (await connection.ask<{ results: Carried[] }>("/v1/statements", fields)).results;
  };
  return {
    ledger,
    recorder: { did: connection.gate, publicKey: connection.publicKey },
    check: async () => undefined,
    async store(statement, token) {
      const [{ record, why }] = (await carry([statement], token)) as [Carried];
      if (record !== null) return record;
      throw new Refusal("usage", `the gate recorded nothing: ${why ?? "it has this statement already"}`);
    },
    storeToken: async ({ leaf }) => (await connection.ask<Stored>("/v1/tokens", { token: leaf.token })).record,
    storeFreeze: async ({ wire }, policy) =>
      (await connection.ask<Stored>("/v1/freezes", { statement: wire, policy: kernelText(policy) })).record,
    storeErasure: ({ wire }) => connection.ask("/v1/erasures", { statement: wire }),
    carry: (statements) => carry(statements),
    checkpoint: () => connection.read("/v1/checkpoint"),
  };
}
