import { describe, expect, it } from "vitest";
import { signEnvelope } from "../../../src/core/crypto/envelope.js";
import { didOf } from "../../../src/core/crypto/identity.js";
import { openToken } from "../../../src/core/verify/authenticate.js";
import { verifyToken } from "../../../src/core/verify/verify.js";
import {
  codeFrom,
  codeOf,
  coder,
  edited,
  idOf,
  link,
  NOW,
  outcome,
  pathsIn,
  proofOf,
  root,
  signedAsWritten,
  stranger,
  sub,
  tokenOf,
  valueAt,
  verify,
} from "../../support/core.js";

const token = tokenOf({ action_scope: ["deploy"] }, { max_depth: 0 });
const proof = proofOf(token, { args: { n: 1 } });

const [LEAF, TOP] = ["invocation.delegation", "invocation.delegation.parent_proof"];
const withEdit = (path: string, value: unknown) => outcome(edited(proof, path, value));

/** The proof with its invocation signed afresh, so that only the step under test can object. */
const resigned = (by, payload: object, header?: object) =>
  edited(
    proof,
    "invocation.proof",
    signedAsWritten(by, JSON.stringify({ ...proof.invocation.proof.payload, ...payload }), header),
  );

it("reports who called, from the invoker to the root", () => {
  expect(verify(proof)).toMatchObject({
    ...{ ok: true, invoker_did: sub.did, root_did: root.did, chain: [sub.did, coder.did, root.did] },
    ...{ depth: 2, hops: 2, token_id: idOf(token), action: "deploy", args: { n: 1 } },
  });
  expect(verify(proofOf(link(sub, sub, {}, token)))).toMatchObject({ depth: 3, hops: 2 });
  expect(outcome(resigned(sub, {}))).toBe("ok");
});

describe("step 1, shape", () => {
  const shaped = pathsIn(proof).filter((path) => !/args\.|caveats\.|_key\./.test(path.join(".")));

  it("is closed: no object takes another field", () => {
    for (const path of shaped.filter(
      (path) => valueAt(proof, path)?.constructor === Object && path.at(-1) !== "args",
    )) {
      for (const key of ["extra", "constructor", "__proto__"]) {
        expect(outcome(edited(proof, [...path, key], 1)), `${path} ${key}`).toBe("malformed");
      }
    }
    expect(withEdit("invocation.audience", "ci")).toBe("malformed");
  });

  it("needs every field, and of its own type", () => {
    for (const path of shaped.slice(1)) {
      expect(outcome(edited(proof, path, undefined)), `${path}`).toBe("malformed");
      if (path.at(-1) !== "args") expect(outcome(edited(proof, path, 7)), `${path}`).toBe("malformed");
    }
  });

  it("takes each identifier, hash, nonce, time and signature in one spelling only", () => {
    for (const path of shaped.filter((path) => /_did$|_hash$|^nonce|^timestamp|^signature/.test(String(path.at(-1))))) {
      const text = valueAt(proof, path) ?? "a";
      const otherCase = path.at(-1) === "timestamp" ? text.toLowerCase() : text.toUpperCase();
      for (const other of [`${text}0`, `0${text}`, `${text}\n`, text.slice(0, -1), otherCase, [text]]) {
        expect(outcome(edited(proof, path, other)), `${path} ${other}`).toBe("malformed");
      }
    }
  });

  it.each([
    ...["2030-01-01T12:00:00Z", "2030-01-01T12:00:00.000+00:00", "2030-02-30T12:00:00.000Z"].map((timestamp) => ({
      timestamp,
    })),
    ...["00000000-0000-1000-8000-000000000000", "00000000-0000-4000-c000-000000000000"].map((nonce) => ({ nonce })),
  ])("refuses %j though it is signed", (header) => expect(outcome(resigned(sub, {}, header))).toBe("malformed"));

  it("refuses a link whose signed time follows another date", () => {
    const top = tokenOf();
    const timestamp = `2030-01-01${top.proof.timestamp}`;
    const proof = signedAsWritten(root, JSON.stringify(top.proof.payload), { timestamp });
    expect(codeFrom(() => openToken({ ...top, proof }))).toBe("malformed");
  });

  it("reads an issuer's key as 32 bytes or as hex, and no other way", () => {
    const bytes = token.issuer_public_key;
    expect(withEdit(`${LEAF}.issuer_public_key`, coder.publicKey)).toBe("ok");
    const aliases = [256, -256, 0.5].map((by) => bytes.with(0, bytes[0] + by));
    for (const key of [...aliases, bytes.map(String), bytes.slice(1), [...bytes, 0], `${coder.publicKey}z`]) {
      expect(withEdit(`${LEAF}.issuer_public_key`, key)).toBe("malformed");
    }
  });

  it.each([
    [`${sub.publicKey}0`, "invalid hex in invoker_public_key"],
    [`${sub.publicKey}zz`, "invalid hex in invoker_public_key"],
    [sub.publicKey.toUpperCase(), "invalid hex in invoker_public_key"],
    [`${sub.publicKey}00`, "invalid Ed25519 public key in proof"],
    ["02".padEnd(64, "0"), "invalid Ed25519 public key in proof"],
  ])("gives the specification's message for the invoker key %s", (key, message) => {
    expect(verify(edited(proof, "invoker_public_key", key)).error).toMatchObject({ code: "invalid_key", message });
  });

  it("never takes a token for a proof, or a proof for a token", () => {
    expect(verify(token).error).toMatchObject({ code: "malformed", message: "this is a token, not a proof" });
    expect(codeFrom(() => openToken(proof))).toBe("malformed");
    for (const text of ["null", "[]", "{}", '"proof"', "1.0"]) expect(outcome(text)).toBe("malformed");
  });
});

