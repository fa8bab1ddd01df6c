/**
 * Works out which request a server's notification is about, and restores the id and progress token that the client
 * used.
 */
import type { Json, JsonObject } from "../../../core/json/value.js";
import { jsonEqual } from "../../../core/json/write.js";
import { CANCELLED, type Id, LISTEN, type Message, metaOf, type Request, reserved, withMeta } from "./rpc.js";

const PROGRESS = "notifications/progress";
export const SUBSCRIPTION = reserved("subscriptionId");

export interface Route {
  /** The request as the client sent it. */
  readonly request: Request;
  /** The progress token that the server was given. */
  readonly token?: Json;
}

export const tokenOf = (request: Message): Json | undefined => metaOf(request, "progressToken");

/**
 * Gives a request a new id. On a shared channel it replaces the progress token too, because two clients may choose the
 * same one.
 */
export function renamed(request: Request, id: Id, shared = false): Request {
  const own = shared && tokenOf(request) !== undefined ? withMeta(request, "progressToken", id) : request;
  return { ...own, id, method: request.method };
}

export function relatedId(message: Message, routes: ReadonlyMap<Id, Route>): Id | undefined {
  const { method, params = {} } = message;
  if (method === PROGRESS) {
    const { progressToken = null } = params;
    return [...routes].find(([, { token }]) => token !== undefined && jsonEqual(token, progressToken))?.[0];
  }
  const id = (method === CANCELLED ? params.requestId : metaOf(message, SUBSCRIPTION)) as Id;
  return routes.get(id)?.request.method === LISTEN ? id : undefined;
}

export function restored(message: Message, { request }: Route): Message {
  const changed = (params: JsonObject): Message => ({ ...message, params: { ...message.params, ...params } });
  if (message.method === PROGRESS && tokenOf(request) !== undefined)
    return changed({ progressToken: tokenOf(request) });
  if (request.method !== LISTEN) return message;
  const { result } = message;
  if (result)
    return {
      ...message,
      result: { ...result, _meta: { ...(result._meta as JsonObject), [SUBSCRIPTION]: request.id } },
    };
  if (message.method === CANCELLED) return changed({ requestId: request.id });
  return message.method === undefined ? message : withMeta(message, SUBSCRIPTION, request.id);
}
