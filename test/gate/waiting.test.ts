/** Retries, several callers of one call, and what it costs to keep a list of the waiting calls. */
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Refusal } from "../../src/core/base/refusal.js";
import { backend } from "../../src/core/crypto/signature/index.js";
import { invokeUnder } from "../../src/core/mint/mint.js";
import { revokeKey } from "../../src/core/statements/revocation.js";
import { openToken } from "../../src/core/verify/authenticate.js";
import { localHandle } from "../../src/gate/handle/local.js";
import { presentAndWait } from "../../src/gate/waiting.js";
import { answerCall, GateConnection, pauseCalls, RemoteGate, remoteRequests, resumeCalls } from "../../src/index.js";
import { watchCalls } from "../../src/oversight/watch.js";
import { serveGate } from "../../src/server/serve.js";
import { coder, proofOf, root, signer, tokenOf } from "../support/core.js";
import { auditLog, gateOn, linesOf, newLedger, recorder, recordRevocation } from "../support/custody.js";
import { hasPostgres, usePostgres } from "../support/postgres.js";

const ops = signer("ops");
const approval = { actions: ["deploy"], approvers: [ops.did], threshold: 1 };

async function setUpOn(kind: string, location: string | undefined, limits = {}) {
  const ledger = await newLedger(location);
  const access = { ledger, recorder };
  let gate = gateOn(ledger, { clock: Date.now });
  let requests = localHandle({ ledger });
  if (kind === "a served gate") {
    const served = await serveGate({ ...access, roots: [root.did], listen: { host: "127.0.0.1", port: 0 }, warn() {} });
    onTestFinished(() => served.close());
    const where = { url: served.url, gateKey: recorder.did };
    gate = new RemoteGate(where);
    requests = remoteRequests(new GateConnection({ ...where, reader: async () => ops }));
  }
  const token = tokenOf({ approval, expires_at: "2100-01-01T00:00:00.000Z", ...limits });
  const sign = (n: number, action = "deploy") =>
    proofOf(token, { action, args: { resource: `staging/${n}` }, now: Date.now() });
  const call = (n = 0, action = "deploy") => gate.admit({ proof: sign(n, action) });
  const waiting = async () => (await requests.waiting({ approver: ops.did })).calls;
  const answer = async (options = {}) => answerCall(access, ops, (await waiting())[0], options);
  const stop = (count: number) => Promise.all(Array.from({ length: count }, (_, n) => call(n)));
  return { ledger, access, gate, requests, token, sign, call, waiting, answer, stop };
}

/** How many signatures `work` checks, and how many records it reads. */
async function costOf(ledger, work) {
  const checks = vi.spyOn(backend(), "verify");
  const reads = vi.spyOn(ledger, "records");
  await work();
  const pages = await Promise.all(reads.mock.results.map(({ value }) => value));
  const cost = { checks: checks.mock.calls.length, records: pages.flat().length };
  checks.mockRestore();
  reads.mockRestore();
  return cost;
}

/** A request to a served gate and its answer are signed. */
const OVERHEAD = 6;

