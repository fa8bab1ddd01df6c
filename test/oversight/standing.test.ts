/** A program is held to the same rules as the command line about who may do what. */
import { expect, test } from "vitest";
import { answerCall, freezeKernel, pauseCalls, pausesInForce, resumeCalls, waitingCalls } from "../../src/index.js";
import { coder, proofOf, root, signer, stranger, tokenOf } from "../support/core.js";
import { gateOn, newLedger, present, recorder } from "../support/custody.js";

const refused = { code: "not_authorised" };
const slowly = (key) => ({ did: key.did, publicKey: key.publicKey, sign: async (text) => key.sign(text) });

async function gateWith(limits = {}) {
  const ledger = await newLedger();
  const [gate, token] = [gateOn(ledger, { clock: Date.now }), tokenOf(limits)];
  const call = async () => (await present(gate, proofOf(token, { now: Date.now() })))[0];
  await call();
  return { access: { ledger, recorder }, ledger, call };
}

test("a root or the recorder pauses, and only a root resumes", async () => {
  const { access, call } = await gateWith();
  await expect(pauseCalls(access, stranger)).rejects.toMatchObject(refused);
  await pauseCalls(access, recorder, { subject: coder.publicKey });
  expect(await call()).toBe("paused");
  await expect(resumeCalls(access, recorder, { subject: coder.did })).rejects.toMatchObject(refused);
  expect(await resumeCalls(access, root)).toBeUndefined();
  expect((await pausesInForce(access)).pauses).toMatchObject([{ subject: coder.did }]);
  await resumeCalls(access, slowly(root), { subject: coder.did });
  expect(await call()).toBe("ok");
});

test("only a root freezes a kernel", async () => {
  const { access, call } = await gateWith();
  const policy = { version: 1, deny: [{ actions: ["deploy"] }] };
  await expect(freezeKernel(access, coder, { policy })).rejects.toMatchObject(refused);
  expect(await call()).toBe("ok");
  await freezeKernel(access, slowly(root), { policy });
  expect(await call()).toBe("kernel_denied");
});

test("only a key with a say sees a waiting call, or answers it", async () => {
  const ops = signer("ops");
  const { access, ledger, call } = await gateWith({
    approval: { actions: ["deploy"], approvers: [ops.did], threshold: 1 },
  });
  expect((await waitingCalls(ledger, { approver: stranger.did })).calls).toEqual([]);
  const [waiting] = (await waitingCalls(ledger, { approver: ops.publicKey })).calls;
  await expect(answerCall(access, coder, waiting)).rejects.toMatchObject(refused);
  await answerCall(access, slowly(ops), waiting);
  expect([await call(), await call()]).toEqual(["ok", "approval_required"]);
});
