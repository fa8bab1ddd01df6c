/** What the command line's tests share: a home with a chain in it, and the look of a clean failure. */
import { expect } from "vitest";
import { secretPem } from "../../src/keys/export.js";
import { newDesk, type Ran } from "../support/cli.js";
import { caveats, coder, link, proofOf, root, seedOf, signer, sub } from "../support/core.js";

/** A home that holds the keys of test/support/core.ts. */
export function deskWithKeys() {
  const desk = newDesk();
  for (const name of ["root", "coder", "sub", "stranger"]) {
    desk.write(`home/keys/${name}.key`, secretPem(seedOf(name)));
    desk.write(`home/keys/${name}.pub`, `${signer(name).publicKey}\n`, 0o644);
  }
  return desk;
}

/** Also coder.token, sub.token under it, and sub's proof.json for `status` on staging/web. It has no ledger. */
export function deskWithChain() {
  const [desk, now] = [deskWithKeys(), Date.now()];
  const expires_at = new Date(now + 3_600_000).toISOString();
  const wide = caveats({ action_scope: ["deploy", "status"], resource: "staging/*", expires_at, max_depth: 1 });
  const upper = link(root, coder, wide, undefined, now);
  const lower = link(coder, sub, { action_scope: ["status"], resource: "staging/web" }, upper, now);
  const proof = proofOf(lower, { action: "status", args: { resource: "staging/web" }, now });
  for (const [name, value] of Object.entries({ "coder.token": upper, "sub.token": lower, "proof.json": proof })) {
    desk.write(name, `${JSON.stringify(value)}\n`);
  }
  return desk;
}

/** The status, the cause on the first line, nothing on stdout and no stack trace. */
export function expectFailure(ran: Ran, status: number, cause: string) {
  expect(ran.stderr.split("\n")[0]).toMatch(/^error: /);
  expect(ran.stderr.split("\n")[0]).toContain(cause);
  expect(ran.stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
  expect({ status: ran.status, stdout: ran.stdout }).toEqual({ status, stdout: "" });
}
