/** Reads what a server sends. By then a tool may have run, so whatever the official client would take is taken. */

import { attempt, Refusal } from "../../../core/base/refusal.js";
import { isList, isObject, type Json, RawNumber } from "../../../core/json/value.js";
import { parseLeniently } from "./lenient-json.js";
import { checkMessage, type Message, Unreadable } from "./rpc.js";

const UTF8 = new TextDecoder();

/** The official client compares ids as numbers, so `1.0` and `"1"` both answer request 1. */
function withPlainId(value: Json): Json {
  if (!isObject(value)) return value;
  const { id, method } = value;
  const numeric = id instanceof RawNumber || (typeof id === "string" && method === undefined);
  return numeric && Number.isSafeInteger(Number(id)) ? { ...value, id: Number(id) } : value;
}

/** A line of a server's log may be JSON, and may name the request's `id`. It neither answers nor asks. */
const claimsToBeMessage = (value: Json): boolean =>
  isObject(value) && value.jsonrpc === "2.0" && ["method", "result", "error"].some((name) => name in value);

function checked(value: Json): Message | Unreadable {
  const message = attempt(() => checkMessage(value, "server"));
  return message instanceof Refusal
    ? new Unreadable(message.message, claimsToBeMessage(value) ? value : null)
    : message;
}

/** Gives each message of a batch, or else the one message. Bytes that are not UTF-8 become U+FFFD. */
export function readFromServer(data: Uint8Array | string): (Message | Unreadable)[] {
  const value = attempt(() => parseLeniently(typeof data === "string" ? data : UTF8.decode(data)));
  if (value instanceof Refusal) return [new Unreadable(value.message)];
  return (isList(value) && value.every(isObject) ? value : [value]).map(withPlainId).map(checked);
}
