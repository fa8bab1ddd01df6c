/** The calls that wait at a served gate. Each proof is verified again here, so an approver sees only what was signed. */

import { attempt } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import { readKernel } from "../../core/kernel/policy.js";
import { checkRevocation } from "../../core/statements/revocation.js";
import { checkRoot } from "../../core/verify/authenticate.js";
import { allRevoked } from "../../core/verify/decide.js";
import { underOwnRoot } from "../../core/verify/own-root.js";
import type { Waiting, WaitingOptions } from "../../oversight/waiting-list.js";
import type { GateConnection } from "./connection.js";
import { refusalOf, type WaitingWire } from "./protocol.js";
import { type RequestWire, waitingRequestOf } from "./token-requests.js";

type Call = Waiting["calls"][number];

/** `calls` are those of `records` that are new since the cursor. A gate with no cursor gives them all. */
type Listing = { calls: WaitingWire[]; records?: number[]; unkept: number[]; cursor?: string; tokens?: RequestWire[] };

function callOf({ proof, kernel, stop, ...rest }: WaitingWire): Call {
  return {
    ...rest,
    proof: underOwnRoot(parseJson(proof)),
    kernel: kernel === null ? undefined : readKernel(parseJson(kernel)),
    stop: refusalOf(stop),
  };
}

/** Each listing fetches, and verifies, only the calls that the one before did not have. */
function listingAt(connection: GateConnection): (record: number | undefined) => Promise<Waiting> {
  let last: { cursor?: string; calls: Map<number, Call> } = { calls: new Map() };
  return async function list(record): Promise<Waiting> {
    const before = last;
    const listing = await connection.read<Listing>("/v1/requests", { record, since: before.cursor });
    const news = new Map(listing.calls.map((wire) => [wire.record, callOf(wire)]));
    const records = listing.records ?? [...news.keys()];
    const calls = records.flatMap((stopped) => news.get(stopped) ?? before.calls.get(stopped) ?? []);
    // An old call comes into view when, for one, the gate starts to trust its root.
    if (calls.length < records.length && before.cursor !== undefined) {
      last = { calls: new Map() };
      return list(record);
    }
    last = { cursor: listing.cursor, calls: new Map(calls.map((call) => [call.record as number, call])) };
    return { calls, unkept: listing.unkept, tokens: listing.tokens?.map(waitingRequestOf) };
  };
}

/** The approver is the connection's reader. */
export function waitingAt(connection: GateConnection): (options: WaitingOptions) => Promise<Waiting> {
  const list = listingAt(connection);
  return async ({ roots = [], lists, record }) => {
    const { calls, ...rest } = await list(record);
    const revoked = allRevoked({ lists: lists?.() });
    const counts = ({ proof: { chain } }: Call): boolean =>
      !(roots.length > 0 && attempt(() => checkRoot(chain, roots))) && !checkRevocation(chain, revoked);
    return { calls: calls.filter(counts), ...rest };
  };
}
