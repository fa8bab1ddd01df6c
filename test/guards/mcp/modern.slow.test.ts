import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import {
  connected,
  eventually,
  fixture,
  guard,
  listening,
  mcpDesk,
  node,
  packaged,
  rawClient,
  refusalIn,
  sign,
  stdioOptions,
  textOf,
  tools,
} from "./support.js";

const REVISION = "2026-07-28";
const _meta = {
  "io.modelcontextprotocol/protocolVersion": REVISION,
  "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
};

function clientOf(desk, target, mode = { pin: REVISION }) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { sure: true } }));
  const transport =
    typeof target === "string"
      ? new StreamableHTTPClientTransport(new URL(target))
      : new StdioClientTransport(stdioOptions(desk, target));
  return connected(transport, client);
}

test.each([
  ["stdio", "stdio", "stdio"],
  ["stdio", "stdio", "http"],
  ["http", "http", "stdio"],
  ["http", "http", "http"],
])("revision 2026-07-28 works: client %s sign %s guard %s server", async (first, second, third) => {
  const desk = await mcpDesk({ action_scope: ["locate", "deploy", "wait", "change"], max_uses: 4 });
  const server = third === "http" ? await listening(desk, fixture("modern.js", "http")) : fixture("modern.js");
  const guarded = second === "http" ? await listening(desk, guard(server, "--listen 0")) : guard(server);
  const client = await clientOf(
    desk,
    first === "http" ? await listening(desk, sign(guarded, "--listen 0")) : sign(guarded),
  );
  let changes = 0;
  client.setNotificationHandler("notifications/tools/list_changed", () => changes++);
  await client.listen({ toolsListChanged: true });

  expect((await client.listTools()).tools).toHaveLength(4);
  expect(textOf(await client.callTool({ name: "locate", arguments: { region: "Zürich " } }))).toBe("in Zürich ");
  expect(textOf(await client.callTool({ name: "deploy", arguments: { env: "staging" } }))).toBe("deployed to staging");
  await client.callTool({ name: "change", arguments: {} });
  await eventually(() => expect(changes).toBe(1));

  const stop = new AbortController();
  const waiting = client.callTool(
    { name: "wait", arguments: { label: "a" } },
    { signal: stop.signal, onprogress: () => stop.abort() },
  );
  await expect(waiting).rejects.toThrow();
  await eventually(() => expect(desk.read("cancelled.log")).toBe("a"));
  expect(refusalIn(await client.callTool({ name: "locate", arguments: { region: "x" } }))).toBe("uses_exhausted");

  const [, asked, again, last] = await desk.records("action");
  expect([asked, again, last].map(({ charges }) => charges.length)).toEqual([1, 0, 0]);
  expect([again.continues.state, last.continues.state]).toEqual([sha256(""), sha256("asked twice")]);
  expect([again.continues.of, again.instruction]).toEqual([asked.seq, asked.instruction]);
  expect(await desk.statuses()).toEqual(["ok", "input_required", "input_required", "ok", "ok", "cancelled"]);

  expect((await desk.json("audit --root root")).exit).toBe(0);

  desk.grant({ action_scope: ["locate"] });
  await eventually(() => expect(changes).toBe(2));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["locate"]);
});

test("clients that share a listener, and choose the same ids, each get only their own messages", async () => {
  const desk = await mcpDesk();
  const url = await listening(desk, sign(guard(fixture("modern.js")), "--listen 0"));
  const heard = { a: [], b: [] };
  const stops = {};
  for (const label of ["a", "b"]) {
    stops[label] = new AbortController();
    const options = { signal: stops[label].signal, onprogress: ({ message }) => heard[label].push(message) };
    void (await clientOf(desk, url)).callTool({ name: "wait", arguments: { label } }, options).catch(() => undefined);
  }
  await eventually(() => expect(heard).toEqual({ a: ["a"], b: ["b"] }));
  stops.b.abort();
  await eventually(() => expect(desk.read("cancelled.log")).toBe("b"));
});

test("a client that tries 2026-07-28 first falls back when the server is older", async () => {
  const desk = await mcpDesk();
  const older = [node(packaged("server-everything"), "stdio"), await listening(desk, fixture("everything-http.js"))];
  for (const server of older) {
    const client = await clientOf(desk, await listening(desk, sign(guard(server), "--listen 0")), "auto");
    expect(client.getNegotiatedProtocolVersion()).toBe("2025-11-25");
    expect(textOf(await client.callTool({ name: "echo", arguments: { message: "hi" } }))).toBe("Echo: hi");
  }
});

test("mcp tools lists a server that has no initialize", async () => {
  const desk = await mcpDesk();
  for (const server of [fixture("modern.js"), await listening(desk, fixture("modern.js", "http"))]) {
    expect((await desk.json(tools(server))).tools.map(({ name }) => name)).toEqual([
      "locate",
      "deploy",
      "wait",
      "change",
    ]);
  }
});

describe("a continuation", () => {
  async function asked(flags = "") {
    const desk = await mcpDesk();
    const { call } = rawClient(desk, guard(fixture("modern.js"), flags));
    const args = { env: "staging", _proof: desk.proof("deploy", { env: "staging" }) };
    expect((await call("deploy", args, { _meta })).resultType).toBe("input_required");
    const resume = (more = {}, changed = {}) =>
      call("deploy", { ...args, ...changed }, { _meta, inputResponses: {}, ...more });
    return { desk, resume };
  }

  test("is allowed once, for the same call and the state that the server gave", async () => {
    const { resume } = await asked();
    expect(refusalIn(await resume({ requestState: "asked twice" }))).toBe("replayed");
    expect(refusalIn(await resume({ inputResponses: undefined }))).toBe("replayed");
    expect(refusalIn(await resume({}, { env: "production" }))).toBe("args_mismatch");
    const both = await Promise.all([resume(), resume()]);
    expect(both.map(refusalIn)).toEqual([undefined, "replayed"]);
    expect(textOf(await resume({ requestState: "asked twice" }))).toBe("deployed to staging");
    expect(await resume({ requestState: "asked twice" })).toMatchObject({ isError: true, resultType: "complete" });
  });

  test("is refused once its token is revoked", async () => {
    const { desk, resume } = await asked();
    await desk.ok("revoke coder.token --key root");
    expect(refusalIn(await resume())).toBe("link_revoked");
  });
});
