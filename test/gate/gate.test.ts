import { describe, expect, test } from "vitest";
import { Refusal } from "../../src/core/base/refusal.js";
import { RULES_VERSION } from "../../src/core/base/rules-version.js";
import { formatTime } from "../../src/core/base/time.js";
import { sha256 } from "../../src/core/crypto/hash.js";
import { type Revocation, revokeKey, revokeLink } from "../../src/core/statements/revocation.js";
import { sealList } from "../../src/core/statements/revocation-list.js";
import { authenticate, openToken } from "../../src/core/verify/authenticate.js";
import type { GateOptions } from "../../src/gate/gate.js";
import type { Attempt } from "../../src/gate/gatekeeper.js";
import type { Ledger } from "../../src/ledger/ledger.js";
import { agentOf } from "../../src/ledger/records/record.js";
import {
  codeOf,
  coder,
  HOUR,
  idOf,
  link,
  MINUTE,
  NOW,
  proofOf,
  refusalOf,
  root,
  signer,
  stranger,
  sub,
  tokenOf,
} from "../support/core.js";
import {
  gateOn,
  lastRecord,
  linesOf,
  newLedger,
  present,
  recorder,
  recordRevocation,
  recordsOf,
} from "../support/custody.js";

const token = tokenOf({ action_scope: ["deploy"], max_uses: 9 }, {});
const listOf = (...revocations: Revocation[]) => ({ name: "list", revocations, seals: [] });
const revokedLeaf = revokeLink(coder, openToken(token), { now: NOW });
const OUTCOME = { status: "exit 0", duration_ms: 5, output: null };

function fails(code: Refusal["code"]) {
  return (): never => {
    throw new Refusal(code, code);
  };
}

function forged() {
  const proof = structuredClone(proofOf(token));
  return {
    ...proof,
    invocation: { ...proof.invocation, proof: { ...proof.invocation.proof, signature: "0".repeat(128) } },
  };
}

describe("an allowed call", () => {
  test("is on record with all that deciding it again needs, and its arguments only beside it", async () => {
    const ledger = await newLedger();
    const proof = proofOf(token, { args: { note: "private" }, audience: "ci" });
    const { invocation } = authenticate(proof, [root.did]);
    const gate = gateOn(ledger, { audience: "ci", maxAge: MINUTE });
    const admission = await gate.admit({ proof, call: { action: "deploy", args: { note: "private" } }, via: "exec" });
    expect(admission).toMatchObject({ ok: true, record: 2, authenticated: { invocation: { id: invocation.id } } });
    const [grant, action] = await recordsOf(ledger);
    expect(grant.payload).toMatchObject({ kind: "grant", seq: 1, prev: null, id: idOf(token), agent: sub.did });
    expect(action).toMatchObject({ time: NOW, recorder: recorder.did });
    expect(action.payload).toMatchObject({
      kind: "action",
      ledger: ledger.id,
      seq: 2,
      prev: grant.id,
      gate: "exec",
      identity: "verified",
      agent: sub.did,
      delegator: coder.did,
      instruction: invocation.id,
      token: idOf(token),
      root: root.did,
      nonce: invocation.nonce,
      action: "deploy",
      verdict: "allowed",
      rules: RULES_VERSION,
      roots: [root.did],
      audience: "ci",
      max_age: MINUTE,
      revocations: null,
      charges: [{ link: openToken(token).links[0].id, cost: "0" }],
    });
    expect(JSON.stringify(action.wire)).not.toContain("private");
    expect(action.attachment?.invocation).toContain("private");
  });

  test("stores its token once, and can be followed by an outcome", async () => {
    const ledger = await newLedger();
    const gate = gateOn(ledger);
    await present(gate, proofOf(token), proofOf(token));
    await present(gateOn(ledger), proofOf(token));
    expect(await gate.recordOutcome(2, OUTCOME)).toBe(5);
    const payloads = (await recordsOf(ledger)).map(({ payload }) => payload);
    expect(payloads.map(({ kind }) => kind)).toEqual(["grant", "action", "action", "action", "outcome"]);
    expect([payloads[1], payloads[4]]).toMatchObject([{ gate: "verify" }, { of: 2, ...OUTCOME }]);
  });

  test("is a replay from then on, however it is spelled and whichever gate sees it", async () => {
    const [ledger, proof] = [await newLedger(), proofOf(token)];
    expect(await present(gateOn(ledger), proof, proof)).toEqual(["ok", "replayed"]);
    expect(await present(gateOn(ledger), JSON.stringify(proof, null, 2), proofOf(token))).toEqual(["replayed", "ok"]);
  });

  test("is decided by the clock as it stands under the lock", async () => {
    const ledger = await newLedger();
    let now = NOW;
    const delayed: Ledger = Object.create(ledger);
    delayed.write = (work) => {
      now += HOUR;
      return ledger.write(work);
    };
    expect(await present(gateOn(delayed, { clock: () => now }), proofOf(token))).toEqual(["too_old"]);
  });
});

