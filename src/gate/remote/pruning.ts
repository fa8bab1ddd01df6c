/** Pruning a served gate's ledger from a root's own machine, which keeps the archive. */

import type { JsonObject } from "../../core/json/value.js";
import type { Pruner } from "../../oversight/cut.js";
import type { GateConnection } from "./connection.js";

/** About how much of a snapshot goes in one request. */
const BYTES_AT_ONCE = 2 ** 20;

export function prunerAt(connection: GateConnection): Pruner {
  const ask = <T>(query: JsonObject): Promise<T> => connection.read<T>("/v1/prunes", query);
  return {
    check: async () => void (await ask({})),
    async store({ wire: statement }, before, from, all) {
      for (let at = 0; at < all.length; ) {
        const parts: string[] = [];
        for (let bytes = 0; at < all.length && bytes < BYTES_AT_ONCE; bytes += (all[at++] as string).length)
          parts.push(all[at] as string);
        await ask({ statement, before: { ...before }, from: from + at - parts.length, parts });
      }
    },
    cut: async ({ wire: statement }, before) =>
      (await ask<{ record: number }>({ statement, before: { ...before } })).record,
    async sweep({ wire: statement }) {
      for (;;) {
        const { waiting } = await ask<{ waiting?: number }>({ statement });
        if (waiting !== undefined) return waiting;
      }
    },
  };
}
