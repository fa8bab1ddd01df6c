/** A limit that a command accepts must limit. */
import { expect, test } from "vitest";
import { parseRevocationList, Refusal } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { codeOf } from "../support/core.js";
import { gateOn, newLedger } from "../support/custody.js";

async function frozen(kernel: string) {
  const desk = newDesk();
  await desk.keys("root", "coder", "other");
  desk.write("kernel.yaml", kernel);
  await desk.ok(
    "delegate --key root --to coder --action pay --any-resource -o coder.token",
    "kernel freeze kernel.yaml --key root",
    `invoke coder.token --action pay --args {"body":{"amount":500}} -o proof.json`,
  );
  return desk;
}

test("a frozen deny rule stops a nested value", async () => {
  const desk = await frozen("deny:\n  - where: body.amount>100\n");
  expect(await desk.json("verify proof.json --root root --record")).toMatchObject({
    exit: 1,
    error: { code: "kernel_denied" },
  });
});

test("--kernel is read even where only another recorder has a freeze", async () => {
  const desk = await frozen("max_depth: 3\n");
  desk.write("stricter.yaml", "deny:\n  - actions: pay\n");
  const verify = (file: string) => desk.json(`verify proof.json --root root --recorder other --kernel ${file}`);
  expect(await verify("kernel.yaml")).toMatchObject({ exit: 0 });
  for (const file of ["stricter.yaml", "missing.yaml"])
    expect(await verify(file)).toMatchObject({ exit: 2, error: { code: "kernel_unusable" } });
});

test("a call with no proof is not decided while a revocation list is unreadable, or lacks its seal", async () => {
  const [ledger, call] = [await newLedger(), { action: "echo", args: {} }];
  const gone = () => {
    throw new Refusal("unreadable", "cannot read gone.jsonl");
  };
  const unsealed = { lists: () => [parseRevocationList("")], requireSealed: true };
  expect(codeOf(await gateOn(ledger, { lists: gone }).admitUnauthenticated(call))).toBe("unreadable");
  expect(codeOf(await gateOn(ledger, unsealed).admitUnauthenticated(call))).toBe("revocations_unusable");
  expect(codeOf(await gateOn(ledger).admitUnauthenticated(call))).toBe("ok");
});
