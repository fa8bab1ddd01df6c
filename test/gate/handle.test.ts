/** One handle gives the same answers for a local gate and for a served one. */
import { expect, onTestFinished, test } from "vitest";
import { openGate } from "../../src/gate/handle/index.js";
import { answerCall, openToken, revokeLink, serveGate } from "../../src/index.js";
import { proofOf, root, signer, tokenOf } from "../support/core.js";
import { newLedger, recorder } from "../support/custody.js";

const ops = signer("ops");
const approval = { actions: ["deploy"], approvers: [ops.did], threshold: 1 };

async function locationOf(kind: string) {
  const ledger = await newLedger();
  if (kind === "local") return { ledger: ledger.place, recorder: async () => recorder };
  const listen = { host: "127.0.0.1", port: 0 };
  const served = await serveGate({ ledger, recorder, roots: [root.did], listen, warn() {} });
  onTestFinished(() => served.close());
  return { url: served.url, gateKey: recorder.did, reader: async () => ops };
}

test.each(["local", "served"])("a %s gate holds a call, takes its approval and then a revocation", async (kind) => {
  const gate = await openGate(await locationOf(kind), { decides: { roots: [root.did] } });
  onTestFinished(() => gate.close());
  const token = tokenOf({ approval, expires_at: "2100-01-01T00:00:00.000Z" });
  const chain = openToken(token);
  const call = () =>
    gate.admit({ proof: proofOf(token, { action: "deploy", args: { resource: "staging/1" }, now: Date.now() }) });

  expect((await call()).error.kind).toBe("NeedsHuman");
  const { calls } = await gate.waiting({ approver: ops.did });
  expect(calls).toHaveLength(1);
  const { statement } = await answerCall(gate, ops, calls[0]);
  expect(await gate.stillNeeded(calls[0], statement)).toBeUndefined();
  expect((await call()).ok).toBe(true);

  expect(await gate.whySpent(chain)).toBeUndefined();
  await gate.store(revokeLink(root, chain, { now: Date.now() }), chain);
  expect(await gate.whySpent(chain)).toContain("revoked");
  expect((await call()).ok).toBe(false);
  expect(gate.recorder.publicKey).toBe(recorder.publicKey);
});

test("a local gate that is opened to read unlocks no recorder, and neither decides nor records", async () => {
  const { place } = await newLedger();
  const gate = await openGate({ ledger: place, recorder: () => expect.unreachable() });
  onTestFinished(() => gate.close());
  expect((await gate.waiting({})).calls).toEqual([]);
  await expect(gate.admit({ proof: "{}" })).rejects.toThrow("not opened to decide");
  await expect(gate.checkpoint()).rejects.toThrow("not opened to record");
  expect((await gate.ledger.head()).seq).toBe(0);
});
