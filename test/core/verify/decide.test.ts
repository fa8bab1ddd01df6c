import { describe, expect, it } from "vitest";
import { parseJson } from "../../../src/core/json/parse.js";
import { authenticate } from "../../../src/core/verify/authenticate.js";
import { decide } from "../../../src/core/verify/decide.js";
import { verifyToken } from "../../../src/core/verify/verify.js";
import {
  caveats,
  codeOf,
  coder,
  HOUR,
  idOf,
  MINUTE,
  NOW,
  outcome,
  proofOf,
  root,
  sub,
  tokenOf,
  verify,
} from "../../support/core.js";

const DECAYED = { scope_decay: { classes: {}, hops: [] } };
const proof = proofOf(tokenOf(), { args: { a: 1, b: [2] } });

describe("step 8, the call", () => {
  it("is the signed one, in any spelling", () => {
    expect(outcome(proof, { action: "deploy", args: parseJson('{"b":[2.0],"a":1}') })).toBe("ok");
  });

  it.each(["status", "Deploy", ""])("is not action %j", (action) =>
    expect(outcome(proof, { action })).toBe("action_mismatch"),
  );

  it.each([{}, { a: 1 }, { a: 1, b: [2], c: null }, { a: "1", b: [2] }, null, 0, ""])(
    "has not the arguments %j",
    (args) => expect(outcome(proof, { args })).toBe("args_mismatch"),
  );

  it.each([
    ["ci", "ci", "ok"],
    ["ci", "prod", "audience_mismatch"],
    ["ci", undefined, "audience_mismatch"],
    [undefined, "ci", "audience_mismatch"],
    ["", undefined, "audience_mismatch"],
  ])("for audience %j, at verifier %j, is %s", (signed, audience, code) => {
    expect(outcome(proofOf(tokenOf(), { audience: signed }), { audience })).toBe(code);
  });
});

describe("step 9, freshness", () => {
  it.each([
    [5 * MINUTE, undefined, "ok"],
    [5 * MINUTE + 1, undefined, "too_old"],
    [HOUR, HOUR, "ok"],
    [HOUR + 1, HOUR, "too_old"],
    [1, 0, "too_old"],
    [1, Number.NaN, "too_old"],
    [1000 * HOUR, null, "ok"],
    [-MINUTE, undefined, "ok"],
    [-MINUTE - 1, undefined, "dated_ahead"],
    [-MINUTE - 1, null, "dated_ahead"],
  ])("at age %i with a limit of %s is %s", (age, maxAge, code) => {
    expect(outcome(proof, { now: NOW + age, maxAge })).toBe(code);
  });

  it.each([undefined, Number.NaN, Number.POSITIVE_INFINITY, "2030"])("cannot be judged at the time %s", (now) =>
    expect(outcome(proof, { now, maxAge: null })).toBe("usage"),
  );

  it("refuses a spent nonce", () => {
    const codes = [false, true].map((nonceSpent) => {
      const facts = { spending: { nonceSpent, usage: new Map() } };
      return codeOf(decide(authenticate(proof, [root.did]), {}, { roots: [root.did] }, facts, NOW));
    });
    expect(codes).toEqual(["ok", "replayed"]);
  });
});

describe("step 10, caveats", () => {
  it("ranks a refusal over cannot decide, and that over needs a human, in any order", () => {
    const [refused, undecided] = [{ action_scope: [] }, { max_uses: 1 }];
    const code = (...limits: object[]) => outcome(proofOf(tokenOf(...limits)));
    expect([code(DECAYED, undecided), code(undecided, DECAYED)]).toEqual(["needs_ledger", "needs_ledger"]);
    expect(code(DECAYED, undecided, refused)).toBe("action_not_allowed");
    expect(code(refused, undecided, DECAYED)).toBe("action_not_allowed");
    expect(code(caveats({ ...DECAYED, ...undecided, ...refused }))).toBe("action_not_allowed");
  });

  it("names the link and the caveat at fault, nearest the root", () => {
    const token = tokenOf({}, { action_scope: ["status"] }, { resource: "a" });
    expect(verify(proofOf(token)).error.toJSON()).toMatchObject({
      kind: "CaveatViolation",
      link: { number: 2, id: idOf(token.parent_proof), issuer: coder.did, delegate: sub.did },
      caveat: { type: "action_scope", allows: "actions status" },
    });
  });
});

it("reports the earliest step that fails", () => {
  const refused = proofOf(tokenOf({ action_scope: [] }));
  const faults = [
    ["action_not_allowed", "CaveatViolation", {}],
    ["too_old", "NotFresh", { now: NOW + HOUR }],
    ["action_mismatch", "CallMismatch", { action: "status" }],
    ["link_revoked", "DelegationRevoked", { isRevoked: () => true }],
    ["untrusted_root", "DelegationChainBroken", { roots: [] }],
  ];
  const options = {};
  for (const [code, kind, fault] of faults) {
    expect(verify(refused, Object.assign(options, fault)).error).toMatchObject({ code, kind });
  }
});

describe("a token without a proof", () => {
  const code = (token, options = {}) => codeOf(verifyToken(token, { roots: [root.did], now: NOW, ...options }));
  const call = { action: "deploy", args: {} };

  it("is always held to its lifetime, depth and revocation", () => {
    expect(code(tokenOf({ expires_at: "2020-01-01T00:00:00Z" }))).toBe("expired");
    expect(code(tokenOf({ not_before: "2040-01-01T00:00:00Z" }))).toBe("not_yet_valid");
    expect(code(tokenOf({ max_depth: 0 }, {}))).toBe("depth_exceeded");
    expect(code(tokenOf(), { isRevoked: () => true })).toBe("link_revoked");
    expect(code(tokenOf(), { requireSealed: true })).toBe("revocations_unusable");
  });

  it.each([
    [{ action_scope: [] }, { action: "deploy" }, "action_not_allowed"],
    [DECAYED, { action: "deploy" }, "scope_decayed"],
    [{ audience: ["ci"] }, { audience: "prod" }, "audience_not_allowed"],
    [{ audience: ["ci"] }, call, "audience_not_allowed"],
    [{ resource: "a" }, call, "resource_not_allowed"],
    [{ resource_in: ["a"] }, call, "resource_not_allowed"],
    [{ context: { key: "a", value: "b" } }, call, "argument_not_allowed"],
    [{ arg: { rule: "only", names: [] } }, { ...call, args: { a: 1 } }, "argument_not_allowed"],
    [{ max_cost: 1 }, call, "cost_not_allowed"],
    [{ budget: 1 }, call, "cost_not_allowed"],
    [{ max_uses: 1 }, call, "needs_ledger"],
  ])("is held to %j once %j is known", (limits, known, expected) => {
    expect([code(tokenOf(limits)), code(tokenOf(limits), known)]).toEqual(["ok", expected]);
  });
});
