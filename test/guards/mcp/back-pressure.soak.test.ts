/** A proxy whose reader has stopped stops reading too, so its memory stays bounded. The peaks come from Linux's /proc. */
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fixture, guard, listening, mcpDesk, node, SECRET, sign, started } from "./support.js";

const CALLS = 2500;
const rpc = (message: object) => JSON.stringify({ jsonrpc: "2.0", ...message });
const call = (id: number) =>
  rpc({ id, method: "tools/call", params: { name: "say", arguments: { text: "x".repeat(20_000) } } });
const DEAF = node("-e", "setInterval(() => {}, 1000)");
/** Answers the greeting, and then sends 1 GB of log messages as fast as they are taken. */
const TALKER = node(
  "-e",
  `process.stdin.on("data", async (line) => {
    const { id, method } = JSON.parse(line);
    if (method === "initialize") return console.log(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
    const log = JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { data: "x".repeat(1e5) } });
    for (let n = 0; n < 1e4; n++) await new Promise((done) => process.stdout.write(log + "\\n", done));
  })`,
);

/** Waits until the process has read nothing for two seconds, and holds its peak memory to 300 MB. */
async function expectBounded({ pid }, annotate) {
  const figure = (file, name) => Number(readFileSync(`/proc/${pid}/${file}`, "utf8").split(`${name}:`)[1].match(/\d+/));
  for (let before = -1; before !== figure("io", "rchar"); await delay(2000)) before = figure("io", "rchar");
  const megabytes = Math.round((figure("status", "VmHWM") * 1024) / 1e6);
  await annotate(`peak memory: ${megabytes} MB`);
  expect(megabytes).toBeLessThan(300);
}

function flooded(desk, command) {
  const proxy = started(desk, command);
  proxy.child.stdout.pause();
  proxy.child.stdin.on("error", () => undefined);
  onTestFinished(() => void proxy.child.stdout.resume());
  proxy.child.stdin.write(`${rpc({ id: 0, method: "initialize" })}\n`);
  for (let id = 1; id <= CALLS; id++) proxy.child.stdin.write(`${call(id)}\n`);
  return proxy;
}

describe.runIf(process.platform === "linux")("memory stays under 300 MB", { timeout: 180_000 }, () => {
  test.for(["stdio", "http"])(
    "in a signer whose client reads late, with the guard on %s, and no call is lost",
    async (kind, { annotate }) => {
      const desk = await mcpDesk();
      const server = fixture("plain.js");
      const { child, lines } = flooded(
        desk,
        sign(kind === "http" ? await listening(desk, guard(server, "--listen 0")) : guard(server)),
      );
      await expectBounded(child, annotate);
      expect(child.stdin.writableLength).toBeGreaterThan(0);
      const answers = [];
      lines.on("line", (line) => answers.push(JSON.parse(line).error?.message ?? "answered"));
      child.stdout.resume();
      await vi.waitFor(() => expect(answers).toHaveLength(CALLS + 1), { timeout: 150_000 });
      expect(new Set(answers)).toEqual(new Set(["answered"]));
      await expectBounded(child, annotate);
    },
  );

  test.for([
    ["signer", sign(DEAF)],
    ["guard", guard(DEAF, "--mode optional")],
  ])("in a %s whose server does not read", async ([, command], { annotate }) => {
    const { child } = flooded(await mcpDesk(), command);
    await expectBounded(child, annotate);
    expect(child.stdin.writableLength).toBeGreaterThan(0);
  });

  test("in a listener whose server does not read", async ({ annotate }) => {
    const { child, post } = await session(sign(DEAF, "--listen 0 --secret-file secret"));
    for (let id = 1; id <= CALLS; id++) post(call(id));
    await expectBounded(child, annotate);
  });

  test("in a listener whose client does not read", async ({ annotate }) => {
    const { child, post } = await session(guard(TALKER, "--listen 0"));
    post(rpc({ id: 1, method: "ping" }));
    await expectBounded(child, annotate);
  });
});

/** Opens a session at a listener. Nothing that it then answers is read. */
async function session(command) {
  const desk = await mcpDesk();
  desk.write("secret", SECRET);
  const { child, lines } = started(desk, command);
  const url = await new Promise((resolve) => lines.once("line", resolve));
  const headers = { "content-type": "application/json", authorization: `Bearer ${SECRET}` };
  const post = (body, heard = () => undefined) =>
    request(url, { method: "POST", headers }, heard)
      .on("error", () => undefined)
      .end(body);
  const opened = await new Promise((resolve) => post(rpc({ id: 0, method: "initialize" }), resolve));
  headers["mcp-session-id"] = opened.headers["mcp-session-id"];
  return { child, post };
}
