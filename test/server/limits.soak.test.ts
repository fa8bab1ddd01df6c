/** The limits on time and on connections, against a real process. */
import { describe, expect, test, vi } from "vitest";
import { RemoteGate, revokeKey } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { codeOf, root, stranger } from "../support/core.js";
import { startGate } from "../support/served.js";
import { eventually, headOf, mockServer, proofNow, servedHere, socketTo, tokenNow } from "./support.js";

async function newGate() {
  const gate = await startGate(newDesk(), `--root ${root.did}`);
  return { ...gate, client: new RemoteGate({ url: gate.url, gateKey: gate.key }) };
}

test("a sender has ten seconds for its whole request, and a client waits as long for its answer", async () => {
  const [gate, started] = [await newGate(), Date.now()];
  const starts = ["", "POST /v1/calls HTTP/1.1\r\n", `${headOf("/v1/calls", 100)}{`];
  const senders = await Promise.all(starts.map(() => socketTo(gate.url)));
  for (const [at, { socket }] of senders.entries()) socket.write(starts[at]);
  const drip = setInterval(() => senders[2].socket.write(" "), 900);
  const silent = await mockServer(() => undefined);
  const waited = newDesk().json(`verify - --record --gate ${silent} --gate-key ${stranger.publicKey}`, {
    input: JSON.stringify(proofNow(tokenNow())),
    process: true,
  });
  await Promise.race(senders.map(({ closed }) => closed));
  expect(Date.now() - started).toBeGreaterThanOrEqual(10_000);
  for (const { closed } of senders) expect(await closed).toMatch(/^HTTP\/1.1 408 /);
  clearInterval(drip);
  expect(await waited).toMatchObject({
    exit: 2,
    error: { code: "timed_out", message: expect.stringContaining("10s") },
  });
});

test("on SIGTERM, a sender that never finishes does not keep the server up", async () => {
  const gate = await newGate();
  const { socket, heard } = await socketTo(gate.url);
  socket.write(headOf("/v1/calls", 100, "expect: 100-continue\r\n"));
  await eventually(() => expect(heard()).toContain("100 Continue"));
  expect((await gate.stop()).status).toBe(0);
});

test("a sender that stops reading its answer is dropped", async () => {
  const revocation = revokeKey(root, stranger.did, { now: Date.now(), reason: "x".repeat(15 * 2 ** 20) });
  const gate = await servedHere({ lists: () => [{ name: "long", revocations: [revocation], seals: [] }] });
  const { socket } = await socketTo(gate.url);
  socket.pause().write("GET /v1/revocations HTTP/1.1\r\nhost: gate\r\n\r\n");
  const open = async () => Number((await gate.get("/metrics")).match(/^trustchain_connections (\d+)/m)?.[1]);
  expect(await open()).toBe(2);
  await vi.waitUntil(async () => (await open()) === 1, { timeout: 60_000, interval: 500 });
});

describe.runIf(process.platform === "linux")("with all of 127.0.0.0/8 on loopback", () => {
  test("past 1,024 connections, the address that holds the most loses its oldest", async () => {
    const gate = await newGate();
    const [other, many] = [await socketTo(gate.url, "127.0.0.2"), [] as Awaited<ReturnType<typeof socketTo>>[]];
    while (many.length < 1022) many.push(await socketTo(gate.url));
    const metrics = async () => (await fetch(`${gate.url}/metrics`)).text();
    const full = await metrics();
    expect(full).toContain("\ntrustchain_connections 1024\n");
    expect(full).not.toContain("\ntrustchain_connections_dropped_total");
    expect(codeOf(await gate.client.admit({ proof: proofNow(tokenNow()) }))).toBe("ok");
    expect(await many[0].closed).toBe("");
    expect([other.socket.closed, many[5].socket.closed]).toEqual([false, false]);
  });

  test("honest calls succeed while 900 connections at their address send junk", async () => {
    const [gate, token] = [await newGate(), tokenNow()];
    const [junk, floods] = [`${headOf("/v1/calls", 2)}{}`, [] as Awaited<ReturnType<typeof socketTo>>[]];
    while (floods.length < 900) floods.push(await socketTo(gate.url));
    for (const { socket } of floods) socket.on("data", () => socket.write(junk)).write(junk);
    await eventually(() => expect(floods[899].heard()).toContain(" 429 "));
    for (let calls = 0; calls < 5; calls++)
      expect(codeOf(await gate.client.admit({ proof: proofNow(token) }))).toBe("ok");
  });
});
