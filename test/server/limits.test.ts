/** Each limit at its figure. Those that take ten seconds, or a thousand connections, are in limits.soak.test.ts. */
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { compress } from "../../src/core/json/compact.js";
import { signPause } from "../../src/oversight/pause.js";
import { Throttle } from "../../src/server/throttle.js";
import { codeOf, root } from "../support/core.js";
import { bodyOf, eventually, headOf, proofNow, servedHere, socketTo, tokenNow } from "./support.js";

const [KIB, MIB] = [2 ** 10, 2 ** 20];

function stopClock() {
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  return (time: number) => clock.mockReturnValue(performance.now() + time);
}

describe("size", () => {
  test("a body may have 4 MiB, and a longer one is refused before it is sent", async () => {
    const [gate, token] = [await servedHere(), tokenNow()];
    expect(await gate.post("/v1/calls", bodyOf({ proof: proofNow(token) }).padEnd(4 * MIB))).toMatchObject({
      ok: true,
    });
    const { socket, closed } = await socketTo(gate.url);
    socket.write(headOf("/v1/calls", 4 * MIB + 1));
    expect(await closed).toMatch(/^HTTP\/1.1 413 [\s\S]*4 MiB/);
    const proof = proofNow(token, { args: { pad: "x".repeat(4 * MIB) } });
    expect([codeOf(await gate.client.admit({ proof })), await gate.verdicts()]).toEqual(["too_large", ["allowed"]]);
  });

  test("a body that states no length is cut off there too", async () => {
    const { socket, closed } = await socketTo((await servedHere()).url);
    const head = "POST /v1/calls HTTP/1.1\r\nhost: gate\r\ntransfer-encoding: chunked\r\n\r\n";
    socket.write(`${head}400001\r\n${" ".repeat(4 * MIB + 1)}`);
    expect(await closed).toMatch(/^HTTP\/1.1 413 /);
  });

  test("compact text may hold 64 KiB, and no more compact text", async () => {
    const [gate, token] = [await servedHere(), tokenNow()];
    const packed = (length: number) => compress(JSON.stringify(proofNow(token)).padEnd(length));
    const codeFor = async (proof: string) => (await gate.post("/v1/calls", { proof })).error?.code ?? "ok";
    expect([await codeFor(packed(64 * KIB)), await codeFor(packed(64 * KIB + 1))]).toEqual(["ok", "too_large"]);
    expect(await codeFor(compress(packed(MIB)))).toBe("malformed");
    expect(codeOf(await gate.client.admit({ proof: packed(MIB) }))).toBe("ok");
  });

  test("a request may carry 1,000 statements", async () => {
    const [gate, { wire }] = [await servedHere(), await signPause(root)];
    expect((await gate.post("/v1/statements", { statements: Array(1001).fill(wire) })).text).toContain("at most 1000");
    expect((await gate.post("/v1/statements", { statements: Array(1000).fill(wire) })).results).toHaveLength(1000);
  });

  test("large bodies in progress may take 64 MiB for an address, and a small one is always read", async () => {
    const gate = await servedHere();
    const held = await Promise.all(Array.from({ length: 16 }, () => socketTo(gate.url)));
    for (const { socket } of held) socket.write(headOf("/v1/info", 4 * MIB, "expect: 100-continue\r\n"));
    await eventually(() => expect(held.every(({ heard }) => heard().includes("100 Continue"))).toBe(true));
    const statusFor = async (length: number) => (await gate.post("/v1/info", bodyOf({}).padEnd(length))).status;
    const { socket, heard } = await socketTo(gate.url);
    socket.write(headOf("/v1/info", 64 * KIB + 1));
    await eventually(() => expect(heard()).toMatch(/^HTTP\/1.1 429 /));
    expect(await statusFor(64 * KIB)).toBe(200);
    for (const { socket } of held) socket.destroy();
    await eventually(async () => expect(await statusFor(64 * KIB + 1)).toBe(200));
  });

  test("and 256 MiB in all", () => {
    const throttle = new Throttle();
    const freed = Array.from({ length: 64 }, (_, at) => throttle.reserve(`address ${at % 4}`, undefined));
    expect(freed).not.toContain(undefined);
    expect(throttle.reserve("another", 64 * KIB + 1)).toBeUndefined();
    freed[0]?.();
    expect(throttle.reserve("another", 4 * MIB)).toBeDefined();
  });
});

