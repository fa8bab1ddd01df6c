import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { httpServer } from "../../../src/guards/mcp/transports/http-client.js";
import { eventually, hosted } from "./support.js";

test.for([
  ["read at once is used again", 0, 1],
  ["held back is not used again, since the server may be about to close it", 1000, 2],
])("a connection whose response was %s", async ([, held, connections]) => {
  const sockets = new Set();
  const { url } = await hosted(async (request, response) => {
    sockets.add(request.socket);
    const { id } = await json(request);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
  });
  const events = { ready: async () => held && delay(held), receive: vi.fn(), failed: vi.fn(), lost: vi.fn() };
  const upstream = httpServer(new URL(url))(events);
  for (const id of [1, 2]) {
    await upstream.send({ jsonrpc: "2.0", id, method: "ping" });
    await eventually(() => expect(events.receive).toHaveBeenCalledTimes(id));
  }
  expect(events.failed).not.toHaveBeenCalled();
  expect(sockets.size).toBe(connections);
});
