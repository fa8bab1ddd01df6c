/** A statement is stored only if its signer is a trusted key, or is in a chain from one or named by it. */
import { expect, test } from "vitest";
import type { Signed } from "../../src/core/crypto/statement.js";
import { readKernel } from "../../src/core/kernel/policy.js";
import { REVOCATION } from "../../src/core/statements/revocation.js";
import type { Token } from "../../src/core/token/wire.js";
import {
  assess,
  authenticate,
  freezeKernel,
  materialOf,
  openToken,
  remoteClerk,
  revokeKey,
  revokeLink,
  signApproval,
} from "../../src/index.js";
import { signFreeze } from "../../src/oversight/freeze.js";
import { signPause, signResume } from "../../src/oversight/pause.js";
import { AT_LEVEL } from "../mediation/findings.js";
import { codeOf, coder, idOf, root, signer, stranger, sub } from "../support/core.js";
import { recorder } from "../support/custody.js";
import { ASKS_ALICE, alice, auditor, codeAfter, linkNow, proofNow, servedHere, tokenNow } from "./support.js";

const upper = tokenNow(ASKS_ALICE);
const lower = linkNow(coder, sub, [], upper);
const foreign = linkNow(stranger, coder);

const now = () => ({ now: Date.now() });
const revokes = (by, subject: string) => REVOCATION.sign(by, { subject }, Date.now());
const approves = (by, token = lower, action = "deploy") =>
  signApproval(by, authenticate(proofNow(token, { action }), [root.did, stranger.did]), now());

async function gateWithAuditor() {
  const gate = await servedHere({ team: async () => ({ keys: [{ did: auditor.did, roles: ["auditor"] }] }) });
  const send = async (statements: Signed[], token?: Token) =>
    (await gate.post("/v1/statements", { statements: statements.map(({ wire }) => wire), token })).error?.code ?? "ok";
  return { ...gate, send };
}

const CASES: [string, boolean, () => Signed | Promise<Signed>, Token?][] = [
  ["a root's revocation of any link", true, () => revokes(root, "0".repeat(64))],
  ["a root's revocation of a key", true, () => revokeKey(root, stranger.did, now())],
  ["an issuer's revocation, with the token", true, () => revokeLink(coder, openToken(lower), now()), lower],
  ["a holder's revocation, with the token", true, () => revokes(sub, idOf(lower)), lower],
  ["an issuer's revocation, with no token", false, () => revokes(coder, idOf(lower))],
  ["a revocation of the link above", false, () => revokes(sub, idOf(upper)), lower],
  ["a stranger's revocation, with a token that it found", false, () => revokes(stranger, idOf(lower)), lower],
  ["a revocation in a stranger's own chain", false, () => revokes(stranger, idOf(foreign)), foreign],
  ["an agent's revocation of another key", false, () => revokeKey(coder, sub.did, now()), lower],
  ["an agent's revocation of itself", true, () => revokeKey(sub, sub.did, now()), lower],
  ["a named approver's revocation of itself", true, () => revokeKey(alice, alice.did, now()), lower],
  ["an auditor's revocation of itself", true, () => revokeKey(auditor, auditor.did, now())],
  ["a stranger's revocation of itself", false, () => revokeKey(stranger, stranger.did, now()), lower],
  ["a root's approval", true, () => approves(root)],
  ["a named approver's approval", true, () => approves(alice), lower],
  ["an approval of an action that it was not named for", false, () => approves(alice, lower, "status"), lower],
  ["an approval that comes with another token", false, () => approves(alice, tokenNow()), lower],
  ["an agent's approval", false, () => approves(coder), lower],
  ["an approval in a stranger's own chain", false, () => approves(stranger, foreign), foreign],
  ["a root's pause", true, () => signPause(root)],
  ["the recorder's pause", true, () => signPause(recorder)],
  ["an agent's pause", false, () => signPause(coder), lower],
  ["an auditor's pause", false, () => signPause(auditor)],
  ["the recorder's resume", false, () => signResume(recorder, { pauses: ["0".repeat(64)] })],
];

test.for(CASES)("%s: stored is %s", async ([, isStored, sign, token]) => {
  const [gate, statement] = [await gateWithAuditor(), await sign()];
  expect(await gate.send([statement], token)).toBe(isStored ? "ok" : "not_authorised");
  const size = await gate.size();
  expect(size > 0).toBe(isStored);
  await gate.send([statement], token);
  expect(await gate.size()).toBe(size);
});

test("a token that the gate has met need not be sent, even for a link in its middle", async () => {
  const gate = await gateWithAuditor();
  await gate.client.admit({ proof: proofNow(lower) });
  expect(await gate.send([approves(alice), revokes(coder, idOf(upper)), revokeKey(sub, sub.did, now())])).toBe("ok");
  expect(codeOf(await gate.client.admit({ proof: proofNow(upper) }))).toBe("link_revoked");
});

test("one stranger's statement, or one altered statement, keeps out all that came with it", async () => {
  const gate = await gateWithAuditor();
  const [pause, other] = [await signPause(root), await signPause(stranger)];
  const altered = JSON.parse(JSON.stringify(pause).replaceAll('"subject":null', `"subject":"${coder.did}"`));
  expect([await gate.send([pause, other]), await gate.send([pause, altered])]).toEqual([
    "not_authorised",
    "bad_signature",
  ]);
  expect(await gate.size()).toBe(0);
});

test("a token is stored once, and only from a trusted root", async () => {
  const gate = await servedHere();
  const clerk = await remoteClerk(gate.as());
  expect(await codeAfter(clerk.storeToken(openToken(foreign)))).toBe("untrusted_root");
  expect([await clerk.storeToken(openToken(lower)), await clerk.storeToken(openToken(lower))]).toEqual([1, 1]);
});

test("a freeze is a root's, for this gate and this policy, and counts once; it names who may assess", async () => {
  const [gate, mediator] = [await gateWithAuditor(), signer("mediator")];
  const clerk = await remoteClerk(gate.as(root));
  const policy = readKernel({ version: 1, mediation: { mediators: [mediator.did], actions: ["deploy"] } });
  const terms = { ledger: gate.ledger.id, recorder: recorder.publicKey, serial: 1 };
  const store = async (by, change = {}, sent = policy) =>
    codeAfter(clerk.storeFreeze(await signFreeze(by, policy, { ...terms, ...change }), sent));
  const assessBy = async (by) => {
    const material = materialOf({ action: "deploy", args: {} });
    return gate.send([(await assess(by, material, AT_LEVEL[2], now())).assessment]);
  };
  const refusals = [
    await store(coder),
    await store(root, { recorder: stranger.publicKey }),
    await store(root, { ledger: "trustchain/00000000-0000-4000-8000-000000000000" }),
    await store(root, {}, readKernel({ version: 1 })),
    await assessBy(mediator),
  ];
  expect(refusals).not.toContain("ok");
  expect(await gate.size()).toBe(0);
  const { statement } = await freezeKernel(clerk, root, { policy });
  expect(await codeAfter(clerk.storeFreeze(statement, policy))).not.toBe("ok");
  expect([await assessBy(mediator), await assessBy(stranger), await gate.size()]).toEqual(["ok", "not_authorised", 2]);
});
