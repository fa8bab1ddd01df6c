/** The interface that the guard and the signer both implement. Each decides what happens to a client's messages. */
import { isObject, type JsonObject } from "../../../core/json/value.js";
import type { Reply, Request } from "./rpc.js";
import type { ToolList } from "./tool-list.js";

/** A request on its way to the server. Exactly one of the two callbacks is then called; neither may reject. */
export interface Forwarded {
  readonly forward: Request;
  /** Takes the server's reply, and returns the reply to send to the client. */
  answered?(reply: Reply): Promise<Reply> | Reply;
  abandoned?(status: "cancelled" | "interrupted"): Promise<void>;
}

/** A request that waits for a human. It gives up its turn, so that it holds up no other. */
export interface Held {
  /** `gone` says that nobody waits for the answer any longer. */
  resume(gone: AbortSignal): Promise<Forwarded | Reply>;
}

export type Handling = Forwarded | Reply | Held;

export interface Interceptor {
  /** Returns the request to forward, or a reply that answers it without involving the server. */
  request(request: Request): Promise<Handling> | Handling;
  /**
   * `request`, for a request whose turn has not come. Its answer may then be given to `answered` early too. This returns
   * undefined, having done nothing, if it would have to ask the server or could not keep the requests in order.
   */
  early?(request: Request): Promise<Handling> | undefined;
  /** Whether to forward a notification to the server. */
  passes(method: string): boolean;
  close?(): void;
}

export interface Connection {
  readonly tools: ToolList;
  /** Tells the client to list the tools again. */
  toolsChanged(): void;
}

export type MakeInterceptor = (connection: Connection) => Interceptor;

export const isGreeting = (method: string): boolean => method === "initialize" || method === "server/discover";

/** Changes the capabilities in the server's answer to `initialize` or `server/discover`. */
export function withCapabilities(reply: Reply, change: (capabilities: JsonObject) => JsonObject): Reply {
  const capabilities = reply.result?.capabilities;
  return isObject(capabilities) ? { result: { ...reply.result, capabilities: change(capabilities) } } : reply;
}

/** A guard that only observes says so in its list of tools, so that a signer hides none and their calls are seen. */
export const OBSERVING_META = "trustchain/observing";

export function markedObserving(reply: Reply): Reply {
  const { result } = reply;
  return result ? { result: { ...result, _meta: { ...(result._meta as JsonObject), [OBSERVING_META]: true } } } : reply;
}
