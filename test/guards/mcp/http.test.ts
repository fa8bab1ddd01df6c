import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Guard } from "../../../src/guards/mcp/guard/guard.js";
import { httpServer } from "../../../src/guards/mcp/transports/http-client.js";
import { serveHttp } from "../../../src/guards/mcp/transports/http-server.js";
import { expectFailure } from "../../cli/story.js";
import { gateOn, newLedger } from "../../support/custody.js";
import { eventually, fixture, guard, hosted, listening, mcpDesk, rawClient, textOf, tools } from "./support.js";

const JSON_TYPE = { "content-type": "application/json" };
const EVENTS = { "content-type": "text/event-stream" };
const rpc = (message: object) => JSON.stringify({ jsonrpc: "2.0", ...message });
const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
const INITIALIZE = rpc({ id: 0, method: "initialize" });

async function send(url: string, body: string | Buffer, headers = {}, method = "POST") {
  const given = Object.entries({ ...JSON_TYPE, ...headers }).filter(([, value]) => value !== undefined);
  const [response] = await once(request(url, { method, headers: Object.fromEntries(given) }).end(body), "response");
  return { status: response.statusCode, session: response.headers["mcp-session-id"], body: await text(response) };
}

describe("a listener", () => {
  async function listener(flags = "") {
    const desk = await mcpDesk();
    return { desk, url: await listening(desk, guard(fixture("plain.js"), `--mode optional --listen 0 ${flags}`)) };
  }

  test("is on loopback, and turns away other origins, hosts and kinds of body", async () => {
    const { url } = await listener("--allow-origin https://App.example.com/ --allow-host mcp.example.com");
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const { session } = await send(url, INITIALIZE);
    const cases = [
      [{}, 200],
      [{ origin: new URL(url).origin }, 200],
      [{ origin: "https://app.example.com", host: "MCP.example.com:443" }, 200],
      [{ "content-type": "Application/JSON; charset=UTF-8" }, 200],
      [{ origin: "https://other.example.com" }, 403],
      [{ origin: "http://127.0.0.1:1" }, 403],
      [{ origin: "null" }, 403],
      [{ host: "other.example.com", origin: "http://other.example.com" }, 403],
      [{ host: "127.0.0.1.example.com" }, 403],
      [{ "content-type": undefined }, 415],
      [{ "content-type": "text/plain; application/json" }, 415],
      [{ "content-type": "application/json; charset=utf-7" }, 415],
      [{ "content-encoding": "gzip" }, 415],
      [{ "mcp-method": "tools/list" }, 400],
      [{ "mcp-protocol-version": "2025-06-18" }, 200],
      ...["1900-01-01", "2099-01-01", "not-a-version", ""].map((version) => [{ "mcp-protocol-version": version }, 400]),
      [{ "mcp-session-id": undefined }, 400],
      [{ "mcp-session-id": "unknown" }, 404],
    ];
    for (const [headers, status] of cases) {
      expect(
        (await send(url, rpc({ id: 1, method: "ping" }), { "mcp-session-id": session, ...headers })).status,
        JSON.stringify(headers),
      ).toBe(status);
    }
    for (const method of ["GET", "DELETE"]) {
      const { status, body } = await send(url, "", { "mcp-session-id": session, "mcp-protocol-version": "1" }, method);
      expect([status, JSON.parse(body).error]).toMatchObject([400, { code: -32022, data: { requested: "1" } }]);
    }
    expect((await send(url, `[${INITIALIZE}]`)).status).toBe(400);
    expect((await send(url, Buffer.alloc(33 * 2 ** 20), { "transfer-encoding": "chunked" })).status).toBe(413);
    expect((await send(url, "", {}, "GET")).status).toBe(405);
  });

  test("holds the headers of 2026-07-28 to the body", async () => {
    const { desk, url } = await listener();
    const call = rpc({ id: 1, method: "tools/call", params: { name: "echo", _meta } });
    const right = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "echo" };
    const wrong = Object.keys(right).flatMap((name) => [{ [name]: undefined }, { [name]: "2025-11-25" }]);
    for (const headers of [...wrong, { "mcp-name": "Echo" }, { "mcp-name": "=?base64?aGFuZw==?=" }]) {
      const { status, body } = await send(url, call, { ...right, ...headers });
      expect([status, JSON.parse(body).error.code], JSON.stringify(headers)).toEqual([400, -32020]);
    }
    expect((await send(url, rpc({ id: 1, method: "tools/call", params: { name: "echo" } }), right)).status).toBe(400);
    const opening = call.replace("tools/call", "initialize");
    expect((await send(url, opening, { ...right, "mcp-method": "initialize" })).status).toBe(400);
    expect(await desk.verdicts()).toEqual([]);
    for (const name of ["echo", "=?base64?ZWNobw==?="])
      expect((await send(url, call, { ...right, "mcp-name": name })).status).toBe(200);
  });

  test("holds a call of 2026-07-28 to its _meta and its Mcp-Param headers, before the gate sees it", async () => {
    const desk = await mcpDesk();
    const url = await listening(desk, guard(fixture("modern.js"), "--mode optional --listen 0"));
    const standard = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "locate" };
    const locate = async (region, header, meta = _meta) => {
      const call = rpc({ id: 1, method: "tools/call", params: { name: "locate", arguments: { region }, _meta: meta } });
      const { status, body } = await send(url, call, { ...standard, "mcp-param-region": header });
      return [status, JSON.parse(body).error?.code];
    };
    for (const key of Object.keys(_meta)) {
      for (const value of [undefined, 7])
        expect(await locate("eu", "eu", { ..._meta, [key]: value })).toEqual([400, -32602]);
    }
    for (const [region, header] of [
      ["eu", "us"],
      ["eu", "EU"],
      ["eu"],
      [undefined, "eu"],
      [["eu"], "eu"],
      ["eu", "=?base64?ZXU?="],
      [42, "43"],
    ])
      expect(await locate(region, header), `${region} and ${header}`).toEqual([400, -32020]);
    expect(await desk.verdicts()).toEqual([]);
    for (const [region, header] of [["eu", "eu"], ["eu", "=?base64?ZXU=?="], ["", ""], [42, "42.0"], [null], []])
      expect(await locate(region, header), `${region} and ${header}`).toEqual([200, undefined]);
  });

  test("gives each session a server of its own, and outlives a crash or a DELETE", async () => {
    const { url } = await listener();
    const open = async () => ({ "mcp-session-id": (await send(url, INITIALIZE)).session });
    const [first, second] = [await open(), await open()];
    const calling = (name: string, session: object) =>
      send(url, rpc({ id: 1, method: "tools/call", params: { name } }), session);
    expect((await calling("crash", first)).body).toContain("the server ended with status 7");
    await eventually(async () => expect((await calling("echo", first)).status).toBe(404));
    expect((await calling("echo", second)).body).toContain('"result"');
    expect((await send(url, "", second, "DELETE")).status).toBe(200);
    expect((await calling("echo", second)).status).toBe(404);
  });

  async function inThisProcess() {
    const upstream = await hosted((_, response) => response.writeHead(200, JSON_TYPE).end(rpc({ id: 1, result: {} })));
    const options = { gate: gateOn(await newLedger()), mode: "required", local: false, warn: console.warn };
    const service = {
      connect: httpServer(new URL(upstream.url)),
      warn: console.warn,
      filter: ({ tools }) => new Guard(options, tools),
    };
    const { url, close } = await serveHttp(service, { host: "127.0.0.1", port: 0 });
    onTestFinished(close);
    const open = async () => (await send(url, INITIALIZE)).session;
    const ping = async (session: string) =>
      (await send(url, rpc({ id: 1, method: "ping" }), { "mcp-session-id": session })).status;
    return { open, ping };
  }

  test("holds 64 sessions, and ends the idlest to make room", async () => {
    const [{ open, ping }, sessions] = [await inThisProcess(), []];
    for (let n = 0; n < 65; n++) sessions.push(await open());
    expect([await ping(sessions[0]), await ping(sessions[1])]).toEqual([404, 200]);
  });

  test("ends a session that is idle for 30 minutes", async () => {
    const { open, ping } = await inThisProcess();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const [first, second] = [await open(), await open()];
    vi.advanceTimersByTime(30 * 60_000 - 1);
    expect(await ping(first)).toBe(200);
    vi.advanceTimersByTime(1);
    expect(await ping(second)).toBe(404);
  });
});

