/** The largest messages that pass a guard, on each transport, and those one byte larger. */
import { describe, expect, test } from "vitest";
import { fixture, guard, hosted, listening, mcpDesk, node, rawClient } from "./support.js";

const MiB = 1024 * 1024;
const JSON_TYPE = { "content-type": "application/json" };
const padded = (message: object, bytes: number) => JSON.stringify({ jsonrpc: "2.0", ...message }).padEnd(bytes);
const answered = { result: expect.anything() };
const refused = (limit: string) => ({ error: { message: expect.stringContaining(`the limit of ${limit}`) } });

describe("a client's message may be 32 MiB", () => {
  test("on stdio", async () => {
    const { send, next } = rawClient(await mcpDesk(), guard(fixture("plain.js")));
    send(`${padded({ id: 1, method: "ping" }, 32 * MiB)}\n`);
    expect(await next(() => true)).toMatchObject(answered);
    send(`${padded({ id: 2, method: "ping" }, 32 * MiB + 1)}\n`);
    expect(await next(() => true)).toMatchObject(refused("32 MiB"));
  });

  test("over HTTP", async () => {
    const url = await listening(await mcpDesk(), guard(fixture("plain.js"), "--listen 0"));
    const post = (bytes: number) =>
      fetch(url, { method: "POST", headers: JSON_TYPE, body: padded({ id: 1, method: "initialize" }, bytes) });
    expect([(await post(32 * MiB)).status, (await post(32 * MiB + 1)).status]).toEqual([200, 413]);
  });
});

describe.for([
  [128 * MiB, answered],
  [128 * MiB + 1, refused("128 MiB")],
] as const)("a server's message may be 128 MiB, and here it is %i bytes", ([bytes, expected]) => {
  test("on stdio", async () => {
    const server = `process.stdin.on("data", (line) =>
      console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result: {} }).padEnd(${bytes})))`;
    expect(await rawClient(await mcpDesk(), guard(node("-e", server))).ask("ping")).toMatchObject(expected);
  });

  test("over HTTP", async () => {
    const { url } = await hosted((request, response) => {
      request.once("data", (body) =>
        response.writeHead(200, JSON_TYPE).end(padded({ id: JSON.parse(body).id, result: {} }, bytes)),
      );
    });
    expect(await rawClient(await mcpDesk(), guard(url)).ask("ping")).toMatchObject(expected);
  });
});
