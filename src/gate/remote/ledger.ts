/** A served gate's ledger, for a root or an auditor to read. Whoever reads its records checks them as any others. */

import { usage } from "../../core/base/usage.js";
import { type Head, type Ledger, PAGE, type StoredRecord } from "../../ledger/ledger.js";
import type { GateConnection } from "./connection.js";

type Pairs = { readonly facts: [string, string][] };

/** The ledger, once the gate has answered and so has given its id. */
export async function remoteLedger(connection: GateConnection): Promise<Ledger> {
  await connection.ask("/v1/info");
  return ledgerAt(connection);
}

export function ledgerAt(connection: GateConnection): Ledger {
  const records: Ledger["records"] = async (after, limit, agent, bytes) => {
    const found: StoredRecord[] = [];
    // The gate gives a page at most, whatever is asked.
    for (let size = 0; found.length < limit && size < (bytes ?? size + 1); ) {
      const query = { after: found.at(-1)?.seq ?? after, limit: Math.min(limit - found.length, PAGE.records), agent };
      const page = (await connection.read<{ records: StoredRecord[] }>("/v1/records", query)).records;
      if (page.length === 0) break;
      found.push(...page);
      size += page.reduce((sum, { line }) => sum + line.length, 0);
    }
    return found;
  };
  return {
    get id() {
      return connection.id;
    },
    place: connection.place,
    head: () => connection.read<Head>("/v1/head"),
    facts: async (keys) => new Map((await connection.read<Pairs>("/v1/facts", { keys })).facts),
    factsUnder: async (prefix) => new Map((await connection.read<Pairs>("/v1/facts", { prefix })).facts),
    records,
    subtrees: async (seq) => (await connection.read<{ subtrees: string[] }>("/v1/subtrees", { seq })).subtrees,
    write: () => Promise.reject(usage("only the gate itself writes to its ledger", "run this command at the gate")),
    close: async () => undefined,
  };
}
