/** What can be said with less than a verifier has: of a token alone, and of one's own proof. */
import { describe, expect, it } from "vitest";
import { checkOwnProof, verifyToken } from "../../../src/core/verify/verify.js";
import { codeFrom, codeOf, idOf, NOW, outcome, proofOf, root, sub, tokenOf } from "../../support/core.js";
import { atHop, DECAY, open } from "../oversight.js";

describe("a token alone", () => {
  const verified = (token, options = {}) => verifyToken(token, { roots: [root.did], now: NOW, ...options });

  it("names its holder and its root", () => {
    const token = tokenOf({}, {});
    expect(verified(token)).toMatchObject({ ok: true, holder_did: sub.did, root_did: root.did, token_id: idOf(token) });
  });

  it("decays by the class of the action that is asked about", () => {
    const token = atHop(3, { scope_decay: { ...DECAY, classes: { "": "read", status: "read" } } });
    expect(["status", "deploy"].map((action) => codeOf(verified(token, { action })))).toEqual(["ok", "scope_decayed"]);
  });

  it("is held to a rule on arguments only once the whole call is known", () => {
    const calls = [{ action: "deploy" }, { args: {} }, { action: "deploy", args: {} }];
    const codes = calls.map((call) => codeOf(verified(tokenOf({ resource: "a" }), call)));
    expect(codes).toEqual(["ok", "ok", "resource_not_allowed"]);
  });
});

it.each([
  [{ max_uses: 1, audience: ["ci"] }, "ok"],
  [{ max_uses: 0 }, "uses_exhausted"],
  [{ action_scope: ["status"] }, "action_not_allowed"],
])("a signer finds that its own call under %j is %s", (limits, code) => {
  expect(codeFrom(() => checkOwnProof(open(proofOf(tokenOf(limits), { audience: "ci" })), NOW))).toBe(code);
});

it("asks for no human while a revocation list is unusable", () => {
  expect(outcome(proofOf(atHop(3, { scope_decay: DECAY })), { requireSealed: true })).toBe("revocations_unusable");
});

it("a token alone is held to the caveats that name the action given", () => {
  const approval = { actions: ["deploy"], approvers: [root.did], threshold: 1 };
  const token = tokenOf({ approval, arg: { rule: "equals", name: "env", value: "test", actions: ["logs"] } });
  const check = (action) => codeOf(verifyToken(token, { roots: [root.did], now: NOW, action, args: {} }));
  expect(["status", "deploy", "logs"].map(check)).toEqual(["ok", "approval_required", "argument_not_allowed"]);
});
