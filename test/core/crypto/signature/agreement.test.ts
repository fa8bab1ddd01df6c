import { createPublicKey, verify as opensslVerify } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { noble } from "../../../../src/core/crypto/signature/noble.js";
import { loadSodium } from "../../../../src/core/crypto/signature/sodium.js";
import { seeded } from "../../../support/core.js";

const sodium = loadSodium();
const hex = (data: Uint8Array) => Buffer.from(data).toString("hex");

describe("the two back ends", () => {
  const [seed, message] = [fc.uint8Array({ minLength: 32, maxLength: 32 }), fc.uint8Array({ maxLength: 300 })];

  it("make the same keys and signatures, which OpenSSL accepts", () => {
    const property = fc.property(seed, message, (seed, message) => {
      const [fast, portable] = [sodium.expand(seed), noble.expand(seed)];
      expect(hex(portable.publicKey)).toBe(hex(fast.publicKey));
      expect(hex(portable.sign(message))).toBe(hex(fast.sign(message)));
      const x = Buffer.from(fast.publicKey).toString("base64url");
      const key = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
      expect(opensslVerify(null, message, key, fast.sign(message))).toBe(true);
    });
    fc.assert(property, seeded(30));
  });

  it("accept a signature, and refuse it once any bit is flipped", () => {
    const property = fc.property(seed, message, fc.nat(), (seed, message, bit) => {
      const pair = sodium.expand(seed);
      const all = Buffer.concat([pair.sign(message), pair.publicKey, message]);
      const verdicts = () =>
        [sodium, noble].map((backend) => backend.verify(all.subarray(0, 64), all.subarray(96), all.subarray(64, 96)));
      expect(verdicts()).toEqual([true, true]);
      all[(bit >> 3) % all.length] ^= 1 << (bit & 7);
      expect(verdicts()).toEqual([false, false]);
    });
    fc.assert(property, seeded(80));
  });
});
