/** What the guard and the signer have in common: each decides what becomes of a client's messages. */
import { sha256 } from "../../../core/crypto/hash.js";
import { isObject, type JsonObject } from "../../../core/json/value.js";
import { fingerprint } from "../../../core/json/write.js";
import type { Reply, Request } from "./rpc.js";
import type { ToolList } from "./tool-list.js";

/** A request on its way to the server. Exactly one of the two callbacks is then called; neither may reject. */
export interface Forwarded {
  readonly forward: Request;
  /** Gives the reply that the client is to have. */
  answered?(reply: Reply): Promise<Reply> | Reply;
  abandoned?(status: "cancelled" | "interrupted"): Promise<void>;
}

export interface Interceptor {
  /** A reply answers the request without the server. */
  request(request: Request): Promise<Forwarded | Reply> | Forwarded | Reply;
  /** Whether a notification goes on. */
  passes(method: string): boolean;
  close?(): void;
}

export interface Connection {
  readonly tools: ToolList;
  /** Tells the client to list the tools again. */
  toolsChanged(): void;
}

export type MakeInterceptor = (connection: Connection) => Interceptor;

/** What a guard records as a call's output and a signer cites as an input: the hash of the RFC 8785 form. */
export const replyHash = ({ result, error }: Reply): string => sha256(fingerprint(result ?? error ?? null));

export const isGreeting = (method: string): boolean => method === "initialize" || method === "server/discover";

/** The answer to a greeting, with the server's capabilities changed. */
export function withCapabilities(reply: Reply, change: (capabilities: JsonObject) => JsonObject): Reply {
  const capabilities = reply.result?.capabilities;
  return isObject(capabilities) ? { result: { ...reply.result, capabilities: change(capabilities) } } : reply;
}