const objection = () => new Refusal("argument_unbound", "no");
const decayed = () => proofOf(tokenOf({ scope_decay: { classes: {}, hops: [["read"]] } }, {}));
const outOfScope = () => proofOf(token, { action: "drop" });

const REFUSALS: [string, string, Partial<Attempt>, Partial<GateOptions>?][] = [
  ["malformed", "text that is not JSON", { proof: "hello" }],
  ["malformed", "a token in place of a proof", { proof: token }],
  ["too_large", "a proof that could not be read", { proof: new Refusal("too_large", "big") }],
  ["bad_signature", "a forged proof", { proof: forged() }],
  ["not_holder", "somebody else's token", { proof: proofOf(token, { by: stranger }) }],
  ["untrusted_root", "another root", { proof: proofOf(link(stranger, coder)) }],
  ["untrusted_root", "no roots", {}, { roots: [] }],
  ["action_mismatch", "another action", { call: { action: "status" } }],
  ["args_mismatch", "other arguments", { call: { args: { env: "prod" } } }],
  ["audience_mismatch", "a proof for no audience", {}, { audience: "ci" }],
  ["audience_mismatch", "a proof for an audience", { proof: proofOf(token, { audience: "ci" }) }],
  ["too_old", "the default age", { proof: proofOf(token, { now: NOW - 5 * MINUTE - 1 }) }],
  ["too_old", "the gate's age", { proof: proofOf(token, { now: NOW - 1 }) }, { maxAge: 0 }],
  ["dated_ahead", "a proof from the future", { proof: proofOf(token, { now: NOW + MINUTE + 1 }) }],
  ["expired", "an expired token", { proof: proofOf(tokenOf({ expires_at: formatTime(NOW - 1) })) }],
  ["action_not_allowed", "a call out of scope", { proof: outOfScope() }],
  ["scope_decayed", "a call that needs a human", { proof: decayed() }],
  ["link_revoked", "a revoked id, in capitals", {}, { revokedIds: [idOf(token).toUpperCase()] }],
  ["link_revoked", "a list", {}, { lists: () => [listOf(), listOf(revokedLeaf)] }],
  ["key_revoked", "a listed key", {}, { lists: () => [listOf(revokeKey(root, coder.did, { now: NOW }))] }],
  ["revocations_unusable", "an unreadable list", {}, { lists: fails("revocations_unusable") }],
  ["revocations_unusable", "no list where a sealed one is required", {}, { requireSealed: true }],
  ["revocations_unusable", "an unsealed list", {}, { requireSealed: true, lists: () => [listOf()] }],
  ["revocations_unusable", "a list, over a human", { proof: decayed() }, { lists: fails("revocations_unusable") }],
  ["action_not_allowed", "scope, over a list", { proof: outOfScope() }, { lists: fails("revocations_unusable") }],
  ["argument_unbound", "an objection", { objection }],
  ["argument_unsafe", "a thrown objection", { objection: fails("argument_unsafe") }],
  ["argument_unbound", "an objection, over a human", { proof: decayed(), objection }],
  ["action_not_allowed", "scope, over an objection", { proof: outOfScope(), objection }],
  ["action_not_allowed", "scope, with no objection", { proof: outOfScope(), objection: () => undefined }],
  ["bad_signature", "a forgery, which no objection sees", { proof: forged(), objection: () => expect.unreachable() }],
];

