import { expect, test } from "vitest";
import { signEnvelope } from "../../../src/core/crypto/envelope.js";
import { invoke } from "../../../src/core/mint/mint.js";
import { callUnder, coder, edited, NOW, outcome, proofOf, tokenOf } from "../../support/core.js";
import { HASH, open } from "../oversight.js";

test("an intent is text of up to 1,000 characters", () => {
  const intents = ["", "a".repeat(1000), "a".repeat(1001), 1, ["a"], null];
  expect(intents.map((intent) => callUnder({ intent }))).toEqual(["ok", "ok", ...Array(4).fill("malformed")]);
});

test("inputs are signed, once each", () => {
  const proof = invoke(coder, tokenOf(), { action: "deploy", inputs: [HASH, HASH], now: NOW });
  expect([open(proof).invocation.inputs, open(proofOf(tokenOf())).invocation.inputs]).toEqual([[HASH], []]);
  for (const inputs of [undefined, [], ["b".repeat(64)]]) {
    expect(outcome(edited(proof, "invocation.proof.payload.inputs", inputs))).toBe("bad_signature");
  }
  expect(outcome(edited(proof, "invocation.inputs", [HASH]))).toBe("malformed");
});

test("inputs are at most 256 hashes", () => {
  const proof = proofOf(tokenOf());
  const citing = (inputs) => {
    const { envelope } = signEnvelope(coder, { ...proof.invocation.proof.payload, inputs }, NOW);
    return outcome(edited(proof, "invocation.proof", envelope));
  };
  const lists = [Array(256).fill(HASH), Array(257).fill(HASH), [HASH.toUpperCase()], [1], HASH, null];
  expect(lists.map(citing)).toEqual(["ok", ...Array(5).fill("malformed")]);
});