describe("rate", () => {
  const statusesOf = async (count: number, send: () => Promise<{ status: number }>) => {
    const seen: Record<number, number> = {};
    for (let sent = 0; sent < count; sent++) {
      const { status } = await send();
      seen[status] = (seen[status] ?? 0) + 1;
    }
    return seen;
  };

  test("an address gets 200 requests with no credential, then 50 a second, and its honest calls cost nothing", async () => {
    const [pass, gate, token] = [stopClock(), await servedHere(), tokenNow()];
    const [junk, honest] = [
      () => gate.post("/v1/calls", "junk"),
      () => gate.post("/v1/calls", { proof: proofNow(token) }),
    ];
    expect(await statusesOf(3, honest)).toEqual({ 200: 3 });
    expect(await statusesOf(201, junk)).toEqual({ 400: 200, 429: 1 });
    expect([await statusesOf(3, honest), await gate.get("/healthz")]).toEqual([{ 200: 3 }, "ok\n"]);
    pass(1001);
    expect(await statusesOf(51, junk)).toEqual({ 400: 50, 429: 1 });
    pass(4001);
    expect(await statusesOf(21, () => gate.post("/v1/calls", "junk".padEnd(9 * 16 * KIB)))).toEqual({
      400: 20,
      429: 1,
    });
  });

  test("an address gets 100 downloads of the revocations, then 20 a second", async () => {
    const [pass, gate] = [stopClock(), await servedHere()];
    const download = () => fetch(`${gate.url}/v1/revocations`);
    expect(await statusesOf(101, download)).toEqual({ 200: 100, 429: 1 });
    pass(1001);
    expect(await statusesOf(21, download)).toEqual({ 200: 20, 429: 1 });
  });

  test.for([
    ["smaller", 0, 2000],
    ["larger", 64 * KIB, 2000],
  ] as const)(
    "a call gets its turn while 1,000 senders at its address keep sending %s requests",
    async ([, bytes, within]) => {
      vi.useFakeTimers();
      onTestFinished(() => void vi.useRealTimers());
      const throttle = new Throttle();
      let [isOver, isHeard] = [false, false];
      const flood = async () => {
        while (await throttle.turn("shared", bytes, () => isOver));
      };
      const floods = Array.from({ length: 1000 }, flood);
      await vi.advanceTimersByTimeAsync(6000);
      const turn = Promise.resolve(throttle.turn("shared", 3 * KIB, () => false)).then((given) => (isHeard = !!given));
      expect(throttle.turn("another", 3 * KIB, () => false)).toMatchObject({ isOverRation: false });
      await vi.advanceTimersByTimeAsync(within);
      expect(isHeard).toBe(true);
      isOver = true;
      await vi.runAllTimersAsync();
      await Promise.all([turn, ...floods]);
    },
  );

  test("honest calls succeed during a flood from the same address", async () => {
    const [gate, token] = [await servedHere(), tokenNow()];
    let [isOver, turnedAway] = [false, 0];
    const flood = async () => {
      while (!isOver) if ((await gate.post("/v1/calls", "{}")).status === 429) turnedAway++;
    };
    const floods = Array.from({ length: 40 }, flood);
    await eventually(() => expect(turnedAway).toBeGreaterThan(0));
    const codes: string[] = [];
    while (codes.length < 5) codes.push(codeOf(await gate.client.admit({ proof: proofNow(token) })));
    isOver = true;
    await Promise.all(floods);
    expect(codes).toEqual(Array(5).fill("ok"));
  });
});

test("what is not a request to a route gets a quick, plain refusal", async () => {
  const gate = await servedHere();
  const refused = await Promise.all([
    gate.post("/v1/nothing", {}),
    gate.post("/constructor", {}),
    gate.post("/healthz", {}),
    fetch(`${gate.url}/v1/calls`),
    gate.post("/v1/info", {}, { origin: "https://example.com" }),
    gate.post("/v1/info", {}, { "content-encoding": "gzip" }),
    gate.post("/v1/info", "{}"),
    gate.post("/v1/info", { unknown: 1 }),
    gate.post("/v1/calls", { unread: { code: "approval_required", message: "" } }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([404, 404, 405, 405, 403, 415, 400, 400, 400]);
  expect(await gate.size()).toBe(0);
});
