import { createPrivateKey } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { secretPem } from "../../src/keys/export.js";
import { plainSeedOf } from "../../src/keys/pkcs8.js";
import { isKeyName } from "../../src/keys/store.js";
import { seeded } from "../support/core.js";

test("a seed that is read without OpenSSL is the one that OpenSSL reads, and no other form is taken", () => {
  const property = fc.property(fc.uint8Array({ minLength: 32, maxLength: 32 }), fc.nat(16 * 8 - 1), (seed, bit) => {
    const key = createPrivateKey(secretPem(seed));
    const der = key.export({ format: "der", type: "pkcs8" });
    expect(plainSeedOf(der)?.toString("base64url")).toBe(key.export({ format: "jwk" }).d);
    const flipped = Buffer.from(der);
    flipped[bit >> 3] ^= 1 << (bit & 7);
    for (const other of [flipped, der.subarray(0, -1), Buffer.concat([der, Buffer.alloc(1)])])
      expect(plainSeedOf(other)).toBeUndefined();
  });
  fc.assert(property, seeded(100));
});

test("a name in ASCII is held to the same rule as any other", () => {
  const name = fc.string({ unit: fc.constantFrom(..."aZ09_.@-é/ \n"), maxLength: 4 });
  const property = fc.property(name, fc.constantFrom(0, 45), (start, more) => {
    const whole = start + "a".repeat(more);
    expect(isKeyName(whole)).toBe(/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,47}$/u.test(whole));
  });
  fc.assert(property, seeded(500));
});
