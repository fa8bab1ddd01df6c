import { expect, test } from "vitest";
import { formatTime } from "../../../src/core/base/time.js";
import { callSubject, claimSubject } from "../../../src/core/statements/assessment.js";
import { revokeKey } from "../../../src/core/statements/revocation.js";
import { decideUnauthenticated } from "../../../src/core/verify/decide.js";
import { codeFrom, coder, idOf, link, NOW, proofOf, root, stranger, tokenOf } from "../../support/core.js";
import {
  ann,
  answer,
  assessment,
  bob,
  DECAY,
  decided,
  enclosing,
  HASH,
  mediated,
  mediator,
  verdict,
} from "../oversight.js";

const token = tokenOf({ scope_decay: DECAY });
const proof = proofOf(token);
const kernel = mediated();

test.each([
  [0, "deploy", "ok", "ok"],
  [1, "deploy", "ok", "ok"],
  [2, "status", "ok", "ok"],
  [2, "restart", "doubted", "ok"],
  [2, "deploy", "doubted", "ok"],
  [3, "status", "assessment_declined", "assessment_declined"],
  [3, "deploy", "assessment_declined", "assessment_declined"],
])("at level %d, %s is %s, and %s once the root approves", (level, action, alone, approved) => {
  const proof = proofOf(token, { action });
  const after = (by) => enclosing(proof, assessment(level, proof), answer(by, proof));
  expect([verdict(after(ann), { kernel }), verdict(after(root), { kernel })]).toEqual([alone, approved]);
  expect(decided(after(root), { kernel }).effects?.level).toBe(approved === "ok" ? level : undefined);
});

test("at level 2, a read is what neither the kernel nor a link calls more", () => {
  const at = (token, action, classes) => {
    const proof = proofOf(token, { action });
    return verdict(enclosing(proof, assessment(2, proof)), { kernel: mediated({ classes }) });
  };
  expect([at(token, "status", { status: "write" }), at(token, "deploy", { deploy: "read" })]).toEqual([
    "doubted",
    "doubted",
  ]);
  expect([at(tokenOf(), "status", {}), at(tokenOf(), "status", { status: "read" })]).toEqual(["doubted", "ok"]);
});

test.each([
  ["deploy", "assessment_missing"],
  ["Deploy ", "assessment_missing"],
  ["status", "ok"],
])("%j with no assessment is %s, whatever the ledger has seen", (action, code) => {
  expect(verdict(proofOf(token, { action }), { kernel, assessed: { [mediator.did]: 0 } })).toBe(code);
  expect(codeFrom(() => decideUnauthenticated({ action }, { roots: [] }, { kernel }))).toBe(code);
});

test.each([
  ["another action", { subject: callSubject("status", {}) }],
  ["other arguments", { subject: callSubject("deploy", { a: 1 }) }],
  ["a claim", { subject: claimSubject("deploy") }],
  ["another token", { token: HASH }],
  ["the past", { expires_at: formatTime(NOW - 1) }],
  ["a stranger", {}, stranger],
  ["the root", {}, root],
])("an assessment of or by %s is invalid, even beside a good one", (_, fields, by = mediator) => {
  const [good, bad] = [assessment(0, proof), assessment(0, proof, fields, by)];
  expect(verdict(enclosing(proof, good, bad), { kernel })).toBe("assessment_invalid");
});

test("an assessment may name its token, and holds until the instant that it expires", () => {
  const exact = assessment(0, proof, { token: idOf(token), expires_at: formatTime(NOW) });
  expect(verdict(enclosing(proof, exact), { kernel })).toBe("ok");
});

test("a mediator that is revoked, or holds a link, cannot assess", () => {
  const after = (by) =>
    verdict(enclosing(proof, assessment(0, proof)), {
      kernel,
      revocations: [revokeKey(by, mediator.did, { now: NOW })],
    });
  expect([root, mediator, stranger].map(after)).toEqual(["assessment_invalid", "assessment_invalid", "ok"]);
  const own = proofOf(link(mediator, coder, {}, link(root, mediator)));
  expect(verdict(enclosing(own, assessment(0, own)), { kernel })).toBe("assessment_invalid");
});

test("the worst level applies, attached in any order or seen before", () => {
  const given = (levels, assessed?) =>
    verdict(enclosing(proof, ...levels.map((level) => assessment(level, proof))), { kernel, assessed });
  expect([
    given([2, 0, 1]),
    given([0, 1, 2]),
    given([0], { [mediator.did]: 2 }),
    given([2], { [mediator.did]: 0 }),
  ]).toEqual(Array(4).fill("doubted"));
  expect([given([0], { [mediator.did]: 3 }), given([0], { [stranger.did]: 3 })]).toEqual(["assessment_declined", "ok"]);
});

test("a kernel with no mediators takes no notice of assessments", () => {
  const { effects } = decided(enclosing(proof, assessment(3, proof)), { kernel: { version: 1 } });
  expect(effects).toEqual({ charges: [], approvals: [], level: undefined });
});

test("an assessment of one claim is not about another", () => {
  expect(claimSubject("the tests pass")).not.toBe(claimSubject("the tests fail"));
});

const twoOfThree = mediated({
  mediation: { mediators: [mediator.did, ann.did, bob.did, ann.did], actions: ["deploy"], threshold: 2 },
});
const by = (signer, level = 0, fields = {}) => assessment(level, proof, fields, signer);

test.each([
  ["none", [], {}, "assessment_missing"],
  ["one", [by(ann)], {}, "assessment_missing"],
  ["one, twice", [by(ann), by(ann, 1)], {}, "assessment_missing"],
  ["one, and another on record", [by(ann)], { [bob.did]: 0 }, "assessment_missing"],
  ["one, and the root's approval", [by(ann, 2), answer(root, proof)], {}, "assessment_missing"],
  ["one at level 3", [by(ann, 3)], {}, "assessment_declined"],
  [
    "one, and another that expired",
    [by(ann), by(bob, 0, { expires_at: formatTime(NOW - 1) })],
    {},
    "assessment_invalid",
  ],
  ["two", [by(ann), by(bob)], {}, "ok"],
  ["three", [by(ann), by(bob), by(mediator)], {}, "ok"],
  ["two, and a third who doubts", [by(ann), by(bob), by(mediator, 2)], {}, "doubted"],
  ["two, and a third who declined on record", [by(ann), by(bob)], { [mediator.did]: 3 }, "assessment_declined"],
])("at a threshold of 2, a proof with assessments by %s", (_, statements, assessed, code) => {
  expect(verdict(enclosing(proof, ...statements), { kernel: twoOfThree, assessed })).toBe(code);
});

test("a threshold stops a call with no proof, for its own actions only", () => {
  const codeFor = (action) => codeFrom(() => decideUnauthenticated({ action }, { roots: [] }, { kernel: twoOfThree }));
  expect(["deploy", "status"].map(codeFor)).toEqual(["assessment_missing", "ok"]);
});
