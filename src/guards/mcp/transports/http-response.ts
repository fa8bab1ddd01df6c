/** Turns a server's HTTP response into messages, or into the reason why it holds none. */

import { messageOf } from "../../../core/base/refusal.js";
import { readBody } from "../../../system/http-body.js";
import type { Incoming } from "../../../system/http-proxy.js";
import { CODES, MESSAGE_BYTES, type Message, Unreadable } from "../protocol/rpc.js";
import { readFromServer } from "../protocol/server-messages.js";
import { EVENT_STREAM } from "./headers.js";
import { type Position, readEvents } from "./http-body.js";

export class BadStatus extends Error {
  constructor(readonly status: number) {
    super(`HTTP status ${status}`);
  }
}

export const isEventStream = (response: Incoming): boolean =>
  Number(response.statusCode) < 300 &&
  response.headers["content-type"]?.split(";")[0]?.trim().toLowerCase() === EVENT_STREAM;

export const discard = (response: Incoming): void => void response.on("error", () => undefined).resume();

/** Whether a JSON-RPC error says more than its status does. A 404 may mean an unknown method, or an ended session. */
function explains({ error }: Message, status: number, inSession: boolean): boolean {
  if (status === 404 && inSession) return error?.code === CODES.methodNotFound;
  return error !== undefined && status !== 401;
}

export async function* messagesIn(
  response: Incoming,
  position: Position,
  inSession: boolean,
): AsyncGenerator<Message | Unreadable> {
  if (isEventStream(response)) {
    for await (const data of readEvents(response, position)) yield* readFromServer(data);
    return;
  }
  const status = Number(response.statusCode);
  const messages = readFromServer(await readBody(response, MESSAGE_BYTES.server).finally(() => response.destroy()));
  const explained = messages.some((one) => !(one instanceof Unreadable) && explains(one, status, inSession));
  if (status >= 300 && !explained) throw new BadStatus(status);
  yield* messages;
}

/** Says what the server did, in words that follow its name. */
export function causeOf(error: unknown, sentHeaders: boolean): string {
  if (!(error instanceof BadStatus) || ![401, 403].includes(error.status)) return `did not answer: ${messageOf(error)}`;
  const advice = sentHeaders
    ? "it did not accept those in --upstream-headers"
    : "give them with --upstream-headers FILE";
  return `${error.status === 401 ? "wants" : "denied access, and may want"} credentials (${error.message}): ${advice}`;
}
