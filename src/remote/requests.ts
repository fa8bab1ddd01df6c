/** The calls that wait at a served gate. Each proof is verified again here, so an approver sees only what was signed. */

import { attempt } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import { readKernel } from "../core/kernel/policy.js";
import { checkRevocation } from "../core/statements/revocation.js";
import { checkRoot } from "../core/verify/authenticate.js";
import { allRevoked } from "../core/verify/decide.js";
import { underOwnRoot } from "../core/verify/own-root.js";
import type { Waiting } from "../oversight/approve.js";
import type { Requests } from "../oversight/watch.js";
import type { GateConnection } from "./connection.js";
import { stopOf } from "./gate.js";
import { refusalOf, type WaitingWire } from "./protocol.js";

const POLL = 1000;

function callOf({ proof, kernel, stop, ...rest }: WaitingWire): Waiting["calls"][number] {
  return {
    ...rest,
    proof: underOwnRoot(parseJson(proof)),
    kernel: kernel === null ? undefined : readKernel(parseJson(kernel)),
    stop: refusalOf(stop),
  };
}

/** The approver is the connection's reader. */
export function remoteRequests(connection: GateConnection): Requests {
  return {
    version: async () => Math.floor(performance.now() / POLL),
    async waiting({ roots = [], lists, record }) {
      const { calls, unkept } = await connection.read<{ calls: WaitingWire[]; unkept: number[] }>("/v1/requests", {
        record,
      });
      const revoked = allRevoked({ lists: lists?.() });
      const counts = ({ proof: { chain } }: Waiting["calls"][number]): boolean =>
        !(roots.length > 0 && attempt(() => checkRoot(chain, roots))) && !checkRevocation(chain, revoked);
      return { calls: calls.map(callOf).filter(counts), unkept };
    },
    stillNeeded: async ({ proof }, { payload }) =>
      payload.decision === "deny" ? undefined : stopOf(connection, proof),
  };
}
