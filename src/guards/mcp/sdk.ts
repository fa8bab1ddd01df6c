/**
 * Proofs for programs on the official SDK. These work at the transport, because `registerTool` drops `_proof` and
 * fills in defaults before a handler sees the arguments, which are then no longer the signed ones.
 */

import { closedOptions } from "../../core/base/options.js";
import { Refusal } from "../../core/base/refusal.js";
import { toRefusal } from "../../core/base/usage.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { Document } from "../../core/json/input.js";
import type { JsonObject } from "../../core/json/value.js";
import { type AdmittedCall, admitAtGate, admitByProof, type GatedTransportOptions } from "./guard/own-server.js";
import type { McpToolCallOptions } from "./guard/verify.js";
import { createMcpProof, type Placement, placeProof, without, withoutProof } from "./protocol/proof.js";
import { refusalReply } from "./protocol/refusals.js";
import { CALL, CANCELLED, type Id, isRequest, type Message, respond } from "./protocol/rpc.js";

/** Where a handler finds who is calling, in the request's `_meta`. What a client puts there is removed. */
export const VERIFIED_META = "trustchain/verified";

/** As much of a transport as both major versions of the SDK share. */
export interface McpTransport {
  start(): Promise<void>;
  send(message: never, options?: never): Promise<void>;
  onmessage?: ((message: never, extra?: never) => void) | undefined;
  onclose?: (() => void) | undefined;
  onerror?: ((error: Error) => void) | undefined;
}

/** Makes a server's transport verify every `tools/call`, and accept each proof once. Call it before `connect`. */
export function verifyingTransport<T extends McpTransport>(
  transport: T,
  options: Omit<McpToolCallOptions, "meta"> | GatedTransportOptions,
): T {
  const report = (error: Error): void => transport.onerror?.(error);
  const admit = "gate" in options ? admitAtGate(options, (text) => report(new Error(text))) : admitByProof(options);
  const start = transport.start.bind(transport);
  const send = transport.send.bind(transport);
  const running = new Map<Id, AdmittedCall>();

  const end: (id: Id, ...reply: Parameters<AdmittedCall["ended"]>) => unknown = (id, reply) => {
    const call = running.get(id);
    running.delete(id);
    return call?.ended(reply);
  };

  /** Gives the message as the server should see it, or nothing if it is refused. */
  const screen = async (message: Message): Promise<Message | undefined> => {
    if (message.method === CANCELLED) await end(message.params?.requestId as Id, "cancelled");
    if (message.method !== CALL) return message;
    if (!isRequest(message)) return undefined;
    const verdict = running.has(message.id)
      ? { ok: false as const, error: new Refusal("malformed", "a call with this id is still running") }
      : await admit(message).catch((error: unknown) => ({ ok: false as const, error: toRefusal(error) }));
    if (!verdict.ok) return void send(respond(message.id, refusalReply(message, verdict.error)) as never).catch(report);
    running.set(message.id, verdict);
    const { params = {} } = message;
    const meta = without(withoutProof(params)._meta as JsonObject | undefined, VERIFIED_META);
    const _meta = verdict.verified ? { ...meta, [VERIFIED_META]: verdict.verified } : meta;
    return { ...message, params: { ...params, arguments: verdict.args, _meta } as JsonObject };
  };

  transport.send = async (message: Message, extra) => {
    if (message.method === undefined) await end(message.id as Id, message);
    return send(message as never, extra);
  };
  // `connect` sets `onmessage` and `onclose`, and then calls `start`.
  transport.start = () => {
    const { onmessage, onclose } = transport;
    // A cancellation must not overtake the call that the gate is still deciding.
    let latest: Promise<unknown> = Promise.resolve();
    transport.onmessage = (message: Message, extra) => {
      latest = latest
        .then(() => screen(message))
        .then((screened) => void (screened && onmessage?.(screened as never, extra)))
        .catch(report);
    };
    transport.onclose = () => {
      latest = latest.then(() => Promise.all([...running.keys()].map((id) => end(id, "interrupted"))));
      onclose?.();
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

const checkSigningOptions = closedOptions<SigningOptions>("the signing options", {
  signer: "any",
  token: "any",
  audience: "any",
  placement: "any",
});

/** Makes a client's transport sign every `tools/call`, each with a fresh proof. */
export function signingTransport<T extends McpTransport>(transport: T, options: SigningOptions): T {
  checkSigningOptions(options);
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
