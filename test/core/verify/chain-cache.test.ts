/** A token that is known by its text lets through nothing that a first reading would refuse. */
import { expect, it } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { writeJson } from "../../../src/core/json/write.js";
import { authenticate } from "../../../src/core/verify/authenticate.js";
import { edited, outcome, proofOf, root, stranger, tokenOf } from "../../support/core.js";

const ARGS = { cost: 1 };

/** A proof, as text, whose token has been seen often enough to be kept. */
function known() {
  const token = tokenOf({ action_scope: ["deploy"], max_cost: 5 }, {});
  const text = writeJson(proofOf(token, { args: ARGS }));
  const [, second, third] = [1, 2, 3].map(() => authenticate(text, [root.did]).chain);
  expect(third).toBe(second);
  return { token, text, chain: third };
}

it.each([
  ["field_mismatch", '"value":5', '"value":6'],
  ["malformed", '"value":5', '"value":6,"value":5'],
  ["malformed", '"action":"deploy"', '"action":"drop","action":"deploy"'],
  ["malformed", '"delegation":{', '"extra":1,"delegation":{'],
  ["field_mismatch", '"cost":1', '"cost":1.00000000000000000001'],
])("gives %s, each time, where %s becomes %s", (code, before, after) => {
  const text = known().text.replace(before, after);
  expect([1, 2, 3].map(() => outcome(text))).toEqual([code, code, code]);
});

it("is still held to the root, the holder and the caveats", () => {
  const { token, text } = known();
  expect(outcome(text, { roots: [stranger.did] })).toBe("untrusted_root");
  expect(outcome(proofOf(token, { args: ARGS, by: stranger }))).toBe("not_holder");
  expect(outcome(proofOf(token, { args: { cost: 6 } }))).toBe("cost_not_allowed");
});

it.each([null, {}])("does not stand in for the token %j when it is found elsewhere", (delegation) => {
  const { token } = known();
  const proof = proofOf(token, { args: ARGS });
  const { proof: envelope, args: _, ...call } = proof.invocation;
  const invocation = { proof: envelope, args: { delegation: token, proof: {} }, ...call, delegation };
  expect(outcome({ ...proof, invocation })).toBe("malformed");
});

it("does not stand in for a gap that the sender wrote", () => {
  const { token } = known();
  const { invocation, invoker_public_key } = proofOf(token, { args: { delegation: "\u0000", proof: {} } });
  const { invoker_did, action, proof } = invocation;
  // With the arguments last, the text that is cut out lies in them.
  const args = { delegation: token, proof: {} };
  const sent = { invocation: { invoker_did, action, delegation: "\u0000", proof, args }, invoker_public_key };
  expect(outcome(sent)).toBe("malformed");
});

it("counts a token's nesting from the top of its proof", () => {
  const nested = (depth: number) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
  // The signed value lies under the proof, invocation, token, envelope, payload, list, caveat and its value.
  const at = (depth: number) => {
    const value = nested(depth - 8);
    return outcome(proofOf(tokenOf({ custom: { key: "a", value } }), { args: { a: value } }));
  };
  expect([at(LIMITS.nesting), at(LIMITS.nesting + 1)]).toEqual(["ok", "too_large"]);
});

it("cannot be widened by one caller for the next", () => {
  const { token, chain } = known();
  expect(() => chain.links[0].caveats[0].value.push("drop")).toThrow(TypeError);
  expect(() => chain.links.shift()).toThrow(TypeError);
  expect(outcome(proofOf(token, { action: "drop", args: ARGS }))).toBe("action_not_allowed");
});

it("is not kept from a proof that was refused", () => {
  const forged = edited(proofOf(tokenOf()), "invocation.delegation.proof.signature", root.sign("other"));
  expect([1, 2, 3].map(() => outcome(forged))).toEqual(Array(3).fill("bad_signature"));
});