describe("a refused call", () => {
  test.each(REFUSALS)("is %s for %s, is on record, and spends nothing", async (code, _, attempt, options) => {
    const ledger = await newLedger();
    const admission = await gateOn(ledger, options).admit({ proof: proofOf(token), ...attempt });
    const { seq, payload, attachment } = await lastRecord(ledger);
    expect(admission).toEqual({ ok: false, record: seq, error: expect.objectContaining({ code }) });
    expect(payload).toMatchObject({ kind: "action", verdict: code, charges: [] });
    expect(attachment?.message).toBe(!admission.ok && admission.error.message);
    expect([await ledger.factsUnder("nonce:"), await ledger.factsUnder("usage:")]).toEqual([new Map(), new Map()]);
  });

  test("can be presented again where it is allowed", async () => {
    const [gate, proof] = [gateOn(await newLedger()), proofOf(tokenOf({ max_uses: 1 }))];
    expect(codeOf(await gate.admit({ proof, objection }))).toBe("argument_unbound");
    expect(await present(gate, proof)).toEqual(["ok"]);
  });

  test("only claims its names if it did not verify, and stores no token", async () => {
    const [ledger, text] = [await newLedger(), JSON.stringify(forged())];
    await present(gateOn(ledger), text);
    const record = await lastRecord(ledger);
    const claimed = { identity: "claimed", agent: sub.did, delegator: coder.did, action: "deploy" };
    expect(record.payload).toMatchObject({ seq: 1, ...claimed, token: null, nonce: null, root: null });
    expect([record.payload.presented?.hash, agentOf(record)]).toEqual([sha256(text), null]);
    expect(await ledger.records(0, 9, sub.did)).toEqual([]);
  });

  test("claims no name that is not a DID, and no more than the start of an action", async () => {
    const ledger = await newLedger();
    await present(gateOn(ledger), { invocation: { invoker_did: "root", action: "a".repeat(999), delegation: 1 } });
    expect((await lastRecord(ledger)).payload).toMatchObject({
      agent: null,
      delegator: null,
      action: `${"a".repeat(256)}…`,
    });
  });

  test.each(["-----BEGIN PRIVATE KEY-----\nhunter2", '{"kty":"OKP","d":"hunter2"}'])(
    "keeps only the hash of %j, which may be a secret",
    async (text) => {
      const ledger = await newLedger();
      await present(gateOn(ledger), text);
      const presented = { hash: sha256(text), bytes: text.length };
      expect((await lastRecord(ledger)).payload).toMatchObject({ identity: "none", presented });
      expect((await linesOf(ledger)).join()).not.toContain("hunter2");
    },
  );

  test.each([
    [65_536, ["grant", "action"], true],
    [65_537, ["action"], false],
  ])("of %d bytes leaves %j", async (bytes, kinds, kept) => {
    const [ledger, text] = [await newLedger(), JSON.stringify(outOfScope()).padEnd(bytes)];
    await present(gateOn(ledger), text);
    expect((await recordsOf(ledger)).map(({ payload }) => payload.kind)).toEqual(kinds);
    const { payload, attachment } = await lastRecord(ledger);
    expect([payload.presented, attachment?.invocation !== undefined]).toEqual([{ hash: sha256(text), bytes }, kept]);
  });
});

describe("revocations", () => {
  test.each([
    ["link_revoked", revokedLeaf],
    ["link_revoked", revokeLink(root, openToken(token), { now: NOW, link: 1 })],
    ["key_revoked", revokeKey(sub, sub.did, { now: NOW })],
    ["key_revoked", revokeKey(root, coder.did, { now: NOW })],
    ["key_revoked", revokeKey(root, root.did, { now: NOW })],
    ["ok", revokeKey(stranger, sub.did, { now: NOW })],
  ])("in the ledger give %s, whatever a stranger records around them", async (code, revocation) => {
    const ledger = await newLedger();
    const noise = () => recordRevocation(ledger, revokeKey(stranger, coder.did, { now: NOW }));
    await Promise.all([noise(), recordRevocation(ledger, revocation), noise()]);
    expect(await present(gateOn(ledger), proofOf(token))).toEqual([code]);
  });

  test("in lists are read for every call, and each record signs their hash", async () => {
    const ledger = await newLedger();
    const other = revokeKey(root, stranger.did, { now: NOW });
    let lists = [listOf(other)];
    const gate = gateOn(ledger, { lists: () => lists, revokedIds: ["0".repeat(64)] });
    const next = async () => [...(await present(gate, proofOf(token))), (await lastRecord(ledger)).payload.revocations];
    const hashOf = (...ids: string[]) => sha256(["0".repeat(64), ...ids.sort()].join("\n"));
    expect([await next(), await next()]).toEqual(Array(2).fill(["ok", hashOf(other.id)]));
    lists.push(listOf(revokedLeaf));
    expect(await next()).toEqual(["link_revoked", hashOf(other.id, revokedLeaf.id)]);
    lists = [lists[0], listOf()];
    expect(await next()).toEqual(["ok", hashOf(other.id)]);
  });

  test("in a sealed list are enough until the seal expires", async () => {
    const lists = () => [{ ...listOf(), seals: [sealList(root, listOf(), { now: NOW, expiresAt: NOW })] }];
    const at = async (now: number) =>
      present(gateOn(await newLedger(), { lists, requireSealed: true, clock: () => now }), proofOf(token));
    expect([await at(NOW), await at(NOW + 1)]).toEqual([["ok"], ["revocations_unusable"]]);
  });

  test.each(["ledger", "list"])("of the recorder, in a %s, stop the gate from writing at all", async (where) => {
    const [ledger, revocation] = [await newLedger(), revokeKey(root, recorder.did, { now: NOW })];
    const revocations = [revokeKey(stranger, recorder.did, { now: NOW }), revocation];
    for (const each of where === "ledger" ? revocations : []) await recordRevocation(ledger, each);
    const lists = () => (where === "list" ? [listOf(), listOf(...revocations)] : []);
    const [gate, before] = [gateOn(ledger, { lists }), await ledger.head()];
    for (const proof of [proofOf(token), forged()]) {
      expect(await gate.admit({ proof })).toEqual({
        ok: false,
        error: expect.objectContaining({ code: "recorder_revoked" }),
      });
    }
    await expect(gate.recordOutcome(1, OUTCOME)).rejects.toMatchObject({ code: "recorder_revoked" });
    expect(await ledger.head()).toEqual(before);
    expect(await present(gateOn(ledger, { lists, recorder: signer("next") }), proofOf(token))).toEqual(["ok"]);
  });

  test("of the recorder count only from a root", async () => {
    const [ledger, revocation] = [await newLedger(), revokeKey(coder, recorder.did, { now: NOW })];
    await recordRevocation(ledger, revocation);
    expect(await present(gateOn(ledger, { lists: () => [listOf(revocation)] }), proofOf(token))).toEqual(["ok"]);
  });
});

