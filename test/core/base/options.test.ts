/** A misspelt option must never be dropped with its limit. */
import { expect, test } from "vitest";
import * as library from "../../../src/index.js";
import { coder, NOW as now, proofOf, refusalOf, root, tokenOf } from "../../support/core.js";
import { gateOn, newLedger } from "../../support/custody.js";

const [token, roots] = [tokenOf([]), [root.did]];
const [proof, grant] = [proofOf(token), { actions: ["deploy"], anyResource: true }];
const genuine = library.authenticate(proof, roots);
const thrown = (verdict) => {
  if (!verdict.ok) throw verdict.error;
};

test.each([
  ["maxUse", () => library.grantCaveats({ ...grant, maxUse: 1 }, { now })],
  [
    "treshold",
    () => library.grantCaveats({ ...grant, quorum: { actions: ["deploy"], approvers: roots, treshold: 2 } }, { now }),
  ],
  ["parent", () => library.grantCaveats(grant, { now, parent: token })],
  ["resources", () => library.grantCaveats({ actions: ["deploy"], resources: "staging/*" }, { now })],
  [
    "no action",
    () => library.grantCaveats({ ...grant, rules: [{ rule: "equals", name: "a", value: 1, actions: [] }] }, { now }),
  ],
  ["maxUses", () => library.delegate(root, { to: coder.did, caveats: [], now, maxUses: 1 })],
  ["ttl", () => library.attenuate(coder, token, { to: coder.did, caveats: [], now, ttl: 1 })],
  ["audiences", () => library.invoke(coder, token, { action: "deploy", now, audiences: ["a"] })],
  ["arguments", () => library.createMcpProof(coder, token, { action: "deploy", arguments: {} })],
  ["denied", () => library.signApproval(root, genuine, { now, denied: true })],
  ["number", () => library.revokeLink(root, genuine.chain, { now, number: 1 })],
  ["compromised_at", () => library.revokeKey(root, coder.did, { now, compromised_at: now })],
  ["revocation", () => thrown(library.verifyProof(proof, { roots, now, revocation: [] }))],
  ["maxage", () => thrown(library.verifyToken(token, { roots, now, maxage: 1 }))],
  ["denny", () => thrown(library.verifyProof(proof, { roots, now, kernel: { version: 1, denny: [] } }))],
  ["arg", () => thrown(library.verifyMcpCall(proof, { roots, now, arg: {} }))],
  ["arg", () => thrown(library.decide(genuine, { arg: {} }, { roots }, {}, now))],
  ["max_age", () => thrown(library.decide(genuine, {}, { roots, max_age: 1 }, {}, now))],
  ["revoked", () => thrown(library.decide(genuine, {}, { roots }, { revoked: [] }, now))],
  ["kernel", () => gateOn(undefined, { kernel: { version: 1 } })],
  ["revokedIds", () => gateOn(undefined, { revokedIds: [coder.did] })],
  ["checkpoint", () => new library.Audit([], { roots, recorders: [], checkpoint: [] })],
  ["replays", () => new library.Audit([], { roots, recorders: [], failOn: ["replays"] })],
])("%s is refused by name", (name, work) => {
  expect(refusalOf(work)).toMatchObject({ code: "usage", message: expect.stringContaining(name) });
});

test("a gate refuses an attempt with an unknown field, and spends nothing", async () => {
  const gate = gateOn(await newLedger());
  expect((await gate.admit({ proof, action: "status" })).error.message).toContain('unknown field "action"');
  expect((await gate.admit({ proof, call: { tool: "status" } })).error.message).toContain('unknown field "tool"');
  expect((await gate.admit({ proof })).ok).toBe(true);
});

test("a field that is undefined says nothing", () => {
  expect(library.verifyProof(proof, { roots, now, other: undefined }).ok).toBe(true);
});
