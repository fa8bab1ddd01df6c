import { createHash } from "node:crypto";
import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { loadSigner, signBelief, verifyProof } from "../../src/index.js";
import { openAgent } from "../../src/sdk/agent/index.js";
import { hasSandbox, newSandbox } from "../guards/sandbox/desk.js";
import { PROJECT } from "../support/cli.js";
import { startGate } from "../support/served.js";
import { codeOf, GRANT, leadDesk } from "./desk.js";

const LOOKUP = { allow: [{ actions: ["lookup"] }], ttl: "10m" };
const never = () => expect.unreachable();
const pending = (desk) =>
  vi.waitFor(async () => expect((await desk.json("audit log --verdict needs-human")).records).not.toEqual([]), 20_000);

test("a call runs on its signed arguments, and its outcome is on record", async () => {
  const { desk, open, rows } = await leadDesk();
  const lead = await open();
  const args = { id: 7, note: undefined };
  const calling = lead.call("lookup", args, (signed) => signed);
  args.id = 8;
  expect(await calling).toEqual({ ok: true, value: { id: 7 }, record: 2, outcomeRecord: 3 });
  expect(codeOf(await lead.call("refund", { amount: 500 }, never))).toBe("argument_not_allowed");
  expect(codeOf(await lead.call("drop", {}, never))).toBe("action_not_allowed");
  expect(codeOf(await lead.call("lookup", { when: new Date() }, never))).toBe("malformed");
  expect(codeOf(await lead.call("lookup", { sandboxed: true }, never))).toBe("argument_unsafe");
  await expect(lead.call("lookup", {}, () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  expect((await rows()).at(-1).detail).toContain(": error");
  await desk.ok("audit verify --root root");
});

test("a helper has less, has a name in audits, and is revoked when it closes", async () => {
  const { desk, dids, open, rows } = await leadDesk();
  const lead = await open();
  const helper = await lead.delegate({ ...LOOKUP, name: "researcher", ttl: "30d" });
  const { record } = await helper.call("lookup", { id: 7 }, () => "found");
  expect(codeOf(await helper.call("refund", { amount: 1 }, never))).toBe("action_not_allowed");
  expect((await rows()).find(({ seq }) => seq === record).helper).toBe(`${dids.lead}/researcher`);
  await desk.ok("audit report -o report.html");
  for (const shown of [await desk.ok("audit log"), await desk.ok(`audit show ${record}`), desk.read("report.html")])
    expect(shown).toContain("lead/researcher");

  desk.write("proof.json", JSON.stringify(await helper.sign("lookup")));
  await lead.close();
  expect(codeOf(await helper.call("lookup", {}, never))).toBe("link_revoked");
  expect((await desk.json("verify proof.json --root root")).error.code).toBe("link_revoked");
});

test.each([
  [{ allow: [{ actions: ["drop"] }] }, /drop/],
  [{ ...LOOKUP, maxUses: 1 }, /^the grant: unknown field "maxUses"/],
  [{ allow: [{ actions: ["lookup"], where: () => true }] }, /not JSON/],
  [{ ...LOOKUP, name: "root (did:agent:0)" }, /at most 64 letters/],
  [{ ttl: "1m" }, /at least one allow/],
])("delegate refuses %j, and records nothing", async (grant, cause) => {
  const { open, rows } = await leadDesk();
  await expect((await open()).delegate(grant as never)).rejects.toThrow(cause);
  expect(await rows()).toHaveLength(1);
});

test.each([
  [{ root: undefined }, /needs a root/],
  [{ token: undefined }, /needs a token/],
  [{ key: "root" }, /not the delegate|does not hold|holder/],
  [{ roots: "root" }, /unknown field "roots"/],
  [{ wait: "soon" }, /wait must be/],
  [{ gate: "http://127.0.0.1:1" }, /needs gateKey/],
  [{ audience: "" }, /not empty/],
])("openAgent refuses %j", async (options, cause) => {
  await expect((await leadDesk()).open(options)).rejects.toThrow(cause);
});

test("an agent keeps to the settings that commands do, and follows a renewed token", async () => {
  const { desk, open } = await leadDesk();
  desk.write("home/config.yaml", "root: root\nrevocations: ../revoked.jsonl\n");
  await desk.ok("revoke lead.token --key root --list revoked.jsonl --no-record");
  const lead = await open({ key: undefined, root: undefined });
  expect(codeOf(await lead.call("lookup", {}, never))).toBe("link_revoked");
  await desk.ok("delegate --key root --to lead --grant grant.json -o lead.token");
  expect(codeOf(await lead.call("lookup", {}, () => 1))).toBe("ok");
});

test("a call waits for a human, until it is answered or its signal aborts", async () => {
  const { desk, open } = await leadDesk();
  const lead = await open();
  const stop = new AbortController();
  const abandoned = lead.call("close", { account: 7 }, never, { wait: true, signal: stop.signal });
  await pending(desk);
  stop.abort();
  expect(codeOf(await abandoned)).toBe("approval_required");
  expect(codeOf(await lead.call("lookup", {}, never, { signal: stop.signal }))).toBe("cancelled");

  const waiting = lead.call("close", { account: 7 }, () => "closed", { wait: "1m" });
  await desk.run("approve --pending --yes --key root", { process: true });
  expect(await waiting).toMatchObject({ ok: true, value: "closed" });
});

test("a call that is running when its agent closes still records its outcome", async () => {
  const lead = await (await leadDesk()).open();
  expect(await lead.call("lookup", {}, () => lead.close())).toMatchObject({ ok: true, outcomeRecord: 3 });
});

test("a trace follows a result through helpers, however many calls come between", async () => {
  const { desk, open } = await leadDesk();
  const lead = await open();
  await lead.call("lookup", { before: true }, () => "harmless");
  const reader = await lead.delegate(LOOKUP);
  await reader.call("lookup", {}, () => "poisoned");
  for (let n = 0; n < 300; n++) await lead.call("lookup", { n }, () => ({ n }));
  const payer = await lead.delegate({ allow: [{ actions: "refund" }] });
  await payer.call("refund", { amount: 5 }, () => "paid");
  const { calls } = await desk.json(`audit trace ${createHash("sha256").update("poisoned").digest("hex")}`);
  expect(calls).toHaveLength(302);
  expect(calls.at(-1).action).toBe("refund");
});

test("a call carries the beliefs that claim its values, and no others", async () => {
  const { desk, dids, open } = await leadDesk({
    version: 1,
    depth: 1,
    allow: [{ actions: ["pay"], class: "reversible", where: "to.iban vouched by root" }],
  });
  const bank = await loadSigner("root");
  const [good, other] = ["GB29", "FR14"].map((claim) => signBelief(bank, claim, { confidence: 1, now: Date.now() }));
  const lead = await open({ beliefs: [other] });
  const helper = await lead.delegate({ allow: [{ actions: "pay" }] });
  const args = { to: { iban: "GB29" } };
  expect(codeOf(await helper.call("pay", args, never))).toBe("argument_not_allowed");
  lead.hold(good);
  const { record } = await helper.call("pay", args, () => "paid");
  expect((await desk.json(`audit show ${record}`)).beliefs).toMatchObject([{ claim: "GB29" }]);
  expect(verifyProof(await lead.sign("pay", args), { roots: [dids.root], now: Date.now() }).ok).toBe(true);
});

test("it works at a served gate, and closing says so if the revocation is not on record", async () => {
  const { desk } = await leadDesk();
  const gate = await startGate(desk, "--root home/keys/root.pub");
  const lead = await openAgent({ token: desk.path("lead.token"), gate: gate.url, gateKey: gate.key });
  const helper = await lead.delegate(LOOKUP);
  expect(await helper.call("lookup", {}, () => 1)).toMatchObject({ ok: true, outcomeRecord: expect.any(Number) });
  await gate.stop();
  expect((await lead.call("lookup", {}, never)).error.kind).toBe("CannotDecide");
  await expect(lead.close()).rejects.toThrow("NOT revoked");
  await gate.restart();
  await lead.close();
  expect(await desk.ok(`audit log ${gate.flags} --key root`)).toContain("its helper ended");
});

const PROGRAM = `
import { openAgent } from "trustchain/agent";
const agent = await openAgent();
const helper = await agent.delegate({ name: "inner", allow: [{ actions: ["lookup"] }] });
for (const action of ["lookup", "refund"]) {
  const result = await helper.call(action, { amount: 1 }, ({ amount }) => amount);
  console.log(result.ok ? result.value : result.error.code);
}
console.log((await helper.sign("lookup")).invocation.invoker_did === helper.did);
`;

test("under spawn it needs no options", async () => {
  const { desk } = await leadDesk();
  desk.write("sub.json", JSON.stringify({ version: 1, depth: 1, allow: GRANT.allow }));
  desk.write("program.mjs", PROGRAM);
  const ran = await desk.run("spawn --token lead.token --grant sub.json --name outer -- node program.mjs");
  expect(ran.stdout, ran.stderr).toBe("1\naction_not_allowed\ntrue\n");
  expect(await desk.ok("audit log")).toContain("lead/outer/inner");
});

describe.runIf(hasSandbox())("inside a run", () => {
  async function inside(program: string, flags = []) {
    const box = await newSandbox({ "program.mjs": program }, () => ({
      ...GRANT,
      allow: [...GRANT.allow, { actions: ["read"], where: `path under ${PROJECT}` }],
    }));
    mkdirSync(`${box.project}/node_modules`);
    symlinkSync(PROJECT, `${box.project}/node_modules/trustchain`);
    return { ...box, running: box.inside(`'${process.execPath}' program.mjs`, flags) };
  }

  test("it needs no options, and a helper that is left open ends with the run", async () => {
    const { desk, running } = await inside(`${PROGRAM}
      console.log((await agent.call("lookup", { sandboxed: true }, () => 1)).error.code);
      await agent.handOver({ to: helper.did, audience: "a", grant: { allow: [{ actions: "lookup" }] } }).catch((e) => console.log(e.code));`);
    const ran = await running;
    expect(ran.stdout, ran.stderr).toBe("1\naction_not_allowed\ntrue\nargument_unsafe\nusage\n");
    const log = await desk.ok("audit log");
    expect(log).toMatch(/allowed +coder\/inner +lookup[\s\S]*outcome[\s\S]*its helper ended/);
    await desk.ok("audit verify --root root");
  });

  test("a call waits as the run was told to", async () => {
    const program = `import { openAgent } from "trustchain/agent";
      console.log((await (await openAgent()).call("close", {}, () => "closed")).value);`;
    const { desk, running } = await inside(program, ["--wait", "1m"]);
    await pending(desk);
    await desk.ok("approve --pending --yes --key root");
    expect((await running).stdout).toBe("closed\n");
  });
});
