/**
 * This folder has MCP's messages and their relay, which the guard and the signing proxy share.
 *
 * Reads JSON-RPC messages with the project's own parser, so that the relay forwards exactly what it checked.
 */
import * as v from "valibot";
import { LIMITS } from "../../../core/base/limits.js";
import { attempt, quote, Refusal } from "../../../core/base/refusal.js";
import { parseJson } from "../../../core/json/parse.js";
import { anyObject, shaped } from "../../../core/json/shape.js";
import { field, isList, type Json, type JsonObject } from "../../../core/json/value.js";

export const CALL = "tools/call";
export const CANCELLED = "notifications/cancelled";
export const TOOLS_CHANGED = "notifications/tools/list_changed";
export const LISTEN = "subscriptions/listen";

/** A key of `_meta` that the protocol reserves. */
export const reserved = (name: string): string => `io.modelcontextprotocol/${name}`;

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

/** A client's message has the same size limit as a proof. A server's results are not signed, so they may be larger. */
export const MESSAGE_BYTES = { client: LIMITS.bytes, server: 4 * LIMITS.bytes } as const;

export type Id = string | number;
export type Reply = { readonly result?: JsonObject; readonly error?: JsonObject };
export type Message = Reply & {
  readonly jsonrpc: "2.0";
  readonly id?: Id | null;
  readonly method?: string;
  readonly params?: JsonObject;
};
export type Request = Message & { readonly id: Id; readonly method: string };

export const isRequest = (message: Message): message is Request =>
  message.method !== undefined && message.id !== undefined;

export const respond = (id: Id | null, reply: Reply): Message => ({ jsonrpc: "2.0", id, ...reply });
export const notice = (method: string, params?: JsonObject): Message => ({ jsonrpc: "2.0", method, params });
export const failure = (code: number, message: string, data?: Json): Reply => ({
  error: { code, message: `trustchain: ${message}`, data },
});

export const metaOf = ({ params }: Message, key: string): Json | undefined => field(params?._meta, key);

export function withMeta(message: Message, key: string, value: Json | undefined): Message {
  const _meta = { ...(message.params?._meta as JsonObject | undefined), [key]: value };
  return { ...message, params: { ...message.params, _meta } };
}

/**
 * Returns the protocol version that a request states, as each does from revision 2026-07-28. In earlier revisions the
 * session holds the version, and this returns undefined.
 */
export const versionOf = (message: Message): Json | undefined => metaOf(message, reserved("protocolVersion"));

const isId = (id: unknown): id is Id => typeof id === "string" || Number.isSafeInteger(id);
const id = v.custom<Id>(isId, "must be text, or a whole number below 2^53");
const jsonrpc = v.literal("2.0");
const params = v.optional(
  v.pipe(
    anyObject,
    v.check(({ _meta }) => _meta === undefined || v.is(anyObject, _meta), "must have an object as its _meta"),
  ),
);

const FIELDS = {
  method: { jsonrpc, id: v.optional(id), method: v.string(), params },
  result: { jsonrpc, id, result: anyObject },
  error: { jsonrpc, id: v.nullish(id), error: anyObject },
};

type Shapes = Record<keyof typeof FIELDS, v.GenericSchema>;

const shapesBy = (object: (fields: v.ObjectEntries) => v.GenericSchema): Shapes => ({
  method: object(FIELDS.method),
  result: object(FIELDS.result),
  error: object(FIELDS.error),
});

/** A client may send no unknown field, because a server that ignores case would read `Method` as `method`. */
const SHAPES = { client: shapesBy(v.strictObject), server: shapesBy(v.looseObject) };

export function checkMessage(value: Json, from: keyof typeof MESSAGE_BYTES): Message {
  if (isList(value)) throw new Refusal("malformed", "batches are not accepted: send each message alone");
  const kind = (["result", "error"] as const).find((name) => field(value, name) !== undefined) ?? "method";
  const message = shaped(SHAPES[from][kind], value, "JSON-RPC message") as Message;
  if (from === "server") return message;
  if (message.method === undefined || message.id !== undefined || message.method.startsWith("notifications/")) {
    return message;
  }
  throw new Refusal("malformed", `${quote(message.method)} is a request, and needs an id`);
}

/**
 * A message that was rejected. Its id comes from a lenient parse, and is used only to tell whoever is waiting for it.
 */
export class Unreadable {
  readonly id: Id | null = null;
  readonly isResponse: boolean = false;
  private readonly code: number = CODES.parse;

  /** `value` is undefined if the message is not JSON at all. */
  constructor(
    readonly reason: string,
    value?: unknown,
  ) {
    const id = field(value, "id");
    if (value !== undefined) this.code = CODES.invalidRequest;
    if (isId(id)) [this.id, this.isResponse] = [id, field(value, "method") === undefined];
  }

  /** The error to send back. */
  answer(): Message {
    return respond(this.isResponse ? null : this.id, failure(this.code, this.reason));
  }
}

function rejected(reason: string, text: string): Unreadable {
  try {
    return new Unreadable(reason, JSON.parse(text));
  } catch {
    return new Unreadable(reason);
  }
}

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true });

export function readFromClient(data: Uint8Array): Message | Unreadable {
  let text: string;
  try {
    text = STRICT_UTF8.decode(data);
  } catch {
    return rejected("the message is not UTF-8", Buffer.from(data).toString());
  }
  const message = attempt(() => checkMessage(parseJson(text, MESSAGE_BYTES.client), "client"));
  return message instanceof Refusal ? rejected(message.message, text) : message;
}