describe.each(["SQLite", "a served gate", ...(hasPostgres() ? ["PostgreSQL"] : [])])("on %s", (kind) => {
  const postgres = kind === "PostgreSQL" ? usePostgres() : undefined;
  const setUp = async (limits = {}) => setUpOn(kind, await postgres?.database(), limits);

  test("a retry gets the same request until an answer comes or runs out, and the log audits clean", async () => {
    const { ledger, gate, sign, call, answer } = await setUp();
    const together = await Promise.all([call(), call(), call()]);
    const unrecorded = sign(0);
    expect([...together, await gate.admit({ proof: unrecorded })].map(({ record }) => record)).toEqual([2, 2, 2, 2]);
    expect((await ledger.head()).seq).toBe(2);
    await answer({ ttl: 1 });
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect([(await call()).record, (await call()).record]).toEqual([4, 4]);
    await answer();
    expect(await gate.admit({ proof: unrecorded })).toMatchObject({ ok: true, record: 6 });
    expect(await gate.admit({ proof: unrecorded })).toMatchObject({ error: { code: "replayed" } });
    expect([(await call()).record, (await call()).record]).toEqual([8, 8]);
    expect(await auditLog(await linesOf(ledger))).toMatchObject({ ok: true });
  });

  test("a retry makes a new request when it names other inputs, and not after a mere pause", async () => {
    const { access, gate, token, call } = await setUp();
    const { record } = await call();
    await pauseCalls(access, root);
    await resumeCalls(access, root);
    expect((await call()).record).toBe(record);
    const cited = { action: "deploy", args: { resource: "staging/0" }, inputs: ["ab".repeat(32)], now: Date.now() };
    expect((await gate.admit({ proof: invokeUnder(coder, openToken(token), cited) })).record).toBe(5);
  });

  test("one approval admits one of three callers, and the others ask again and outlast an outage", async () => {
    const { gate, sign, waiting, answer } = await setUp();
    const over = new AbortController();
    const warn = vi.fn();
    const present = async () => {
      const proof = sign(0);
      const verdict = await gate.admit({ proof });
      return {
        verdict,
        waiting: verdict.ok ? [] : [{ attempt: { proof }, record: verdict.record, stop: verdict.error }],
      };
    };
    const ended = [];
    const callers = [1, 2, 3].map(async () =>
      ended.push((await presentAndWait(gate, present, { until: Infinity, signal: over.signal }, warn)).error?.code),
    );
    const soon = { timeout: 20_000 };
    await expect.poll(waiting, soon).toHaveLength(1);
    vi.spyOn(gate, "stopOf").mockRejectedValueOnce(new Refusal("ledger_unavailable", "it is away"));
    await expect.poll(() => warn.mock.calls, soon).toEqual([["it is away; still waiting for an answer"]]);
    for (const admitted of [1, 2]) {
      await answer();
      await expect.poll(() => ended, soon).toHaveLength(admitted);
      await expect.poll(waiting, soon).toHaveLength(1);
    }
    over.abort();
    await Promise.all(callers);
    expect(ended).toEqual([undefined, undefined, "approval_required"]);
  });

  test("a poll costs what is new, and follows each change", async () => {
    const { ledger, access, call, waiting, answer, stop } = await setUp({ max_uses: 2 });
    await stop(30);
    expect(await waiting()).toHaveLength(30);
    expect((await call(0, "status")).ok).toBe(true);
    const quiet = await costOf(ledger, waiting);
    expect(quiet.checks).toBeLessThanOrEqual(OVERHEAD);
    expect(quiet.records).toBe(1);
    await call(30);
    expect((await costOf(ledger, waiting)).checks).toBeLessThanOrEqual(OVERHEAD + 4);
    await answer();
    expect(await waiting()).toHaveLength(30);
    await pauseCalls(access, root);
    expect(await waiting()).toEqual([]);
    await resumeCalls(access, root);
    expect(await waiting()).toHaveLength(30);
    expect((await call(0, "status")).ok).toBe(true);
    expect(await waiting()).toEqual([]);
  });

  test.each(["revoked", "expired"])("calls under a token that is %s are never verified", async (end) => {
    const { ledger, waiting, stop } = await setUp();
    await stop(30);
    onTestFinished(() => void vi.useRealTimers());
    if (end === "revoked")
      await recordRevocation(ledger, revokeKey(root, coder.did, { now: Date.now() }), recorder, Date.now());
    else vi.useFakeTimers({ toFake: ["Date"], now: new Date("2200-01-01") });
    expect((await costOf(ledger, async () => expect(await waiting()).toEqual([]))).checks).toBeLessThanOrEqual(
      OVERHEAD + 3,
    );
    expect((await costOf(ledger, waiting)).records).toBe(0);
  });

  test("a watch verifies each call once while the ledger grows, and outlasts an outage", async () => {
    const { ledger, requests, call, stop } = await setUp();
    await stop(20);
    const over = new AbortController();
    const onOutage = vi.fn();
    const watch = watchCalls(requests, { approver: ops.did, signal: over.signal, onOutage });
    await watch.next();
    let checks = 0;
    for (let shown = 1; shown < 20; shown++) {
      await call(0, "status");
      checks += (await costOf(ledger, () => watch.next())).checks;
    }
    expect(checks).toBeLessThanOrEqual(19 * OVERHEAD);
    const { record } = await call(20);
    vi.spyOn(ledger, "head").mockRejectedValueOnce(new Refusal("ledger_unavailable", "it is away"));
    expect((await watch.next()).value.record).toBe(record);
    expect(onOutage).toHaveBeenCalledOnce();
    over.abort();
    expect((await watch.next()).done).toBe(true);
  });
});
