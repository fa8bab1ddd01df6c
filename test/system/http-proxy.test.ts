/** The name `gate.invalid` is never looked up: only the test's own proxy is asked for it. */
import { request } from "node:http";
import { expect, test } from "vitest";
import { connected, fixture, guard, hosted, listening, mcpDesk, sign, transportTo } from "../guards/mcp/support.js";
import { proofNow, servedHere, tokenNow } from "../server/support.js";
import { newDesk } from "../support/cli.js";
import { root } from "../support/core.js";
import { recorder } from "../support/custody.js";

/** Sends every plain request to `target`, and opens no tunnel. */
async function proxyTo(target: string) {
  const asked: string[] = [];
  const { server, url } = await hosted((incoming, response) => {
    asked.push(incoming.url);
    const { host: _host, ...headers } = incoming.headers;
    const onward = request(new URL(new URL(incoming.url).pathname, target), { method: incoming.method, headers });
    onward.on("error", () => response.destroy());
    incoming.pipe(onward).on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
  });
  server.on("connect", ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.end("HTTP/1.1 403 No\r\n\r\n");
  });
  return { asked, host: new URL(url).host };
}

test("a gate's client and a list's fetch use the proxy, except for loopback and what NO_PROXY names", async () => {
  const gate = await servedHere();
  const { asked, host } = await proxyTo(gate.url);
  const verify = (flags: string, env = {}) =>
    newDesk().run(`verify - ${flags}`, {
      input: JSON.stringify(proofNow(tokenNow())),
      process: true,
      env: { http_proxy: host, https_proxy: `http://me:hunter2@${host}`, no_proxy: "", NO_PROXY: "", ...env },
    });
  const at = (url: string) => `--record --gate ${url} --gate-key ${recorder.publicKey}`;
  expect(await verify(at("http://gate.invalid"))).toMatchObject({ status: 0 });
  expect(asked.splice(0)).toContain("http://gate.invalid/v1/calls");
  const refused = await verify(`--root ${root.did} --revocations https://gate.invalid/v1/revocations`);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("HTTPS_PROXY is set") });
  expect(refused.stderr).not.toContain("hunter2");
  expect(asked.splice(0)).toEqual(["CONNECT gate.invalid:443"]);
  expect(await verify(at(gate.url))).toMatchObject({ status: 0 });
  // This is loopback too, in a spelling that only NO_PROXY exempts.
  const mapped = gate.url.replace("127.0.0.1", "[::ffff:7f00:1]");
  expect(await verify(at(mapped), { no_proxy: "[::ffff:7f00:1]" })).toMatchObject({ status: 0 });
  expect(asked).toEqual([]);
});

test("an MCP upstream is reached through the proxy", async () => {
  const desk = await mcpDesk();
  const { asked, host } = await proxyTo(await listening(desk, guard(fixture("plain.js"), "--listen 0")));
  Object.assign(desk.env, { http_proxy: `http://${host}`, no_proxy: "", NO_PROXY: "" });
  const client = await connected(transportTo(desk, sign("http://gate.invalid/mcp")));
  expect((await client.listTools()).tools.length).toBeGreaterThan(0);
  expect(asked).toContain("http://gate.invalid/mcp");
});
