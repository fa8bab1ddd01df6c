/** Asks a server for its tools, as a client of whichever revision it speaks. */
import type { JsonObject } from "../../../core/json/value.js";
import { Channel, type Connect, type Sink } from "../protocol/channel.js";
import { CODES, failure, isRequest, notice, reserved, respond } from "../protocol/rpc.js";
import { listTools, type Query } from "../protocol/tool-list.js";

const clientInfo = { name: "trustchain", version: "1" };

const ENVELOPE = {
  [reserved("protocolVersion")]: "2026-07-28",
  [reserved("clientInfo")]: clientInfo,
  [reserved("clientCapabilities")]: {},
};

export async function listServerTools(connect: Connect, warn: (message: string) => void): Promise<JsonObject[]> {
  const emit: Sink = (message) => {
    const reply =
      message.method === "ping" ? { result: {} } : failure(CODES.methodNotFound, "this client only lists tools");
    if (isRequest(message)) void channel.upstream.send(respond(message.id, reply));
  };
  const channel: Channel = new Channel({ connect, warn, emit, lost: () => undefined });
  const query: Query = (method, params) => channel.query(method, params);
  try {
    const listing = await query("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo }).then(
      () => channel.upstream.send(notice("notifications/initialized")).then(() => listTools(query)),
      (refused: unknown) => listTools(query, ENVELOPE).catch(() => Promise.reject(refused)),
    );
    return [...listing.tools.values()];
  } finally {
    await channel.upstream.close();
  }
}
