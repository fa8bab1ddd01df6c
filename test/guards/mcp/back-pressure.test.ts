import { PassThrough, Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { droppingOutbox } from "../../../src/guards/mcp/transports/outbox.js";
import { serveStdio } from "../../../src/guards/mcp/transports/stdio.js";

const never = new Promise(() => undefined);

/** Offers a proxy 100 messages of 1 MiB, and counts how many it takes. It must still be able to stop. */
async function taken(message: object, send) {
  let count = 0;
  const line = Buffer.from(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  function* lines() {
    for (; count < 100; count++) yield line;
  }
  const closed = new AbortController();
  const ended = new Promise((resolve) => closed.signal.addEventListener("abort", resolve));
  const service = {
    connect: (events) => ({
      send: (sent) => Promise.race([send(sent, events), ended]),
      end() {},
      close: async () => undefined,
    }),
    filter: () => ({ request: (forward) => ({ forward }), passes: () => true }),
    warn: console.warn,
  };
  const served = serveStdio(service, Readable.from(lines(), { highWaterMark: 1 }), new PassThrough(), ended);
  for (let turn = 0; turn < 200; turn++) await nextTurn();
  const before = count;
  closed.abort();
  await served;
  return before;
}

const large = { text: "x".repeat(2 ** 20) };

test.for([
  ["requests", { id: 1, method: "ping", params: large }],
  ["notifications", { method: "notifications/progress", params: large }],
  ["answers", { id: 1, result: large }],
])("a client's %s wait for a server that does not read", async ([, message]) => {
  expect(await taken(message, () => never)).toBeLessThan(10);
});

test("a client that does not read is not read", async () => {
  const echo = ({ id, params }, { receive }) => void receive({ jsonrpc: "2.0", id, result: params });
  expect(await taken({ id: 1, method: "ping", params: large }, echo)).toBeLessThan(25);
});

test("among clients that share a server, the longest unread response is dropped", async () => {
  const outbox = droppingOutbox(100);
  const responses = Array.from({ length: 4 }, () => ({ destroy: vi.fn() }));
  for (const [at, response] of responses.entries()) await outbox(60, at === 0 ? Promise.resolve() : never, response);
  expect(responses.map(({ destroy }) => destroy.mock.calls.length)).toEqual([0, 1, 0, 0]);
});
