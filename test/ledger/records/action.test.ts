/** What a record keeps of a proof. */
import { expect, test } from "vitest";
import { coder, proofOf, tokenOf } from "../../support/core.js";
import { gateOn, lastRecord, newLedger, present } from "../../support/custody.js";

test("a call whose names are not text is still on record", async () => {
  const ledger = await newLedger();
  await present(gateOn(ledger), { invocation: { invoker_did: [coder.did], action: ["deploy"] } });
  expect((await lastRecord(ledger)).payload).toMatchObject({ verdict: "malformed", agent: null, action: null });
});

test("a call that needed no human says nothing of approvals", async () => {
  const ledger = await newLedger();
  await present(gateOn(ledger), proofOf(tokenOf()));
  const { payload, attachment } = await lastRecord(ledger);
  expect([payload.verdict, payload.approvals, payload.call]).toEqual(["allowed", undefined, undefined]);
  expect(Object.keys(attachment).sort()).toEqual(["invocation", "invoker_key"]);
});
