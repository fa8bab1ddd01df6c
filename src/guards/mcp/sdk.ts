/**
 * Proofs for programs on the official SDK. These work at the transport, because `registerTool` drops `_proof` and
 * fills in defaults before a handler sees the arguments, which are then no longer the signed ones.
 */

import type { AnySigner } from "../../core/crypto/identity.js";
import type { Document } from "../../core/json/input.js";
import type { JsonObject } from "../../core/json/value.js";
import { type McpToolCallOptions, verifyMcpToolCall } from "./guard/verify.js";
import { createMcpProof, type Placement, placeProof, without, withoutProof } from "./protocol/proof.js";
import { refusalReply } from "./protocol/refusals.js";
import { CALL, isRequest, type Message, respond } from "./protocol/rpc.js";

/** Where a handler finds who is calling, in the request's `_meta`. What a client puts there is removed. */
export const VERIFIED_META = "trustchain/verified";

/** As much of a transport as both major versions of the SDK share. */
export interface McpTransport {
  start(): Promise<void>;
  send(message: never, options?: never): Promise<void>;
  onmessage?: ((message: never, extra?: never) => void) | undefined;
  onerror?: ((error: Error) => void) | undefined;
}

/** Makes a server's transport verify every `tools/call`. Call it before `connect`. */
export function verifyingTransport<T extends McpTransport>(transport: T, options: Omit<McpToolCallOptions, "meta">): T {
  const start = transport.start.bind(transport);
  // `connect` sets `onmessage` and then calls `start`.
  transport.start = () => {
    const deliver = transport.onmessage;
    transport.onmessage = (message: Message, extra) => {
      if (message.method !== CALL) return deliver?.(message as never, extra);
      if (!isRequest(message)) return;
      const { params = {} } = message;
      const verdict = verifyMcpToolCall(params.name as string, params.arguments, { ...options, meta: params._meta });
      if (!verdict.ok) {
        const refusal = respond(message.id, refusalReply(message, verdict.error));
        return void transport.send(refusal as never).catch((error) => transport.onerror?.(error));
      }
      const meta = without(withoutProof(params)._meta as JsonObject | undefined, VERIFIED_META);
      const _meta = verdict.verified ? { ...meta, [VERIFIED_META]: verdict.verified } : meta;
      deliver?.({ ...message, params: { ...params, arguments: verdict.args, _meta } } as never, extra);
    };
    return start();
  };
  return transport;
}

export interface SigningOptions {
  readonly signer: AnySigner;
  readonly token: Document;
  readonly audience?: string;
  readonly placement?: Placement;
}

/** Makes a client's transport sign every `tools/call`, each with a fresh proof. */
export function signingTransport<T extends McpTransport>(transport: T, options: SigningOptions): T {
  const { signer, token, audience, placement } = options;
  const send = transport.send.bind(transport);
  transport.send = async (message: Message, extra) => {
    if (message.method !== CALL) return send(message as never, extra);
    const { params = {} } = message;
    const signed = createMcpProof(signer, token, { action: params.name as string, args: params.arguments, audience });
    const proof = signed instanceof Promise ? await signed : signed;
    return send({ ...message, params: placeProof(params, proof, placement) } as never, extra);
  };
  return transport;
}
