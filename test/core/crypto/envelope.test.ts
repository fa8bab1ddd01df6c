import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { describe, expect, it, vi } from "vitest";
import { openEnvelope, signEnvelope } from "../../../src/core/crypto/envelope.js";
import { backend } from "../../../src/core/crypto/signature/index.js";
import { parseJson } from "../../../src/core/json/parse.js";
import { writeJson } from "../../../src/core/json/write.js";
import { REVOCATION } from "../../../src/core/statements/revocation.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import {
  codeFrom,
  coder,
  edited,
  idOf,
  link,
  NOW,
  outcome,
  proofOf,
  root,
  signedAsWritten,
  sub,
  tokenOf,
  verify,
} from "../../support/core.js";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const respelled = (envelope, text: string) => openEnvelope({ ...envelope, payload: parseJson(text) }, root.publicKey);

describe("our own spelling", () => {
  const { id, envelope } = signEnvelope(root, { b: [1.5, "é"], a: 500 }, NOW);

  it("is RFC 8785, for the signed bytes and for the id", () => {
    const { signature, ...signed } = envelope;
    expect(signature).toBe(root.sign(canonicalize(signed)));
    expect(id).toBe(sha256(canonicalize(envelope)));
    expect(Object.keys(envelope.payload)).toEqual(["a", "b"]);
  });

  it("survives respelling, which changes neither the id nor the values read", () => {
    const opened = respelled(envelope, '{ "b": [15e-1, "\\u00e9"], "a": 500.0 }');
    expect(opened).toEqual({ id, envelope });
  });

  it("is not matched by a number that only rounds to the signed one", () => {
    expect(respelled(envelope, '{"a":500.00000000000000001,"b":[1.5,"é"]}')).toBeUndefined();
  });

  it("refuses to sign what it would round, or a lone surrogate", () => {
    for (const a of [parseJson("9007199254740993"), "\ud800"]) {
      expect(codeFrom(() => signEnvelope(root, { a }, NOW))).toBe("malformed");
    }
  });
});

describe("the spelling as written", () => {
  const text = '{"z":500.0,"10":1,"9":9007199254740993}';
  const envelope = signedAsWritten(root, text);

  it("keeps key order and digits, and is hashed with sorted keys", () => {
    const opened = respelled(envelope, text.replaceAll(",", " ,\n"));
    expect(writeJson(opened.envelope.payload)).toBe(text);
    const sorted = '{"10":1,"9":9007199254740993,"z":500.0}';
    expect(opened.id).toBe(sha256(canonicalize({ ...envelope, payload: "?" }).replace('"?"', sorted)));
  });

  it("is hashed with sorted keys though only their order is unusual", () => {
    const unsorted = signedAsWritten(root, '{"b":1,"a":2}');
    expect(openEnvelope(unsorted, root.publicKey).id).toBe(sha256(canonicalize(unsorted)));
  });

  it("does not survive a change to either", () => {
    expect(respelled(envelope, text.replace("993", "992"))).toBeUndefined();
    expect(respelled(envelope, '{"10":1,"9":9007199254740993,"z":500.0}')).toBeUndefined();
  });

  it.each([
    ["5.0", "ok"],
    ["5.00000000000000000001", "cost_not_allowed"],
    ["-1e-350", "cost_not_allowed"],
    ["1e-999999999", "cost_not_allowed"],
  ])("holds a peer's cost of %s to its exact value", (cost, code) => {
    const proof = edited(proofOf(tokenOf({ max_cost: 5 })), "invocation.args", parseJson(`{"cost":${cost}}`));
    const payload = writeJson({ ...proof.invocation.proof.payload, args: proof.invocation.args });
    expect(outcome(edited(proof, "invocation.proof", signedAsWritten(coder, payload)))).toBe(code);
  });
});

describe("a Rust token that has passed through JavaScript", () => {
  const ours = tokenOf({ max_cost: 500, max_depth: 1 });
  const text = writeJson(ours.proof.payload).replace('"value":500', '"value":500.0');
  const rust = { ...ours, proof: signedAsWritten(root, text) };
  const passed = JSON.parse(JSON.stringify(rust));

  it("keeps its id, and still delegates", () => {
    expect(JSON.stringify(passed)).not.toContain("500.0");
    expect(idOf(passed)).toBe(idOf(rust));
    expect(outcome(proofOf(link(coder, sub, {}, passed), { args: { cost: 500 } }))).toBe("ok");
  });

  it("cannot have its cost raised by less than a double can show", () => {
    const raised = writeJson(passed).replaceAll('"value":500', '"value":500.00000000000000001');
    expect(codeFrom(() => openToken(raised))).toBe("bad_signature");
  });

  it("costs one check for each distinct spelling", () => {
    const checks = (envelope) => {
      const check = vi.spyOn(backend(), "verify");
      expect(openEnvelope(envelope, sub.publicKey)).toBeUndefined();
      const { length } = check.mock.calls;
      check.mockRestore();
      return length;
    };
    const reordered = { ...passed.proof, payload: { parent_hash: null, ...passed.proof.payload } };
    expect([tokenOf().proof, passed.proof, reordered].map(checks)).toEqual([1, 2, 3]);
  });
});

describe("the peer hash", () => {
  const token = tokenOf({ max_depth: 2, max_cost: 0.5 });
  const peerHash = sha256(canonicalize(token.proof).replace('"value":2', '"value":2.0'));
  const signedOver = (by, envelope, fields: object) =>
    signEnvelope(by, { ...envelope.payload, ...fields }, NOW).envelope;
  const proof = proofOf(token, { args: { cost: 0 } });

  it("has .0 after each whole number", () => {
    expect(openToken(token).leaf.peerHash).toBe(peerHash);
    expect(peerHash).not.toBe(idOf(token));
  });

  it("binds an invocation or a child, while the result gives the id", () => {
    const invocation = signedOver(coder, proof.invocation.proof, { delegation_hash: peerHash });
    expect(verify(edited(proof, "invocation.proof", invocation))).toMatchObject({ ok: true, token_id: idOf(token) });
    const child = link(coder, sub, {}, token);
    const { links } = openToken({ ...child, proof: signedOver(coder, child.proof, { parent_hash: peerHash }) });
    expect(links[0].id).toBe(idOf(token));
  });

  it("revokes the link", () => {
    expect(outcome(proof, { isRevoked: (id) => id === peerHash })).toBe("link_revoked");
    expect(outcome(proof, { revocations: [REVOCATION.sign(root, { subject: peerHash }, NOW)] })).toBe("link_revoked");
  });
});