describe("no record, no admission", () => {
  const unrecorded = { ok: false, error: expect.objectContaining({ code: "ledger_unavailable" }) };

  test("on a closed ledger", async () => {
    const ledger = await newLedger();
    await ledger.close();
    expect(await gateOn(ledger).admit({ proof: proofOf(token) })).toEqual(unrecorded);
    await expect(gateOn(ledger).recordOutcome(1, OUTCOME)).rejects.toMatchObject({ code: "ledger_unavailable" });
  });

  test("a commit that fails refuses every call in it, and spends nothing", async () => {
    const ledger = await newLedger();
    const flaky: Ledger = Object.create(ledger);
    flaky.write = (work) => ledger.write((writer) => work(writer).then(() => Promise.reject(new Error("disk full"))));
    const [gate, proofs] = [gateOn(flaky), [proofOf(token), proofOf(token)]];
    expect(await Promise.all(proofs.map((proof) => gate.admit({ proof })))).toEqual([unrecorded, unrecorded]);
    flaky.write = (work) => ledger.write(work);
    expect(await present(gate, ...proofs)).toEqual(["ok", "ok"]);
    expect((await recordsOf(ledger)).map(({ seq }) => seq)).toEqual([1, 2, 3]);
  });

  test.each([
    ["a fact that is not JSON", "{"],
    ["a revocation that does not open", JSON.stringify(["{}"])],
  ])("with %s in the ledger", async (_, value) => {
    const ledger = await newLedger();
    await ledger.write((writer) => writer.append([], new Map([[`revoked:${sub.did}`, value]])));
    expect(await gateOn(ledger).admit({ proof: proofOf(token) })).toEqual(unrecorded);
    expect(await linesOf(ledger)).toEqual([]);
  });

  test("when the caller's own code breaks", async () => {
    const ledger = await newLedger();
    const broken = (): never => {
      throw new TypeError("bug");
    };
    expect(await gateOn(ledger, { lists: broken }).admit({ proof: proofOf(token) })).toEqual(unrecorded);
    await expect(gateOn(ledger).admit({ proof: proofOf(token), objection: broken })).rejects.toThrow("bug");
    expect(await linesOf(ledger)).toEqual([]);
  });

  test("one malformed outcome does not fail the calls that share its commit", async () => {
    const gate = gateOn(await newLedger());
    const results = await Promise.allSettled([gate.recordOutcome(-1, OUTCOME), present(gate, proofOf(token))]);
    expect(results).toMatchObject([{ reason: { code: "malformed" } }, { value: ["ok"] }]);
  });

  test.each([null, -1, 0.5, Number.NaN, Number.POSITIVE_INFINITY])(
    "there is no gate with a maximum age of %s",
    async (age) => {
      const ledger = await newLedger();
      expect(refusalOf(() => gateOn(ledger, { maxAge: age as number })).code).toBe("usage");
    },
  );
});
