/** The shortcuts that the signer and the guard take for a token that they know, each held to the plain way. */
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";
import { attempt, type Refusal } from "../../../src/core/base/refusal.js";
import { backend } from "../../../src/core/crypto/signature/index.js";
import { checkJson, toJson } from "../../../src/core/json/input.js";
import { RawNumber } from "../../../src/core/json/value.js";
import { writeJson } from "../../../src/core/json/write.js";
import { signCall } from "../../../src/core/mint/mint.js";
import { constrainedArguments } from "../../../src/core/token/rights.js";
import { readProof } from "../../../src/core/token/wire.js";
import { authenticate, openToken } from "../../../src/core/verify/authenticate.js";
import { needsDefinition } from "../../../src/guards/mcp/guard/tool-checks.js";
import { coder, NOW, root, seeded, tokenOf } from "../../support/core.js";

test("checking a value refuses what copying it refuses, in the same words", () => {
  const odd = fc.constantFrom("\ud800", "\\ud800", Number.NaN, new RawNumber("1".repeat(101)), new Date(0), undefined);
  const depth = fc.constantFrom(1, LIMITS.nesting - 1, LIMITS.nesting, LIMITS.nesting + 1);
  const fault = (work: () => unknown) => (attempt(() => void work()) as Refusal | undefined)?.message;
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), odd), depth, (inner, levels) => {
      const value = Array.from({ length: levels }).reduce((it) => ({ it }), inner);
      expect(fault(() => checkJson(value))).toBe(fault(() => toJson(value)));
    }),
    seeded(500),
  );
});

test("a call that is signed without a copy is a proof, and has the id that a verifier finds", () => {
  const chain = openToken(tokenOf({ max_cost: 5 }));
  const inputs = fc.array(fc.constantFrom("a".repeat(64), "b".repeat(64)));
  const audience = fc.constantFrom("gate", undefined);
  fc.assert(
    fc.property(fc.record({ action: fc.string(), args: fc.jsonValue(), inputs, audience }), (call) => {
      const { id, proof } = signCall(coder, chain, { ...call, now: NOW });
      expect(writeJson(proof)).toBe(writeJson(readProof(toJson(proof))));
      expect(authenticate(writeJson(proof), [root.did]).invocation.id).toBe(id);
    }),
    seeded(100),
  );
});

const onPath = { rule: "under", name: "path", folders: ["/srv"], actions: ["read"] };
const tokens = [tokenOf(), tokenOf({ resource: "a/*" }), tokenOf({ arg: onPath }), tokenOf({ arg: onPath }, {})];
const needs = (token, action: string) =>
  needsDefinition({ action, args: {}, resumes: undefined }, { invocation: { delegation: token } });

test("a genuine token needs a tool's definition just when it limits an argument, whatever was shown before", () => {
  const token = fc.constantFrom(...tokens);
  fc.assert(
    fc.property(token, token, fc.constantFrom("read", "deploy"), (genuine, other, action) => {
      needs({ ...other, proof: { ...other.proof, signature: genuine.proof.signature } }, action);
      expect(needs(genuine, action)).toBe(constrainedArguments(openToken(genuine), action).length > 0);
    }),
    seeded(200),
  );
});

test("a token's signatures are checked for that only once", () => {
  const [token, check] = [tokenOf({}, {}), vi.spyOn(backend(), "verify")];
  for (let call = 0; call < 5; call++) needs(toJson(token), "read");
  expect(check).toHaveBeenCalledTimes(2);
  check.mockRestore();
});
