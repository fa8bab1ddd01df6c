import { inspect } from "node:util";
import { expect, it } from "vitest";
import { didOf, generateSeed, isUsableKey, signerFromSeed, toDid } from "../../../src/core/crypto/identity.js";
import { codeFrom, root, seedOf } from "../../support/core.js";

const KEY = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
const DID = "did:agent:21fe31dfa154a261626bf854046fd227";

it("names a key by the first 16 bytes of its hash", () => {
  expect([didOf(KEY), toDid(KEY), toDid(KEY.toUpperCase()), toDid(DID)]).toEqual([DID, DID, DID, DID]);
});

it.each(["", "root", KEY.slice(1), `${KEY}0`, ` ${KEY}`, `${DID}0`, `x${DID}`, DID.slice(0, -1), DID.toUpperCase()])(
  "does not take %j for an identity",
  (text) => expect(codeFrom(() => toDid(text))).toBe("usage"),
);

it("knows a key that nothing could verify under", () => {
  const [identity, offCurve] = ["01", "02"].map((first) => first.padEnd(64, "0"));
  expect([KEY, identity, offCurve].map(isUsableKey)).toEqual([true, false, false]);
});

it("takes a seed of 32 bytes only", () => {
  const codes = [31, 32, 33].map((length) => codeFrom(() => signerFromSeed(Buffer.alloc(length, 1))));
  expect(codes).toEqual(["usage", "ok", "usage"]);
  expect(signerFromSeed(generateSeed()).did).not.toBe(signerFromSeed(generateSeed()).did);
});

it("keeps its own copy of the seed, and never shows it", () => {
  const seed = seedOf("root");
  const signer = signerFromSeed(seed);
  seed.fill(0);
  expect(signer.sign("text")).toBe(root.sign("text"));
  expect(Object.keys(signer)).toEqual(["did", "publicKey", "sign"]);
  expect(inspect(signer, { showHidden: true })).not.toContain(seedOf("root").toString("hex"));
});
