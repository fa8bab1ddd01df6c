import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { httpServer } from "../../../src/guards/mcp/transports/http-client.js";

test.for([
  ["read at once is used again", 0, 1],
  ["held back is not used again, since the server may be about to close it", 1000, 2],
])("a connection whose response was %s", async ([, held, connections]) => {
  const sockets = new Set();
  const server = createServer(async (request, response) => {
    sockets.add(request.socket);
    const { id } = await json(request);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const events = { ready: async () => held && delay(held), receive: vi.fn(), failed: vi.fn(), lost: vi.fn() };
  const upstream = httpServer(new URL(`http://127.0.0.1:${server.address().port}/mcp`))(events);
  for (const id of [1, 2]) {
    await upstream.send({ jsonrpc: "2.0", id, method: "ping" });
    await vi.waitFor(() => expect(events.receive).toHaveBeenCalledTimes(id), { timeout: 10_000 });
  }
  expect(events.failed).not.toHaveBeenCalled();
  expect(sockets.size).toBe(connections);
});
