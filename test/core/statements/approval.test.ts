import { describe, expect, test } from "vitest";
import { formatTime } from "../../../src/core/base/time.js";
import { callId, signApproval, termsOf } from "../../../src/core/statements/approval.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import {
  callUnder,
  codeFrom,
  coder,
  edited,
  HOUR,
  link,
  MINUTE,
  NOW,
  outcome,
  proofOf,
  root,
  stranger,
  sub,
  tokenOf,
} from "../../support/core.js";
import {
  ann,
  answer,
  atHop,
  bob,
  cat,
  DECAY,
  decided,
  denial,
  enclosing,
  HASH,
  open,
  quorum,
  verdict,
} from "../oversight.js";

const token = atHop(3, { scope_decay: DECAY });
const proof = proofOf(token, { args: { env: "staging" } });
const spentBy = (proof, facts?) => decided(proof, facts).effects.approvals;
const named = (...approvals) => approvals.map(({ id, signer }) => ({ id, by: signer }));

describe("signApproval", () => {
  test("signs the call's terms, for fifteen minutes", () => {
    const request = open(proofOf(token, { audience: "ci" }));
    expect(signApproval(root, request, { now: NOW }).payload).toEqual({
      type: "approval/1",
      root: root.did,
      token: request.chain.leaf.id,
      action: "deploy",
      args_hash: termsOf(request).args_hash,
      audience: "ci",
      expires_at: formatTime(NOW + 15 * MINUTE),
      decision: "approve",
    });
    const { payload } = signApproval(root, request, { now: NOW, deny: true, reason: "no" });
    expect(payload).toMatchObject({ decision: "deny", reason: "no" });
  });

  test.each([
    [0, "usage"],
    [1, "ok"],
    [24 * HOUR, "ok"],
    [24 * HOUR + 1, "usage"],
    [Number.NaN, "usage"],
  ])("for %d ms is %s", (ttl, code) => {
    expect(codeFrom(() => signApproval(root, open(proof), { now: NOW, ttl }))).toBe(code);
  });

  test("names a call the same however its arguments are ordered", () => {
    const id = (args) => callId(termsOf(open(proofOf(token, { args }))));
    expect(id({ a: 1, b: 2 })).toBe(id({ b: 2, a: 1 }));
    expect(id({ a: 1, b: 2 })).not.toBe(id({ a: "1", b: 2 }));
  });
});

describe("a root's approval", () => {
  test("lifts decay, attached or from the ledger, and is spent once", () => {
    const approval = answer(root, proof);
    expect(verdict(proof)).toBe("scope_decayed");
    expect(spentBy(enclosing(proof, approval))).toEqual(named(approval));
    expect(spentBy(proof, { answers: [approval] })).toEqual(named(approval));
    expect(spentBy(enclosing(proof, approval, approval), { answers: [approval] })).toEqual(named(approval));
  });

  test.each([
    ["root", stranger.did],
    ["token", HASH],
    ["action", "status"],
    ["args_hash", HASH],
    ["audience", "ci"],
  ])("does not count with another %s", (name, value) => {
    expect(decided(enclosing(proof, answer(root, proof, { [name]: value }))).error).toMatchObject({
      code: "scope_decayed",
      message: expect.stringContaining("did not count: it is for another call"),
    });
  });

  test.each([
    ["ok", NOW, NOW],
    ["scope_decayed", NOW, NOW - 1],
    ["ok", NOW + MINUTE, NOW + HOUR],
    ["scope_decayed", NOW + MINUTE + 1, NOW + HOUR],
  ])("gives %s if signed at %d to last until %d", (code, signed, until) => {
    expect(verdict(enclosing(proof, answer(root, proof, { expires_at: formatTime(until) }, signed)))).toBe(code);
  });

  test("does not count once it is spent, and neither does an earlier one", () => {
    const [earlier, latest] = [answer(root, proof, {}, NOW - 1), answer(root, proof)];
    expect(spentBy(enclosing(proof, earlier, latest))).toEqual(named(earlier, latest));
    expect(spentBy(enclosing(proof, earlier, latest), { spentApprovals: new Set([earlier.id]) })).toEqual(
      named(latest),
    );
    const { error } = decided(enclosing(proof, earlier), { answers: [latest], spentApprovals: new Set([latest.id]) });
    expect(error).toMatchObject({ code: "scope_decayed", message: expect.stringContaining("already used") });
  });

  test("cannot be given by anyone else, who is not on record as approving either", () => {
    const [approval, ...others] = [root, coder, sub, stranger].map((by) => answer(by, proof));
    expect(decided(enclosing(proof, ...others)).error.message).toContain(`${coder.did}, has no say`);
    expect(spentBy(enclosing(proof, ...others, approval))).toEqual(named(approval));
  });

  test("is not spent by a call that does not need it", () => {
    const read = proofOf(token, { action: "status" });
    expect(spentBy(enclosing(read, answer(root, read)))).toEqual([]);
  });

  test("cannot be decided on without a ledger", () => {
    expect([outcome(proof), outcome(enclosing(proof, answer(root, proof)))]).toEqual(["scope_decayed", "needs_ledger"]);
  });

  test("yields to a denial that is as late, in either order", () => {
    const approval = answer(root, proof);
    const both = (refusal) => [
      verdict(proof, { answers: [approval, refusal] }),
      verdict(proof, { answers: [refusal, approval] }),
    ];
    expect([-1, 0, 1].map((by) => both(denial(root, proof, NOW + by)))).toEqual([
      ["ok", "ok"],
      ["denied", "denied"],
      ["denied", "denied"],
    ]);
    expect(spentBy(proof, { answers: [denial(root, proof, NOW - 1), approval, denial(coder, proof)] })).toEqual(
      named(approval),
    );
    const reasoned = answer(root, proof, { decision: "deny", reason: "not today" });
    expect(decided(enclosing(proof, reasoned)).error.message).toBe("the root denied this call: not today");
  });

  test("is not revived when the denial that followed it expires", () => {
    const lapsed = answer(root, proof, { decision: "deny", expires_at: formatTime(NOW - 1) }, NOW - 2);
    expect(verdict(enclosing(proof, answer(root, proof, {}, NOW - 3)), { answers: [lapsed] })).toBe("scope_decayed");
  });
});

