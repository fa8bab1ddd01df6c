import { describe, expect, test } from "vitest";
import {
  createMcpProof,
  extractProof,
  injectProof,
  parseAuthMode,
  verifyMcpCall,
  verifyMcpToolCall,
} from "../../../src/index.js";
import { codeOf, coder, edited, idOf, NOW, refusalOf, root, stranger, sub, tokenOf } from "../../support/core.js";

const token = tokenOf({ action_scope: ["resolve"] }, { context: { key: "source", value: "crm" } });
const args = { source: "crm", external_id: null };
const proof = createMcpProof(sub, token, { action: "resolve", args, now: NOW });
const options = { roots: [root.publicKey], now: NOW };

describe("placement", () => {
  test("a proof goes in and comes out, and the caller's arguments are not touched", () => {
    expect(extractProof(injectProof(Object.freeze(args), proof))).toEqual({ proof, args });
    expect(extractProof(args, { "trustchain/proof": proof })).toEqual({ proof, args });
    expect(extractProof(args)).toEqual({ proof: null, args });
  });

  test.each([null, "text", 7, {}, { invocation: {} }])("a _proof of %j is no proof, and is stripped", (_proof) => {
    expect(extractProof({ ...args, _proof })).toMatchObject({ proof: null, error: { code: "malformed" } });
    expect(extractProof({ ...args, _proof }).args).toEqual(args);
  });

  test.each([[[1]], ["text"], [null]])("arguments of %j are left as they are", (given) => {
    expect(injectProof(given, proof)).toBe(given);
    expect(extractProof(given)).toEqual({ proof: null, args: given });
  });

  test("only the holder can make one, and an old _proof is not signed into it", () => {
    expect(refusalOf(() => createMcpProof(coder, token, { action: "resolve" })).kind).toBe("DelegationChainBroken");
    expect(createMcpProof(sub, token, { action: "resolve", args: injectProof(args, proof) }).invocation.args).toEqual(
      args,
    );
  });
});

describe("verifyMcpCall", () => {
  test("gives the invoker, the root, the chain and its depth", () => {
    expect(verifyMcpCall(proof, options)).toMatchObject({
      ok: true,
      invoker_did: sub.did,
      root_did: root.did,
      chain: [sub.did, coder.did, root.did],
      depth: 2,
    });
  });

  test.each([
    ["zz".repeat(32), "invalid hex in invoker_public_key"],
    ["ab".repeat(31), "invalid Ed25519 public key in proof"],
    [`01${"00".repeat(31)}`, "invalid Ed25519 public key in proof"],
    [stranger.publicKey, "embedded public key DID mismatch"],
  ])("says what the specification says of the key %s", (key, message) => {
    const _proof = { ...proof, invoker_public_key: key };
    const error = { kind: "DelegationChainBroken", message };
    expect(verifyMcpCall(_proof, options)).toMatchObject({ error });
    expect(verifyMcpToolCall("resolve", { ...args, _proof }, options)).toMatchObject({ error });
  });

  test("names the other kinds of failure", () => {
    const outside = createMcpProof(sub, token, { action: "merge", args, now: NOW });
    expect(verifyMcpCall(outside, options).error.kind).toBe("CaveatViolation");
    expect(verifyMcpCall(edited(proof, "invocation.proof.payload.action", "merge"), options).error.kind).toBe(
      "SignatureInvalid",
    );
  });
});

describe("verifyMcpToolCall", () => {
  const calls = [
    args,
    injectProof(args, proof),
    { ...args, _proof: "nonsense" },
    injectProof({ source: "erp" }, proof),
  ];

  test.each([
    [undefined, ["no_proof", "verified", "malformed", "args_mismatch"]],
    ["required", ["no_proof", "verified", "malformed", "args_mismatch"]],
    ["misspelt", ["no_proof", "verified", "malformed", "args_mismatch"]],
    ["optional", ["unverified", "verified", "malformed", "args_mismatch"]],
    ["disabled", ["unverified", "unverified", "unverified", "unverified"]],
  ])("in mode %s: no proof, a good one, a malformed one, and one for other arguments", (mode, expected) => {
    const verdicts = calls.map((given) => verifyMcpToolCall("resolve", given, { ...options, mode }));
    expect(verdicts.map((one) => (one.ok ? (one.verified ? "verified" : "unverified") : one.error.code))).toEqual(
      expected,
    );
    expect(verdicts.filter((one) => one.ok && "_proof" in one.args)).toEqual([]);
  });

  test("holds the proof to the tool's name, and takes omitted arguments as {}", () => {
    expect(codeOf(verifyMcpToolCall("merge", calls[1], options))).toBe("action_mismatch");
    expect(codeOf(verifyMcpToolCall(undefined, calls[1], options))).toBe("malformed");
    const meta = (signed: object) => ({
      "trustchain/proof": createMcpProof(coder, tokenOf(), { action: "list", args: signed, now: NOW }),
    });
    expect(verifyMcpToolCall("list", undefined, { ...options, meta: meta({}) })).toMatchObject({ ok: true, args: {} });
    expect(codeOf(verifyMcpToolCall("list", undefined, { ...options, meta: meta({ a: 1 }) }))).toBe("args_mismatch");
  });

  test("refuses arguments that are nested too deep to read", () => {
    const deep = JSON.parse("[".repeat(50_000) + "]".repeat(50_000));
    expect(codeOf(verifyMcpToolCall("resolve", { ...calls[1], deep }, options))).toBe("too_large");
  });

  test("refuses two proofs that disagree, and a revoked link", () => {
    const other = createMcpProof(sub, token, { action: "resolve", args, now: NOW });
    const withMeta = (second: object) =>
      codeOf(verifyMcpToolCall("resolve", calls[1], { ...options, meta: { "trustchain/proof": second } }));
    expect([withMeta(proof), withMeta(other)]).toEqual(["ok", "malformed"]);
    const isRevoked = (id: string) => id === idOf(token.parent_proof);
    expect(verifyMcpToolCall("resolve", calls[1], { ...options, isRevoked }).error.kind).toBe("DelegationRevoked");
  });
});

test("the specification's mode words", () => {
  const words = ["required", "enforce", " Strict", "disabled", "off", "none", "optional", "constructor", ""];
  expect(words.map(parseAuthMode)).toEqual(["required", "disabled", "optional"].flatMap((mode) => Array(3).fill(mode)));
});