describe("step 2, keys", () => {
  it("refuses a key that is not the named one's, though it made the signature", () => {
    const forged = edited(resigned(stranger, {}, { signer_did: sub.did }), "invoker_public_key", stranger.publicKey);
    expect(verify(forged).error).toMatchObject({ code: "key_mismatch", message: "embedded public key DID mismatch" });
    expect(outcome(proofOf(link({ ...stranger, did: root.did }, coder)))).toBe("key_mismatch");
    const below = link({ ...stranger, did: coder.did }, sub, {}, tokenOf());
    expect(outcome(proofOf(below))).toBe("key_mismatch");
    expect(codeFrom(() => openToken(below))).toBe("key_mismatch");
  });

  it("refuses an envelope that names another signer", () => {
    expect(outcome(resigned(sub, {}, { signer_did: stranger.did }))).toBe("key_mismatch");
    expect(withEdit(`${TOP}.proof.signer_did`, stranger.did)).toBe("key_mismatch");
  });
});

describe("step 3, signatures", () => {
  it.each(["invocation", LEAF, TOP])("covers the nonce, time and payload of %s", (part) => {
    const field = part === "invocation" ? "invoker_did" : "delegate_did";
    expect(withEdit(`${part}.proof.payload.${field}`, stranger.did)).toBe("bad_signature");
    expect(withEdit(`${part}.proof.nonce`, crypto.randomUUID())).toBe("bad_signature");
    expect(withEdit(`${part}.proof.timestamp`, "2030-01-01T12:00:00.001Z")).toBe("bad_signature");
    expect(withEdit(`${part}.proof.signature`, root.sign("other"))).toBe("bad_signature");
  });

  it("refuses the key under which every signature would hold", () => {
    const publicKey = "01".padEnd(64, "0");
    const anyone = { did: didOf(publicKey), publicKey, sign: () => publicKey.padEnd(128, "0") };
    expect(outcome(proofOf(link(root, anyone), { by: anyone }))).toBe("invalid_key");
    expect(outcome(proofOf(link(anyone, sub, {}, link(root, anyone))))).toBe("bad_signature");
  });
});

describe("step 4, outer fields", () => {
  it.each([
    ["invocation.action", "status"],
    ["invocation.args", { n: 2 }],
    [`${LEAF}.delegate_did`, stranger.did],
    [`${LEAF}.caveats`, []],
    [`${TOP}.delegate_did`, stranger.did],
    [`${TOP}.caveats.0.value`, ["deploy", "drop"]],
  ])("refuses an edited %s", (path, value) => expect(withEdit(path, value)).toBe("field_mismatch"));

  it("refuses a stranger who signs in the holder's name, or the root's", () => {
    const own = proofOf(token, { by: stranger, args: { n: 1 } });
    const { envelope } = signEnvelope(stranger, proof.invocation.proof.payload, NOW);
    expect(outcome(edited(own, "invocation.proof", envelope))).toBe("field_mismatch");
    const claimed = signEnvelope(stranger, tokenOf().proof.payload, NOW).envelope;
    expect(codeFrom(() => openToken({ ...link(stranger, coder), proof: claimed }))).toBe("field_mismatch");
  });
});

describe("step 5, binding", () => {
  it("refuses another token, or another parent, between the same keys", () => {
    expect(withEdit(LEAF, tokenOf({}, {}))).toBe("link_mismatch");
    expect(withEdit(TOP, tokenOf({}))).toBe("link_mismatch");
  });

  it("refuses a chain with a link cut out", () => {
    const narrowed = link(coder, coder, { action_scope: [] }, tokenOf());
    expect(outcome(edited(proofOf(narrowed), LEAF, narrowed.parent_proof))).toBe("link_mismatch");
    expect(outcome(edited(proofOf(link(coder, sub, {}, narrowed)), TOP, narrowed.parent_proof))).toBe("link_mismatch");
  });

  it("refuses a root link hung under a parent", () => {
    expect(outcome(edited(proofOf(link(coder, sub)), TOP, tokenOf()))).toBe("link_mismatch");
  });

  it("refuses an issuer or invoker who does not hold the token", () => {
    expect(outcome(proofOf(link(stranger, sub, {}, tokenOf())))).toBe("link_mismatch");
    for (const by of [stranger, coder, root]) expect(outcome(proofOf(token, { by }))).toBe("not_holder");
  });
});

describe("step 6, the root", () => {
  it("is any of the verifier's, by key or DID, and no key further down", () => {
    expect(outcome(proof, { roots: [stranger.publicKey, root.did] })).toBe("ok");
    for (const roots of [[], [stranger.did], [coder.publicKey, sub.publicKey]]) {
      expect(outcome(proof, { roots })).toBe("untrusted_root");
      expect(codeOf(verifyToken(token, { roots, now: NOW }))).toBe("untrusted_root");
    }
    expect(outcome(proof, { roots: ["root"] })).toBe("usage");
  });

  it("must have signed a link with no parent", () => {
    expect(outcome(edited(proof, TOP, null), { roots: [coder.did] })).toBe("link_mismatch");
  });
});

it("finishes each step over the whole chain before the next", () => {
  const faults = [
    ["link_mismatch", TOP, tokenOf()],
    ["field_mismatch", `${TOP}.delegate_did`, stranger.did],
    ["bad_signature", `${LEAF}.proof.signature`, root.sign("other")],
    ["key_mismatch", `${LEAF}.issuer_public_key`, stranger.publicKey],
    ["malformed", `${LEAF}.extra`, 1],
  ];
  let broken = proof;
  for (const [code, path, value] of faults) {
    broken = edited(broken, path, value);
    expect(outcome(broken, { roots: [] })).toBe(code);
  }
});