describe("a quorum", () => {
  const proof = proofOf(tokenOf(quorum(2)));
  const withAnswers = (proof, ...signers) => enclosing(proof, ...signers.map((by) => answer(by, proof)));

  test.each([
    ["approval_required", "nobody", []],
    ["approval_required", "one", [ann]],
    ["approval_required", "one, twice", [ann, ann]],
    ["approval_required", "one and the root", [ann, root]],
    ["approval_required", "one and a stranger", [ann, stranger]],
    ["ok", "two", [ann, cat]],
    ["ok", "three", [ann, bob, cat]],
  ])("gives %s with %s", (code, _, signers) => {
    expect(verdict(withAnswers(proof, ...signers))).toBe(code);
  });

  test("binds only the actions that it names, and gives its approvers no say in others", () => {
    expect(callUnder(quorum(2), {}, "status")).toBe("ok");
    const other = proofOf(atHop(3, { ...quorum(1), scope_decay: DECAY }), { action: "drop" });
    expect(spentBy(withAnswers(other, ann, root))).toMatchObject([{ by: root.did }]);
  });

  test("counts a key that is listed twice once", () => {
    expect(verdict(withAnswers(proofOf(tokenOf(quorum(2, [ann, ann, bob]))), ann))).toBe("approval_required");
  });

  test.each([
    ["approval_required", root],
    ["approval_required", bob],
    ["ok", stranger],
  ])("gives %s after revocation %# of an approver", (code, by) => {
    expect(verdict(withAnswers(proof, ann, bob), { revocations: [revokeKey(by, bob.did, { now: NOW })] })).toBe(code);
  });

  test("leaves out whoever holds its link or one below, and nobody above", () => {
    const viaAnn = proofOf(link(ann, sub, {}, link(root, ann, quorum(2))));
    const toAnn = proofOf(link(coder, ann, {}, tokenOf(quorum(2))), { by: ann });
    for (const each of [viaAnn, toAnn]) {
      expect([verdict(withAnswers(each, ann, bob)), verdict(withAnswers(each, bob, cat))]).toEqual([
        "approval_required",
        "ok",
      ]);
    }
    expect(verdict(withAnswers(proofOf(link(ann, sub, quorum(2), link(root, ann))), ann, bob))).toBe("ok");
    expect(verdict(withAnswers(proofOf(tokenOf(quorum(2, [coder, ann]))), coder, ann))).toBe("denied");
  });

  test("leaves out a holder who has a say in another quorum", () => {
    const proof = proofOf(link(ann, sub, quorum(1, [ann]), link(root, ann, quorum(1, [ann, bob]))));
    expect([verdict(withAnswers(proof, ann)), verdict(withAnswers(proof, ann, bob))]).toEqual([
      "approval_required",
      "ok",
    ]);
  });

  test("is denied once too few are left to make it, or by the root", () => {
    const given = (...deniers) => verdict(proof, { answers: deniers.map((by) => denial(by, proof)) });
    expect([given(ann), given(ann, bob), given(root)]).toEqual(["approval_required", "denied", "denied"]);
    expect(verdict(withAnswers(proof, ann, bob), { answers: [denial(cat, proof)] })).toBe("ok");
    expect(verdict(withAnswers(proof, ann, bob), { answers: [denial(root, proof)] })).toBe("denied");
  });

  test("does not lift decay", () => {
    const far = proofOf(atHop(3, { ...quorum(1), scope_decay: DECAY }));
    expect([[ann], [root], [ann, root]].map((by) => verdict(withAnswers(far, ...by)))).toEqual([
      "scope_decayed",
      "approval_required",
      "ok",
    ]);
  });

  test.each([
    [0, [ann]],
    [2, [ann]],
    [2, [ann, ann]],
    [1.5, [ann, bob]],
  ])("of %d is malformed (case %#)", (threshold, approvers) => {
    expect(callUnder(quorum(threshold, approvers))).toBe("malformed");
  });
});

describe("what a proof encloses", () => {
  const plain = proofOf(tokenOf());
  const { wire } = answer(root, plain);

  test.each(["approvals", "assessments"])("as %s must be a short list of genuine statements", (name) => {
    const altered = edited(wire, "statement.payload.action", "drop");
    const lists = [
      [],
      {},
      null,
      [{}],
      [{ ...wire, more: 1 }],
      Array(17).fill(wire),
      [altered],
      [{ ...wire, public_key: ann.publicKey }],
    ];
    expect(lists.map((list) => outcome({ ...plain, [name]: list }))).toEqual([
      "ok",
      ...Array(5).fill("malformed"),
      "bad_signature",
      "key_mismatch",
    ]);
  });

  test("must be of the right type", () => {
    expect(outcome({ ...plain, approvals: Array(16).fill(wire) })).toBe("ok");
    expect(outcome({ ...plain, assessments: [wire] })).toBe("unknown_type");
    expect(outcome({ ...plain, approvals: [revokeKey(root, ann.did, { now: NOW }).wire] })).toBe("unknown_type");
  });
});
