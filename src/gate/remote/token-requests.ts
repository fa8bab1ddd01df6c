/** Asking a served gate's roots for a token, and answering as one of them. Neither side takes the gate's word for a token. */

import { attempt, clip, Refusal } from "../../core/base/refusal.js";
import { instant } from "../../core/base/time.js";
import { valuesOfType } from "../../core/caveats/index.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import type { JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { delegate } from "../../core/mint/mint.js";
import {
  caveatsWanted,
  isAnswerTo,
  TOKEN_DENIAL,
  TOKEN_REQUEST,
  type Wanted,
} from "../../core/statements/token-request.js";
import type { Chain } from "../../core/token/chain.js";
import { openToken } from "../../core/verify/authenticate.js";
import type { RequestState, WaitingRequest } from "../../oversight/token-requests.js";
import { despiteOutage, isOver, type Patience, restWithin } from "../../system/outage.js";
import type { GateConnection } from "./connection.js";

const ASKING = "/v1/token-requests";
const POLL = 1000;

export type StateWire = Omit<RequestState, "token"> & { readonly token?: string };

export type RequestWire = {
  readonly record: number;
  readonly statement: string;
  readonly last?: string;
  readonly last_revoked?: boolean;
};

export const stateWire = ({ token, ...rest }: RequestState): StateWire => ({
  ...rest,
  token: token && writeJson(token.leaf.token),
});

export function requestWire({ request, record, last }: WaitingRequest): RequestWire {
  return {
    record,
    statement: writeJson(request.wire),
    last: last && writeJson(last.chain.leaf.token),
    last_revoked: last?.isRevoked,
  };
}

export function waitingRequestOf({ record, statement, last, last_revoked }: RequestWire): WaitingRequest {
  const request = TOKEN_REQUEST.open(parseJson(statement));
  const chain = last === undefined ? undefined : attempt(() => openToken(last));
  const isIts =
    chain && !(chain instanceof Refusal) && chain.links.length === 1 && chain.leaf.delegate === request.signer;
  return { request, record, last: isIts ? { chain, isRevoked: last_revoked === true } : undefined };
}

export interface Asking {
  /** The id of the token that this one is to replace. */
  readonly held?: string;
  /** Without this it does not wait for a root. */
  readonly patience?: Patience;
  onWaiting?(state: RequestState): void;
}

/** The connection's reader must be `key`. It rejects if a root denies the request. */
export async function requestToken(
  connection: GateConnection,
  key: AnySigner,
  wanted: Wanted,
  asking: Asking,
): Promise<RequestState> {
  const { held, patience, onWaiting } = asking;
  const ask = async (query: JsonObject): Promise<RequestState> => {
    const { token: text, record, denial, deniedBefore } = await connection.read<StateWire>(ASKING, query);
    if (denial !== undefined) throw new Refusal("denied", `a root denied the request${denial && `: ${clip(denial)}`}`);
    const token = text === undefined ? undefined : openToken(text);
    if (token && !isAnswerTo(wanted, key.did, token))
      throw new Refusal("server_unavailable", "the gate gave a token that was not asked for");
    return { record, token, deniedBefore };
  };
  const fields = { gate: connection.gate, caveats: wanted.caveats as JsonObject[], ttl: wanted.ttl };
  let state = await ask({ statement: (await TOKEN_REQUEST.sign(key, fields, Date.now())).wire, held });
  if (!state.token) onWaiting?.(state);
  while (patience && !state.token && !isOver(patience)) {
    await restWithin(POLL, patience);
    state = (await despiteOutage(() => ask({ record: state.record }), patience)) ?? state;
  }
  return state;
}

async function reply(
  connection: GateConnection,
  { request, record }: WaitingRequest,
  answer: JsonObject,
): Promise<number> {
  return (
    await connection.ask<{ record: number }>("/v1/token-replies", { of: record, agent: request.signer, ...answer })
  ).record;
}

/** Signs the token here, and leaves it at the gate for its holder. */
export async function grantRequest(
  connection: GateConnection,
  root: AnySigner,
  waiting: WaitingRequest,
): Promise<{ token: Chain; record: number }> {
  const { signer: to, payload } = waiting.request;
  const now = Date.now();
  const caveats = caveatsWanted(payload, now);
  if (valuesOfType(caveats, "expires_at").some((end) => instant(end) < now))
    throw new Refusal("expired", "the token that was asked for would have expired already", {
      hint: "deny the request",
    });
  const token = await delegate(root, { to, caveats, now });
  return { token: openToken(token), record: await reply(connection, waiting, { token: writeJson(token) }) };
}

export async function denyRequest(
  connection: GateConnection,
  root: AnySigner,
  waiting: WaitingRequest,
  reason?: string,
): Promise<number> {
  const { wire } = await TOKEN_DENIAL.sign(root, { request: waiting.request.id, reason }, Date.now());
  return reply(connection, waiting, { denial: wire });
}
