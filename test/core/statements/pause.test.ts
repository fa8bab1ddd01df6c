import { expect, test } from "vitest";
import { decideToken, decideUnauthenticated } from "../../../src/core/verify/decide.js";
import { codeFrom, coder, holderAt, NOW, proofOf, root, stranger, sub, tokenOf } from "../../support/core.js";
import { answer, decided, enclosing, HASH, open, verdict } from "../oversight.js";

const proof = proofOf(tokenOf({}, {}));
const policy = { roots: [root.did] };
const pause = (subject, resumedBy = []) => ({ id: HASH, subject, by: root.did, at: NOW, resumedBy });

test.each([
  ["everyone", [pause(null)], "paused", "paused"],
  ["the caller", [pause(sub.did)], "paused", "ok"],
  ["its delegator", [pause(coder.did)], "paused", "ok"],
  ["its root", [pause(root.did)], "paused", "ok"],
  ["its delegate", [pause(holderAt(3).did)], "ok", "ok"],
  ["everyone, ended by a root", [pause(null, [stranger.did, root.did])], "ok", "ok"],
  ["everyone, ended by others", [pause(null, [stranger.did, sub.did])], "paused", "paused"],
  ["everyone, again", [pause(null, [root.did]), pause(null)], "paused", "paused"],
])("a pause of %s", (_, pauses, signed, unsigned) => {
  expect(verdict(enclosing(proof, answer(root, proof)), { pauses })).toBe(signed);
  expect(codeFrom(() => decideToken(open(proof).chain, {}, policy, { pauses }, NOW))).toBe(signed);
  expect(codeFrom(() => decideUnauthenticated({ action: "deploy" }, policy, { pauses }))).toBe(unsigned);
});

test("a pause says who stopped whom, when and why", () => {
  const said = (pause) => decided(proof, { pauses: [pause] }).error.message;
  expect(said(pause(null))).toBe(`this gate was paused by ${root.did} at 2030-01-01T12:00:00.000Z`);
  expect(said({ ...pause(sub.did), reason: "leak" })).toMatch(new RegExp(`^${sub.did} was paused .*: leak$`));
});
