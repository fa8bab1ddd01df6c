/** The start of a run, and how a token stands, at a gate with its own ledger and at a served one. */
import { describe, expect, onTestFinished, test } from "vitest";
import { Gate, invoke, loadSigner, openLedger, openToken, RemoteGate, verifyProof } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { startGate } from "../support/served.js";

const START = { command: ["make"], boundary: { read: ["/p"] } };
const KERNEL = "version: 1\ndeny:\n  - {actions: [read], where: path under /etc}\n  - {actions: [deploy]}\n";

describe.each(["local", "served"])("a %s gate", (kind) => {
  async function setUp(grant = "--action status --any-resource --max-uses 1") {
    const desk = newDesk();
    const { root } = await desk.keys("root", "coder");
    await desk.ok(`delegate --key root --to coder ${grant} -o t`);
    const key = (name: string) => loadSigner(desk.path(`home/keys/${name}.key`));
    const coder = await key("coder");
    const served = kind === "served" ? await startGate(desk, "--root home/keys/root.pub") : undefined;
    if (served) Object.assign(desk.env, served.env, { TRUSTCHAIN_KEY: "root" });
    else await desk.ok("audit init");
    const gateWith = async (options = {}) => {
      if (served) return new RemoteGate({ url: served.url, gateKey: served.key, ...options });
      const ledger = await openLedger(desk.path("home/ledger.db"));
      onTestFinished(() => ledger.close());
      return new Gate({ ledger, recorder: await key("recorder"), roots: [root], ...options });
    };
    const gate = await gateWith();
    const sign = (action: string, args: object, rest = {}) =>
      invoke(coder, desk.read("t"), { action, args, now: Date.now(), ...rest });
    const standing = (at = gate, token = "t", holder = coder) =>
      at.standing(openToken(desk.read(token)), served ? holder : undefined);
    const verdict = async (attempt: object) => (await gate.admit(attempt)).error?.code ?? "allowed";
    return { desk, root, key, served, gate, gateWith, sign, standing, verdict };
  }

  test("starts a run under any valid token, spends no use, and the audit agrees even when it is redacted", async () => {
    const { desk, gate, sign, verdict } = await setUp();
    const proof = sign("run", START);
    const started = await gate.admit({ proof, via: "run" });
    const run = started.authenticated.invocation.id;
    await gate.recordOutcome(started.record, { status: "exit 0", duration_ms: 1, output: null });
    const call = await gate.admit({ proof: sign("status", {}), via: "request", run });
    await gate.recordOutcome(call.record, { status: "ok", duration_ms: 1, output: null });

    const { records } = await desk.json("audit log --root root");
    expect(records.filter(({ kind }) => kind === "action")).toMatchObject([
      { verdict: "allowed", action: null, args: START, run, detail: "the start of a run" },
      { verdict: "allowed", action: "status", run },
    ]);
    expect((await desk.json("audit log --root root --action run")).records).toEqual([]);
    expect(await desk.ok(`audit show ${call.record} --root root`)).toContain(run);
    expect(await desk.ok(`audit show ${started.record} --root root`)).not.toContain("Authorised by");
    expect(await desk.ok("audit log --root root --format ocsf")).toMatch(
      new RegExp(`"operation":"trustchain.run".*"run":"${run}"`),
    );
    const { activity } = await desk.json("audit exposure coder --root root");
    expect(activity.map(({ action }) => action)).toEqual(["(the start of a run)", "status"]);
    expect(await desk.ok("grant suggest --root root --agent coder")).not.toContain("boundary");
    expect(await desk.json("audit --root root")).toMatchObject({ exit: 0, findings: [] });
    await desk.ok(`audit erase ${started.record} --key root --reason test`);
    expect((await desk.json("audit --root root")).findings.map(({ type }) => type)).toEqual(["erased"]);

    expect(await verdict({ proof, via: "run" })).toBe("replayed");
    expect(await verdict({ proof: sign("run", START, { now: Date.now() - 400_000 }), via: "run" })).toBe("too_old");
    expect(await verdict({ proof: sign("run", START, { audience: "x" }), via: "run" })).toBe("audience_mismatch");
    expect(await verdict({ proof: sign("status", {}), run: "no spaces" })).toBe("usage");
  });

  test("keeps a start apart from a call of the token's own action called run", async () => {
    const { root, sign, verdict } = await setUp("--action run,status --any-resource");
    expect(await verdict({ proof: sign("run", { job: 1 }), via: "exec" })).toBe("allowed");
    expect(await verdict({ proof: sign("run", { job: 1 }), via: "run" })).toBe("action_mismatch");
    expect(await verdict({ proof: sign("deploy", START), via: "run", observe: true })).toBe("action_mismatch");
    expect(await verdict({ proof: sign("run", START), via: "exec", observe: true })).toBe("action_mismatch");
    expect(verifyProof(sign("run", START), { roots: [root], now: Date.now() }).error.code).toBe("action_mismatch");
  });

  test("says what stops a token and what the kernel denies, and records nothing", async () => {
    const { desk, sign, standing, verdict, gateWith } = await setUp();
    desk.write("kernel.yaml", KERNEL);
    await desk.ok("kernel freeze kernel.yaml --key root");
    await desk.ok(
      "keygen other",
      "delegate --key other --to coder --action status --any-resource --no-record -o foreign",
    );
    const size = async () => (await desk.json("audit log --root root")).records.length;
    const before = await size();
    expect(await standing()).toMatchObject({ stop: undefined, deny: [{ actions: ["read"] }, { actions: ["deploy"] }] });
    const listed = await gateWith({ revokedIds: [openToken(desk.read("t")).leaf.id] });
    expect((await standing(listed)).stop.code).toBe("link_revoked");
    expect(await standing(undefined, "foreign")).toMatchObject({ stop: { code: "untrusted_root" }, deny: [] });
    expect(await size()).toBe(before);

    await desk.ok("pause --key root");
    expect((await standing()).stop.code).toBe("paused");
    expect(await verdict({ proof: sign("run", START), via: "run" })).toBe("paused");
    await desk.ok("delegate --key root --to coder --action status --any-resource --ttl 1s -o brief");
    await expect.poll(async () => (await standing(undefined, "brief")).stop.code, { timeout: 5000 }).toBe("expired");
    await desk.ok("revoke t --key root");
    expect((await standing()).stop.code).toBe("link_revoked");
    expect(await verdict({ proof: sign("run", START), via: "run" })).toBe("link_revoked");
  });

  test.runIf(kind === "served")("answers only the holder, and is not believed once it is away", async () => {
    const { key, served, gate, standing } = await setUp();
    await expect(standing(gate, "t", await key("root"))).rejects.toMatchObject({ code: "not_authorised" });
    await served.stop();
    await expect(standing()).rejects.toMatchObject({ code: "server_unavailable" });
  });
});
