/** Whoever holds no trusted key cannot fill the ledger, or keep a revocation out of it. */
import { expect, onTestFinished, test, vi } from "vitest";
import { formatTime } from "../../src/core/base/time.js";
import { readKernel } from "../../src/core/kernel/policy.js";
import { freezeKernel, openToken, remoteClerk, revokeKey, revokeLink } from "../../src/index.js";
import { codeOf, coder, HOUR, root, signer, stranger, sub } from "../support/core.js";
import { linesOf } from "../support/custody.js";
import { codeAfter, linkNow, proofNow, servedHere, tokenNow } from "./support.js";

const SHARE = 256 * 1024;
const args = { pad: "x".repeat(8000) };

/** An allowance refills by this clock, so it stands still. */
async function gateWithStillClock() {
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  const gate = await servedHere();
  const clerk = await remoteClerk(gate.as(root));
  const revoke = (by, token, link?: number) =>
    codeAfter(clerk.store(revokeLink(by, openToken(token), { now: Date.now(), link }), openToken(token)));
  const bytes = async () => (await linesOf(gate.ledger)).join("\n").length;
  /** Sends requests until one adds no record, and gives the bytes that they added. */
  const fill = async (next: () => object, route = "/v1/calls") => {
    const before = await bytes();
    for (let size = -1, sent = 0; size < (await gate.size()) && sent < 250; sent++) {
      size = await gate.size();
      await gate.post(route, next());
    }
    return (await bytes()) - before;
  };
  return { ...gate, clerk, revoke, fill, pass: (time: number) => clock.mockReturnValue(performance.now() + time) };
}

function expectShare(bytes: number) {
  expect(bytes).toBeGreaterThan(SHARE / 2);
  expect(bytes).toBeLessThan(SHARE * 1.1);
}

test("all strangers share 256 KiB an hour, whatever keys they make, and honest calls stay on record", async () => {
  const gate = await gateWithStillClock();
  let made = 0;
  const strange = () => ({ proof: proofNow(linkNow(signer(`stranger ${made++}`), coder)) });
  expectShare(await gate.fill(strange));
  expect(await gate.post("/v1/calls", strange())).toMatchObject({ status: 403, error: { code: "untrusted_root" } });
  const token = tokenNow({ action_scope: ["deploy"] });
  for (const action of ["deploy", "drop"])
    expect(await gate.client.admit({ proof: proofNow(token, { action }) })).toHaveProperty("record");
  gate.pass(HOUR / 2);
  expectShare(2 * (await gate.fill(strange)));
});

test("a stranger's own cause goes back to it, and never into the operator's output", async () => {
  const gate = await gateWithStillClock();
  const unread = { code: "internal", message: "the disk is failing" };
  expectShare(await gate.fill(() => ({ unread })));
  expect([(await gate.post("/v1/calls", { unread })).error.message, gate.warnings]).toEqual([unread.message, []]);
});

test.for([{}, { action: "other" }, { max_age: 0 }])("one proof that is sent again and again, with %j", async (more) => {
  const [gate, token] = [await gateWithStillClock(), tokenNow()];
  const proof = proofNow(token, { args });
  await gate.client.admit({ proof });
  expectShare(await gate.fill(() => ({ proof, ...more })));
  expect(codeOf(await gate.client.admit({ proof: proofNow(token) }))).toBe("ok");
});

test.for<[string, object]>([
  ["plainly", {}],
  ["as another action", { action: "other" }],
  ["with its own objection", { objection: { code: "off_limits", message: "no" } }],
  ["as a call that the kernel denies", { amounts_to: [{ action: "drop", args: {} }] }],
])("a revoked token that mints new links and calls %s", async ([, more]) => {
  const [gate, token] = [await gateWithStillClock(), tokenNow()];
  await freezeKernel(gate.clerk, root, { policy: readKernel({ version: 1, deny: [{ actions: ["drop"] }] }) });
  await gate.revoke(root, token);
  expectShare(await gate.fill(() => ({ proof: proofNow(linkNow(coder, sub, [], token), { args }), ...more })));
});

test("an expired token, whatever its calls are refused for", async () => {
  const [gate, token] = [await gateWithStillClock(), tokenNow({ expires_at: formatTime(Date.now() - 1) })];
  expectShare(await gate.fill(() => ({ proof: proofNow(token, { args }), action: "other" })));
});

test.for(["/v1/tokens", "/v1/statements"])("a revoked token that posts to %s", async (route) => {
  const [gate, top] = [await gateWithStillClock(), tokenNow()];
  await gate.revoke(root, top);
  const next = () => {
    const token = linkNow(
      coder,
      stranger,
      { action_scope: Array.from({ length: 200 }, (_, at) => `action${at}`) },
      top,
    );
    const statements = [revokeLink(coder, openToken(token), { now: Date.now() }).wire];
    return route === "/v1/tokens" ? { token } : { token, statements };
  };
  expectShare(await gate.fill(next, route));
});

test("a revoked root that mints new tokens gets 4 MiB an hour for them all", async () => {
  const gate = await gateWithStillClock();
  await gate.clerk.store(revokeKey(root, root.did, { now: Date.now() }));
  const large = { pad: "x".repeat(30_000) };
  expectShare((await gate.fill(() => ({ proof: proofNow(tokenNow(), { args: large }) }))) / 16);
});

test("a holder who has used up its share cannot keep those above it from revoking", async () => {
  const [gate, top] = [await gateWithStillClock(), tokenNow()];
  const dormant = () => linkNow(coder, sub, { not_before: formatTime(Date.now() + HOUR) }, top);
  const token = dormant();
  await gate.fill(() => ({ proof: proofNow(token, { args }) }));
  await gate.fill(
    () => ({ statements: [revokeLink(sub, openToken(token), { now: Date.now() }).wire], token }),
    "/v1/statements",
  );
  expect(await gate.revoke(sub, token)).toBe("server_unavailable");
  expect([await gate.revoke(coder, dormant()), await gate.revoke(root, token, 1)]).toEqual(["ok", "ok"]);
  expect(codeOf(await gate.client.admit({ proof: proofNow(top) }))).toBe("link_revoked");
});
