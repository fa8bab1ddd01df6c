import { expect, test } from "vitest";
import { attenuate, grantCaveats, loadSigner, openToken, toCompact } from "../../src/index.js";
import { acceptTask } from "../../src/sdk/agent/index.js";
import { startGate } from "../support/served.js";
import { codeOf, leadDesk } from "./desk.js";

const REFUNDS = { allow: [{ actions: ["refund"], where: "amount<=40" }] };
const never = () => expect.unreachable();

async function pair() {
  const made = await leadDesk();
  const dids = { ...made.dids, ...(await made.desk.keys("billing", "other")) };
  const lead = await made.open();
  const send = (more = {}) =>
    lead.handOver({ to: "billing", audience: "billing", args: { order: 7 }, grant: REFUNDS, ...more });
  const accept = (sent, work: never = never as never, more = {}) =>
    acceptTask(sent, { key: "billing", root: "root", audience: "billing", ...more }, work);
  return { ...made, dids, lead, send, accept };
}

test.each(["its own ledger", "a served gate"])("a task is done once, under its token, at %s", async (where) => {
  const { desk, dids, send, accept } = await pair();
  const gate = where === "a served gate" && (await startGate(desk, "--root home/keys/root.pub"));
  const at = gate ? { gate: gate.url, gateKey: gate.key } : {};
  const flags = gate ? `${gate.flags} --key root` : "";
  const sent = await send();
  const work = async (args, agent, sender) => {
    expect([args, sender.invoker_did]).toEqual([{ order: 7 }, dids.lead]);
    expect(codeOf(await agent.call("refund", { amount: 50 }, never))).toBe("argument_not_allowed");
    return (await agent.call("refund", { amount: 40 }, () => "paid")).record;
  };
  const done = await accept(JSON.parse(JSON.stringify(sent)), work as never, at);
  const [task, call] = [
    await desk.json(`audit show ${done.record} ${flags}`),
    await desk.json(`audit show ${done.value} ${flags}`),
  ];
  expect(call.links.map(({ issuer_name }) => issuer_name)).toEqual(["root", "lead"]);
  expect(call.inputs).toContain(task.payload.instruction);

  expect(codeOf(await accept(sent, undefined, at))).toMatch(/replayed|link_revoked/);
  await desk.ok(`invoke ${sent.token} --key billing --action refund --arg amount:=1 -o late.json`);
  const late = await desk.json(`verify late.json --root root --record ${gate ? gate.flags : ""}`);
  expect(late.error.code).toBe("link_revoked");
  await desk.ok(`audit verify --root root ${flags}`);
});

test("nothing but the whole message, as it was signed for this receiver, starts a task", async () => {
  const { desk, dids, lead, send, accept } = await pair();
  const [first, second] = [await send(), await send()];
  const now = Date.now();
  const caveats = grantCaveats(
    { actions: ["refund"] },
    { now, under: { parent: openToken(lead.token), to: dids.billing } },
  );
  const wider = toCompact(await attenuate(await loadSigner("lead"), lead.token, { to: dids.billing, caveats, now }));
  const tried = [
    [first.token, "malformed"],
    [undefined, "malformed"],
    [{ token: first.token }, "malformed"],
    [{ proof: first.token, token: first.token }, "malformed"],
    [{ ...first, token: "{}" }, "malformed"],
    [{ ...first, token: second.token }, "link_mismatch"],
    [{ ...first, token: wider }, "link_mismatch"],
    [await send({ audience: "shipping" }), "audience_mismatch"],
    [await send({ to: "other" }), "not_holder"],
    [await send({ action: "lookup" }), "action_mismatch"],
  ];
  for (const [sent, code] of tried) expect(codeOf(await accept(sent)), JSON.stringify(sent)).toBe(code);
  expect(codeOf(await accept(first, undefined, { root: "other" }))).toBe("untrusted_root");
  await desk.ok(`revoke ${second.token} --key lead`);
  expect(codeOf(await accept(second))).toBe("link_revoked");
  await expect(accept(first, undefined, { audience: undefined })).rejects.toThrow("its own name");
  // None of that has spent the genuine task.
  const twice = await Promise.all([0, 1].map(() => accept(first, (() => "done") as never)));
  expect(twice.filter(({ ok }) => ok)).toHaveLength(1);
  await desk.ok("audit verify --root root");
});
