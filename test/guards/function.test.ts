import { createHash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { guardFunction } from "../../src/index.js";
import { codeOf, coder, proofOf, tokenOf } from "../support/core.js";
import { auditLog, gateOn, lastRecord, linesOf, newLedger } from "../support/custody.js";

const token = tokenOf({ action_scope: ["deploy", "status"] });

test("the function runs on the signed arguments, after its call is on record, and its outcome follows", async () => {
  const ledger = await newLedger();
  const deploy = guardFunction(gateOn(ledger), "deploy", async (args, caller) => {
    expect((await lastRecord(ledger)).payload).toMatchObject({ verdict: "allowed", gate: "function" });
    return `${args.env} for ${caller.invoker_did}`;
  });
  const value = `staging for ${coder.did}`;
  expect(await deploy(proofOf(token, { args: { env: "staging" } }))).toEqual({
    ok: true,
    value,
    record: 2,
    outcomeRecord: 3,
  });
  const output = createHash("sha256").update(value).digest("hex");
  expect((await lastRecord(ledger)).payload).toMatchObject({ kind: "outcome", of: 2, status: "ok", output });
  expect(await auditLog(await linesOf(ledger))).toMatchObject({ ok: true, findings: [] });
});

test("it does not run for a proof of another action, or for no proof", async () => {
  const work = vi.fn();
  const deploy = guardFunction(gateOn(await newLedger()), "deploy", work);
  expect(codeOf(await deploy(proofOf(token, { action: "status" })))).toBe("action_mismatch");
  expect(codeOf(await deploy(undefined))).toBe("malformed");
  expect(work).not.toHaveBeenCalled();
  expect(() => guardFunction(gateOn(undefined), undefined, work)).toThrow("name of its action");
});

test("an error is recorded, and thrown on", async () => {
  const ledger = await newLedger();
  const deploy = guardFunction(gateOn(ledger), "deploy", () => Promise.reject(new Error("no capacity")));
  await expect(deploy(proofOf(token))).rejects.toThrow("no capacity");
  expect((await lastRecord(ledger)).payload).toMatchObject({ kind: "outcome", status: "error", output: null });
});

test("if the outcome cannot be recorded, the caller still gets the value, with a warning", async () => {
  const [ledger, warn] = [await newLedger(), vi.fn()];
  const deploy = guardFunction(gateOn(ledger), "deploy", () => ledger.close().then(() => "done"), warn);
  expect(await deploy(proofOf(token))).toMatchObject({ ok: true, value: "done", outcomeRecord: null });
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("the outcome of record 2 was not recorded"));
});
