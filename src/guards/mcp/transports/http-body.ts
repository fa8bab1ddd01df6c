/** What an MCP message is over HTTP: a media type, and a body or a stream of events. */

import { MIMEType } from "node:util";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { tooLarge } from "../../../core/json/parse.js";
import { chunksOf } from "../../../system/http-body.js";
import type { Incoming } from "../../../system/http-proxy.js";
import { MESSAGE_BYTES } from "../protocol/rpc.js";

const LINGER = 1000;

/** The media type, if there is one and its text is UTF-8. */
export function mediaType({ headers }: Incoming): string | undefined {
  try {
    const { essence, params } = new MIMEType(headers["content-type"] ?? "");
    return /^utf-?8$/i.test(params.get("charset") ?? "utf-8") ? essence : undefined;
  } catch {
    return undefined;
  }
}

/** Where a stream had got to, and how long the server wants a client to wait before it comes back. */
export interface Position {
  id?: string;
  retry: number;
}

/** The data of each message event, until the stream ends or breaks. */
export async function* readEvents(body: Incoming, position: Position): AsyncGenerator<string> {
  const events: EventSourceMessage[] = [];
  const decoder = new TextDecoder();
  let overflowed = false;
  const parser = createParser({
    maxBufferSize: MESSAGE_BYTES.server,
    onEvent: (event) => events.push(event),
    onRetry: (retry) => Object.assign(position, { retry }),
    onError: ({ type }) => {
      overflowed ||= type === "max-buffer-size-exceeded";
    },
  });
  try {
    for await (const chunk of chunksOf(body)) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      if (overflowed) break;
      for (const { id, event = "message", data } of events.splice(0)) {
        position.id = id ?? position.id;
        if (event === "message" && data.trim() !== "") yield data;
      }
    }
  } catch {
    // A stream that breaks is taken up again as one that ended would be.
  } finally {
    // A stream that is allowed to end leaves its connection free for the next request.
    body.on("error", () => undefined).resume();
    setTimeout(() => body.complete || body.destroy(), LINGER).unref();
  }
  if (overflowed) throw tooLarge(MESSAGE_BYTES.server);
}
