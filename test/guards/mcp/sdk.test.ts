import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { InMemoryTransport, Client as ModernClient } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { McpServer as ModernServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import { UsedProofs } from "../../../src/guards/mcp/guard/used-proofs.js";
import { createMcpProof, Gate, signingTransport, VERIFIED_META, verifyingTransport } from "../../../src/index.js";
import { coder, idOf, root, tokenOf } from "../../support/core.js";
import { newLedger, recorder, recordsOf } from "../../support/custody.js";
import { connected, hosted, refusalIn, textOf } from "./support.js";

const token = tokenOf({ action_scope: ["greet"], context: { key: "name", value: "world" } });
const inputSchema = z.object({ name: z.string(), greeting: z.string().default("hello") });
const greet = (args, meta) => ({
  content: [{ type: "text", text: JSON.stringify({ args, by: meta?.[VERIFIED_META]?.invoker_did }) }],
});

function serve(transport, options) {
  const server = new McpServer({ name: "greeter", version: "1" });
  server.registerTool("greet", { inputSchema }, (args, { _meta }) => greet(args, _meta));
  onTestFinished(() => server.close());
  return server.connect(
    verifyingTransport(transport, options?.gate ? options : { roots: [root.publicKey], ...options }),
  );
}

/** The SDK has a WebSocket transport only for clients. */
function overSocket(socket) {
  const transport = {
    start: async () => void socket.on("message", (data) => transport.onmessage(JSON.parse(data))),
    send: async (message) => socket.send(JSON.stringify(message)),
    close: async () => socket.close(),
  };
  return transport;
}

/** Each starts a server, and gives a client's transport to it. */
const TRANSPORTS = {
  async stdio(options) {
    const [up, down] = [new PassThrough(), new PassThrough()];
    await serve(new StdioServerTransport(up, down), options);
    return new StdioServerTransport(down, up);
  },
  async http(options) {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await serve(transport, options);
    const { url } = await hosted((request, response) => transport.handleRequest(request, response));
    return new StreamableHTTPClientTransport(new URL(url));
  },
  async websocket(options) {
    vi.stubGlobal("WebSocket", WebSocket);
    onTestFinished(() => void vi.unstubAllGlobals());
    const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    onTestFinished(() => sockets.close());
    await once(sockets, "listening");
    sockets.on("connection", (socket) => serve(overSocket(socket), options));
    return new WebSocketClientTransport(new URL(`ws://127.0.0.1:${sockets.address().port}`));
  },
};

const greeting = (client, name: string, _meta?: object) =>
  client.callTool({ name: "greet", arguments: { name }, _meta });
const GREETED = { args: { name: "world", greeting: "hello" }, by: coder.did };

test.each(Object.keys(TRANSPORTS))(
  "over %s, a wrapped server verifies the arguments as they were signed",
  async (name) => {
    const revoked = new Set();
    for (const placement of ["arguments", "meta"]) {
      const transport = await TRANSPORTS[name]({ isRevoked: (id) => revoked.has(id) });
      const client = await connected(signingTransport(transport, { signer: coder, token, placement }));
      expect(JSON.parse(textOf(await greeting(client, "world")))).toEqual(GREETED);
      expect(refusalIn(await greeting(client, "moon"))).toBe("argument_not_allowed");
      revoked.add(idOf(token));
      expect(refusalIn(await greeting(client, "world"))).toBe("link_revoked");
      revoked.clear();
    }
    expect(refusalIn(await greeting(await connected(await TRANSPORTS[name]()), "world"))).toBe("no_proof");
  },
);

test("a client cannot claim to have been verified", async () => {
  const client = await connected(await TRANSPORTS.stdio({ mode: "optional" }));
  const result = await greeting(client, "world", { [VERIFIED_META]: { invoker_did: root.did } });
  expect(JSON.parse(textOf(result))).toEqual({ args: GREETED.args });
});

test("the wrappers fit the second SDK, in revision 2026-07-28", async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const build = () => {
    const server = new ModernServer({ name: "greeter", version: "1" });
    server.registerTool("greet", { inputSchema }, (args, { mcpReq }) => greet(args, mcpReq._meta));
    return server;
  };
  serveStdio(build, { transport: verifyingTransport(far, { roots: [root.publicKey] }) });
  const client = new ModernClient(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  await connected(signingTransport(near, { signer: coder, token }), client);
  expect(JSON.parse(textOf(await greeting(client, "world")))).toEqual(GREETED);
  expect(refusalIn(await greeting(client, "moon"))).toBe("argument_not_allowed");
});

const signedGreeting = (under = token) => ({
  name: "greet",
  arguments: { name: "world", _proof: createMcpProof(coder, under, { action: "greet", args: { name: "world" } }) },
});

test("a proof passes once, even at another transport", async () => {
  const call = signedGreeting();
  const client = await connected(await TRANSPORTS.stdio());
  expect(JSON.parse(textOf(await client.callTool(call)))).toEqual(GREETED);
  expect(refusalIn(await client.callTool(call))).toBe("replayed");
  expect(refusalIn(await (await connected(await TRANSPORTS.http())).callTool(call))).toBe("replayed");
});

test("a full memory refuses until a proof is too old, and a call that awaits input goes on once", () => {
  const used = new UsedProofs(1);
  const spend = (id, now, resumes?) => used.spend(id, { now, until: now + 10, resumes })?.code ?? "ok";
  expect([spend("a", 0), spend("b", 10), spend("a", 10, "state")]).toEqual(["ok", "server_unavailable", "replayed"]);
  used.mayContinue("a", "state");
  expect([spend("a", 10), spend("a", 10, "state"), spend("a", 10, "state")]).toEqual(["replayed", "ok", "replayed"]);
  expect(spend("b", 11)).toBe("ok");
});

test("with a gate, each verdict and outcome is recorded", async () => {
  const ledger = await newLedger();
  const gate = new Gate({ ledger, recorder, roots: [root.publicKey] });
  await expect(TRANSPORTS.stdio({ gate, isRevoked: () => true })).rejects.toThrow("isRevoked");
  const client = await connected(await TRANSPORTS.stdio({ gate }));
  const call = signedGreeting();
  expect(JSON.parse(textOf(await client.callTool(call)))).toEqual(GREETED);
  expect(refusalIn(await client.callTool(call))).toBe("replayed");
  expect(refusalIn(await greeting(client, "world"))).toBe("no_proof");
  const said = (await recordsOf(ledger)).flatMap(({ payload }) => payload.verdict ?? payload.status ?? []);
  expect(said).toEqual(["allowed", "ok", "replayed", "no_proof"]);
});