describe("an upstream", () => {
  async function through(answer, flags = "") {
    const desk = await mcpDesk();
    desk.write("headers.txt", "\ufeff# for the server\r\nAuthorization: Bearer sesame \r\n\r\n");
    const requests = [];
    const { url } = await hosted(async (incoming, response) => {
      const body = await text(incoming);
      requests.push({ method: incoming.method, ...incoming.headers });
      answer(body ? JSON.parse(body) : {}, response, incoming);
    });
    return { desk, requests, ...rawClient(desk, guard(url, `--mode optional ${flags}`)) };
  }

  test("gets the operator's headers, its session and its version, and a DELETE at the end", async () => {
    const result = { protocolVersion: "2025-06-18" };
    const { ask, requests, child, ended } = await through(
      ({ id }, response) => response.writeHead(200, { ...JSON_TYPE, "mcp-session-id": "s1" }).end(rpc({ id, result })),
      "--upstream-headers headers.txt",
    );
    await ask("initialize");
    await ask("ping");
    child.stdin.end();
    await ended;
    const later = { authorization: "Bearer sesame", "mcp-session-id": "s1", "mcp-protocol-version": "2025-06-18" };
    expect(requests).toMatchObject([{ authorization: "Bearer sesame" }, later, { ...later, method: "DELETE" }]);
  });

  test("that breaks a stream is asked for the rest, and the call is not sent twice", async () => {
    let waiting: unknown;
    const { call, requests } = await through(({ id }, response) => {
      const rest = `data: ${rpc({ id: waiting, result: { content: [{ text: "resumed" }] } })}\n\n`;
      waiting ??= id;
      response.writeHead(200, EVENTS).end(id ? "id: e1\nretry: 1\ndata:\n\n" : rest);
    });
    expect(textOf(await call("slow"))).toBe("resumed");
    expect(requests).toMatchObject([{ method: "POST" }, { method: "GET", "last-event-id": "e1" }]);
  });

  test("that redirects, fails or says nothing fails that call, and no other", async () => {
    const answers = {
      redirect: (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
      broken: (response) => response.writeHead(500).end("<html>"),
      page: (response) => response.writeHead(200).end("<html>"),
      silent: (response) => response.writeHead(200, EVENTS).end(),
      cut: (response) => response.destroy(),
    };
    const { desk, ask, requests } = await through(({ params }, response) => answers[params.name](response));
    const messages = [];
    for (const name of Object.keys(answers))
      messages.push((await ask("tools/call", { name })).error.message.split("answer: ")[1]);
    const ended = "its response ended without one";
    expect(messages).toEqual(["HTTP status 307", "HTTP status 500", ended, ended, "socket hang up"]);
    expect([requests.length, await desk.statuses()]).toEqual([5, Array(5).fill("interrupted")]);
  });

  test.for([
    ["", "<html>", "give them with --upstream-headers"],
    [
      "--upstream-headers headers.txt",
      rpc({ id: null, error: { code: 1, message: "no" } }),
      "did not accept those in --upstream-headers",
    ],
  ])("that answers 401 is said to want credentials, with flags %j", async ([flags, body, advice]) => {
    const desk = await mcpDesk();
    desk.write("headers.txt", "Authorization: Bearer sesame\n");
    const { url } = await hosted((_, response) => response.writeHead(401).end(body));
    const { error } = await rawClient(desk, guard(url, flags)).ask("initialize");
    for (const said of [error.message, (await desk.run(tools(url, flags))).stderr]) {
      expect(said).toMatch(new RegExp(`wants credentials .*${advice}`));
      expect(said).not.toMatch(/did not answer|sesame/);
    }
  });

  test("that forgets a session gets one new one, and no call that may have run is sent again", async () => {
    let [sessions, live] = [0, ""];
    const ran = [];
    const { desk, ask, call } = await through(({ id, method, params }, response, { headers }) => {
      if (method === "initialize") {
        live = `s${++sessions}`;
        return response
          .writeHead(200, { ...JSON_TYPE, "mcp-session-id": live })
          .end(rpc({ id, result: { protocolVersion: params.protocolVersion } }));
      }
      if (headers["mcp-session-id"] !== live || params?.name === "never")
        return response.writeHead(404).end(rpc({ id: null, error: { code: -32001, message: "gone" } }));
      if (method !== "tools/call") return response.writeHead(method ? 202 : 405).end();
      ran.push(params.name);
      if (params.name === "unknown")
        return response.writeHead(404).end(rpc({ id, error: { code: -32601, message: "no" } }));
      if (params.name !== "cut") return response.writeHead(200, JSON_TYPE).end(rpc({ id, result: { live } }));
      live = "";
      response.writeHead(200, EVENTS).end("id: e1\nretry: 1\ndata:\n\n");
    });
    const errorOf = async (name) => (await ask("tools/call", { name })).error;
    await ask("initialize", { protocolVersion: "2025-11-25" });
    expect((await errorOf("cut")).message).toContain("may have run");
    expect(await Promise.all([call("a"), call("b")])).toEqual([{ live: "s2" }, { live: "s2" }]);
    expect([(await errorOf("unknown")).code, sessions]).toEqual([-32601, 2]);
    expect([(await errorOf("never")).message, sessions]).toEqual([expect.stringContaining("404"), 3]);
    expect(ran.sort()).toEqual(["a", "b", "cut", "unknown"]);
    expect(await desk.statuses()).toEqual(["interrupted", "ok", "ok", "error", "interrupted"]);
  });

  test("has headers whose faults are named by line, and never shown", async () => {
    const desk = await mcpDesk();
    desk.write("headers.txt", "X-One: 1\nBearer sesame\n");
    const { url } = await hosted((_, response) => response.end());
    const ran = await desk.run(tools(url, "--upstream-headers headers.txt"));
    expectFailure(ran, 2, "line 2 is not a header");
    expect(ran.stderr).not.toContain("sesame");
  });
});
