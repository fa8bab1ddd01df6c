/**
 * Limits that the manual states, each at its figure and one past it. The figures are written here and never imported,
 * so that a change to the source fails a test. The other limits are tried in the same way, beside their subject.
 */
import { deflateRawSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { signEnvelope } from "../src/core/crypto/envelope.js";
import { parseJson, parseStepwise } from "../src/core/json/parse.js";
import { assess, materialOf } from "../src/index.js";
import { deskWithKeys } from "./cli/story.js";
import { answer, assessment, HASH } from "./core/oversight.js";
import { findingsOf } from "./mediation/findings.js";
import { inTurn } from "./support/cli.js";
import { codeFrom, coder, edited, NOW, proofOf, stranger, tokenOf } from "./support/core.js";

const MiB = 1024 * 1024;
const proof = proofOf(tokenOf());
const padded = (bytes: number) => JSON.stringify(proof).padEnd(bytes);
const compact = (text: string) => `tc1.${deflateRawSync(text, { level: 1 }).toString("base64url")}`;
const nested = (depth: number) => (depth === 0 ? 1 : { a: nested(depth - 1) });

function citing(count: number) {
  const payload = { ...proof.invocation.proof.payload, inputs: Array(count).fill(HASH) };
  return edited(proof, "invocation.proof", signEnvelope(coder, payload, NOW).envelope);
}

describe("verify allows a proof at the limit, and refuses the next:", () => {
  test.for([
    ["bytes", 32 * MiB, padded, "larger than the limit of 32 MiB"],
    ["bytes once inflated", 32 * MiB, (bytes) => compact(padded(bytes)), "larger than the limit of 32 MiB"],
    // The signed arguments are inside four objects: the proof, its invocation, an envelope and a payload.
    ["nesting", 128, (depth) => proofOf(tokenOf(), { args: nested(depth - 4) }), "nested more than 128 deep"],
    ["links", 32, (links) => proofOf(tokenOf(...Array(links).fill({}))), "more than 32 links"],
    [
      "caveats",
      256,
      (count) => proofOf(tokenOf(Array(count).fill({ type: "max_depth", value: 0 }))),
      "more than 256 caveats",
    ],
    [
      "approvals",
      16,
      (count) => ({ ...proof, approvals: Array(count).fill(answer(stranger, proof).wire) }),
      "at most 16",
    ],
    [
      "assessments",
      16,
      (count) => ({ ...proof, assessments: Array(count).fill(assessment(0, proof).wire) }),
      "at most 16",
    ],
    ["inputs", 256, citing, "at most 256"],
  ] as const)("%s, %i", async ([, limit, make, cause]) => {
    const desk = deskWithKeys();
    const results = await inTurn([limit, limit + 1], (size) => {
      const made = make(size);
      desk.write("proof", typeof made === "string" ? made : JSON.stringify(made));
      return desk.json(`verify proof --root root --at ${new Date(NOW).toISOString()}`);
    });
    expect(results).toMatchObject([{ exit: 0 }, { exit: 1, error: { message: expect.stringContaining(cause) } }]);
  });
});

test.for([parseJson, parseStepwise])("a document has at most 1,000,000 JSON values (parser %#)", (parse) => {
  const listOf = (values: number) => `[${"0,".repeat(values - 2)}0]`;
  expect([1_000_000, 1_000_001].map((values) => codeFrom(() => parse(listOf(values))))).toEqual(["ok", "too_large"]);
});

describe("mediation", () => {
  const assessing = (findings, ttl?: number) =>
    assess(stranger, materialOf({ claim: "x" }), findings, { now: NOW, ttl });
  const EMPTY = '{"claim":"","context":[]}'.length;

  test.for([
    ["bytes of material, as JSON", MiB, (bytes) => materialOf({ claim: "x".repeat(bytes - EMPTY) }), "usage"],
    ["characters in a text", 2000, (length) => assessing(findingsOf({ test: "x".repeat(length) })), "malformed"],
    ["signs of escalation", 16, (count) => assessing(findingsOf({ escalation: Array(count).fill("x") })), "malformed"],
    ["milliseconds of an assessment's life", 86_400_000, (ttl) => assessing(findingsOf(), ttl), "usage"],
  ] as const)("takes %s up to %i", ([, limit, make, code]) => {
    expect([limit, limit + 1].map((size) => codeFrom(() => make(size)))).toEqual(["ok", code]);
  });

  test("takes an answer of up to 256 KiB from a model", async () => {
    const desk = deskWithKeys();
    const results = await inTurn([256 * 1024, 256 * 1024 + 1], (bytes) => {
      desk.write("answer", JSON.stringify(findingsOf()).padEnd(bytes));
      return desk.json("mediate x --key stranger --model-command 'cat answer'");
    });
    expect(results).toMatchObject([{ exit: 0 }, { exit: 2, error: { code: "model_failed" } }]);
  });
});
