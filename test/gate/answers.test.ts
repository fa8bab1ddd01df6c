/** Approvals and assessments at the gate, and the audit's deciding of them again. */
import { describe, expect, test } from "vitest";
import { callId, termsOf } from "../../src/core/statements/approval.js";
import { revokeKey } from "../../src/core/statements/revocation.js";
import {
  ann,
  answer,
  assessment,
  atHop,
  bob,
  cat,
  DECAY,
  denial,
  enclosing,
  HASH,
  mediated,
  mediator,
  open,
  quorum,
} from "../core/oversight.js";
import { codeOf, coder, link, NOW, proofOf, refusalOf, root, stranger, tokenOf } from "../support/core.js";
import { gateOn, lastRecord, present, recordsOf } from "../support/custody.js";
import { site } from "./oversight.js";

const saying = (words) => [expect.stringContaining(words)];

describe("approvals", () => {
  const token = atHop(3, { scope_decay: DECAY });
  const fresh = (...statements) => enclosing(proofOf(token), ...statements);
  const approval = answer(root, fresh());
  const spent = { approvals: [{ id: approval.id, by: root.did }] };

  test("a request waits in the ledger, and its plain retry succeeds once", async () => {
    const { ledger, gate, record, audited } = await site();
    const call = callId(termsOf(open(fresh())));
    expect(await present(gate, proofOf(token, { now: 0 }), fresh())).toEqual(["too_old", "scope_decayed"]);
    expect(await ledger.factsUnder("pending:")).toEqual(new Map([[`pending:${call}`, "3"]]));
    await record(approval);
    expect(await present(gate, proofOf(token, { args: { a: 1 }, now: 0 }), fresh())).toEqual(["too_old", "ok"]);
    expect((await lastRecord(ledger)).payload).toMatchObject({ call, ...spent });
    expect(await ledger.factsUnder("pending:")).toEqual(new Map());
    await record(approval);
    expect(await present(gate, fresh(), fresh(approval))).toEqual(["scope_decayed", "scope_decayed"]);
    expect(await audited()).toEqual([]);
  });

  test("an attached one is spent once, even within one commit, and never by a refused call", async () => {
    const { gate, audited } = await site();
    const objection = () => refusalOf(() => open({}));
    expect(codeOf(await gate.admit({ proof: fresh(approval), objection }))).toBe("malformed");
    expect(await present(gate, fresh(approval), fresh(approval))).toEqual(["ok", "scope_decayed"]);
    expect(await present(gate, fresh(approval))).toEqual(["scope_decayed"]);
    expect(await audited()).toEqual([]);
  });

  test.each([
    [0, 1],
    [1, 0],
  ])("a recorded denial stands against an earlier approval (order %d, %d)", async (...order) => {
    const { gate, record } = await site();
    const answers = [approval, denial(root, fresh(), NOW + 1)];
    await record(...order.map((index) => answers[index]), answer(stranger, fresh(), {}, NOW + 2));
    expect(await present(gate, fresh(), fresh(approval))).toEqual(["denied", "denied"]);
    await record(answer(root, fresh(), {}, NOW + 2));
    expect(await present(gate, fresh())).toEqual(["ok"]);
  });

  test("a quorum gathers in the ledger, without a key that the ledger or a list revokes", async () => {
    const [{ ledger, gate, record, audited }, token] = [await site(), tokenOf(quorum(2))];
    const [first, second, third] = [ann, bob, cat].map((by) => answer(by, proofOf(token)));
    const revocation = revokeKey(root, bob.did, { now: NOW });
    const listing = gateOn(ledger, { lists: () => [{ name: "list", revocations: [revocation], seals: [] }] });
    await record(first, second);
    expect(await present(listing, proofOf(token), enclosing(proofOf(token), third))).toEqual([
      "approval_required",
      "ok",
    ]);
    await record(revocation, answer(ann, proofOf(token), {}, NOW + 1));
    expect(await present(gate, proofOf(token))).toEqual(["approval_required"]);
    expect(await audited()).toEqual([]);
  });

  test("a recorder cannot forge one, use one twice or leave one unspent", async () => {
    const { gate, forged } = await site();
    await present(gate, fresh(answer(coder, fresh())));
    expect(await forged(spent)).toEqual(saying("scope decay"));
    await present(gate, fresh(approval));
    expect(await forged({ approvals: undefined })).toEqual(saying("did not spend"));
    expect(await forged({ approvals: undefined, revocations: HASH })).toEqual(saying("scope decay"));
    await present(gate, fresh(approval));
    expect(await forged(spent)).toEqual(saying("already used"));
    expect(await forged({ ...spent, revocations: HASH })).toEqual(saying("already used"));
  });
});

describe("assessments", () => {
  const token = tokenOf();
  const assessed = (level, under = token, by = mediator) =>
    enclosing(proofOf(under), assessment(level, proofOf(under), {}, by));

  test("each is recorded once, if a mediator signed it, and its level goes on the call's record", async () => {
    const { ledger, gate, audited, forged } = await site(mediated());
    const { assessments } = assessed(1);
    const proofs = [
      assessed(3, token, stranger),
      { ...proofOf(token), assessments },
      { ...proofOf(token), assessments },
    ];
    expect(await present(gate, ...proofs)).toEqual(["assessment_invalid", "ok", "ok"]);
    expect((await recordsOf(ledger)).filter(({ payload }) => payload.kind === "assessment")).toHaveLength(1);
    expect([(await lastRecord(ledger)).payload.level, await audited()]).toEqual([1, []]);
    expect(await forged({ level: 0 })).toEqual(saying("level"));
  });

  test.each([
    [2, "doubted", "level 2"],
    [3, "assessment_declined", "level 3"],
  ])("level %d outlasts a better one, and a narrowed token", async (level, code, words) => {
    const { gate, forged } = await site(mediated());
    const proofs = [assessed(0), assessed(level), assessed(0), assessed(1, link(coder, coder, {}, token))];
    expect(await present(gate, ...proofs)).toEqual(["ok", code, code, code]);
    expect(await forged({ level: 1 })).toEqual(saying(words));
  });

  test("level 1 stays on the record of a call that is later given level 0", async () => {
    const { ledger, gate } = await site(mediated());
    expect(await present(gate, assessed(1), assessed(0))).toEqual(["ok", "ok"]);
    expect((await lastRecord(ledger)).payload.level).toBe(1);
  });

  test("one mediator's does not displace another's", async () => {
    const { gate } = await site({ version: 1, mediation: { mediators: [mediator.did, ann.did], actions: [] } });
    const proofs = [assessed(3), assessed(0, token, ann), proofOf(token)];
    expect(await present(gate, ...proofs)).toEqual(Array(3).fill("assessment_declined"));
  });

  test("a missing one, or a revoked mediator's, is refused by the gate and by the audit", async () => {
    const { gate, record, forged } = await site(mediated());
    expect([await present(gate, proofOf(token)), await forged()]).toEqual([["assessment_missing"], saying("needs an")]);
    await record(revokeKey(root, mediator.did, { now: NOW }));
    expect([await present(gate, assessed(0)), await forged()]).toEqual([["assessment_invalid"], saying("revoked")]);
  });

  test.each([undefined, { version: 1 }])("none is recorded under the kernel %j", async (kernel) => {
    const { ledger, gate } = await site(kernel);
    expect([await present(gate, assessed(3)), await ledger.factsUnder("assess")]).toEqual([["ok"], new Map()]);
  });
});
