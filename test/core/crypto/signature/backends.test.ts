import { createHash } from "node:crypto";
import { Point } from "@noble/ed25519";
import { afterEach, describe, expect, it, vi } from "vitest";
import { noble, strongPoint } from "../../../../src/core/crypto/signature/noble.js";
import { loadSodium } from "../../../../src/core/crypto/signature/sodium.js";
import { seedOf } from "../../../support/core.js";

const sodium = loadSodium();
const { n: ORDER, p: PRIME } = Point.CURVE();

const bytes = (hex: string) => Buffer.from(hex, "hex");
const hex = (data: Uint8Array) => Buffer.from(data).toString("hex");
const toNumber = (data: Uint8Array) => BigInt(`0x${hex(Buffer.from(data).reverse())}`);
const toBytes = (number: bigint) => bytes(number.toString(16).padStart(64, "0")).reverse();
const times = (point: Point, by: bigint) => (by === 0n ? Point.ZERO : point.multiplyUnsafe(by));

/** The eight points of small order: the multiples of one whose order is 8. */
const TORSION = (() => {
  for (let y = 2n; ; y++) {
    try {
      const point = Point.fromBytes(toBytes(y));
      const part = times(point, ORDER - 1n).add(point);
      if (!times(part, 4n).equals(Point.ZERO)) return Array.from({ length: 8 }, (_, by) => times(part, BigInt(by)));
    } catch {}
  }
})();

/** Other spellings of small-order points: y past the prime, or a sign on an x of zero. */
const SIGN = 1n << 255n;
const RESPELLED = [PRIME, PRIME + SIGN, PRIME + 1n, PRIME + 1n + SIGN, 1n + SIGN, PRIME - 1n + SIGN].map(toBytes);
const WEAK = [...TORSION.map((point) => point.toBytes()), ...RESPELLED];

const [secret, nonce] = ["secret", "nonce"].map((name) => toNumber(seedOf(name)) % ORDER);
const [KEY, COMMITMENT] = [times(Point.BASE, secret), times(Point.BASE, nonce)];

/** Signs with any key and commitment. Looks for a message whose challenge is `residue` modulo 8. */
function craft(key: Uint8Array, a: bigint, commitment: Uint8Array, r: bigint, residue = 0n) {
  for (let count = 0; ; count++) {
    const message = Buffer.from(`message ${count}`);
    const k = toNumber(createHash("sha512").update(commitment).update(key).update(message).digest()) % ORDER;
    if (k % 8n === residue) return [Buffer.concat([commitment, toBytes((r + k * a) % ORDER)]), message, key] as const;
  }
}

describe.each([sodium, noble])("$name", (backend) => {
  it("gives the first test vector of RFC 8032", () => {
    const pair = backend.expand(bytes("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"));
    expect(hex(pair.publicKey)).toBe("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
    expect(hex(pair.sign(Buffer.alloc(0)))).toBe(
      "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e065224901555fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
    );
  });

  it("accepts a crafted signature with nothing wrong in it", () => {
    expect(backend.verify(...craft(KEY.toBytes(), secret, COMMITMENT.toBytes(), nonce))).toBe(true);
  });

  it.each(WEAK.map(hex))("refuses %s as a key, though the equation holds", (weak) => {
    expect(backend.verify(...craft(bytes(weak), 0n, COMMITMENT.toBytes(), nonce))).toBe(false);
  });

  it.each(WEAK.map(hex))("refuses %s as R", (weak) => {
    expect(backend.verify(...craft(KEY.toBytes(), secret, bytes(weak), 0n))).toBe(false);
  });

  it("refuses a small-order R that a mixed-order key cancels", () => {
    for (let by = 1; by < 8; by++) {
      const signed = craft(KEY.add(TORSION[1]).toBytes(), secret, TORSION[by].toBytes(), 0n, BigInt(8 - by));
      expect(backend.verify(...signed)).toBe(false);
    }
  });

  it("uses the cofactorless equation: small-order parts of A and R must cancel", () => {
    for (const inKey of [0, 1, 4]) {
      for (let inR = 0; inR < 8; inR++) {
        const [key, commitment] = [KEY.add(TORSION[inKey]), COMMITMENT.add(TORSION[inR])];
        const signed = craft(key.toBytes(), secret, commitment.toBytes(), nonce, 3n);
        expect(backend.verify(...signed), `${inKey}, ${inR}`).toBe((inR + 3 * inKey) % 8 === 0);
      }
    }
  });

  it("refuses S with any multiple of the group order added", () => {
    const [signature, message, key] = craft(KEY.toBytes(), secret, COMMITMENT.toBytes(), nonce);
    for (let s = toNumber(signature.subarray(32)) + ORDER; s < 1n << 256n; s += ORDER) {
      expect(backend.verify(Buffer.concat([signature.subarray(0, 32), toBytes(s)]), message, key)).toBe(false);
    }
    for (const s of [0n, ORDER]) {
      expect(backend.verify(Buffer.concat([signature.subarray(0, 32), toBytes(s)]), message, key)).toBe(false);
    }
  });

  it("refuses a signature or key of the wrong length", () => {
    const [signature, message, key] = craft(KEY.toBytes(), secret, COMMITMENT.toBytes(), nonce);
    for (const length of [0, 32, 63, 65]) {
      expect(backend.verify(Buffer.concat([signature], length), message, key)).toBe(false);
    }
    for (const length of [0, 31, 33]) {
      expect(backend.verify(signature, message, Buffer.concat([key], length))).toBe(false);
    }
  });
});

it("no key is usable in a spelling past the prime", () => {
  const usable = (offset: bigint) =>
    Array.from({ length: 19 }, (_, y) => strongPoint(toBytes(offset + BigInt(y)))).some(Boolean);
  expect([usable(0n), usable(PRIME)]).toEqual([true, false]);
});

describe("TRUSTCHAIN_BACKEND", () => {
  const SODIUM = "../../../../src/core/crypto/signature/sodium.js";
  let copies = 0;

  afterEach(() => {
    vi.unstubAllEnvs();
    vi.doUnmock(SODIUM);
  });

  /** Each choice loads its own copy of the module, which then takes the mock. */
  async function chosen(name: string) {
    vi.stubEnv("TRUSTCHAIN_BACKEND", name);
    const copy = `../../../../src/core/crypto/signature/choose.ts?copy=${copies++}`;
    return (await import(copy)).choose().name;
  }

  it("falls back to noble where sodium does not load, unless sodium was asked for", async () => {
    vi.doMock(SODIUM, () => ({
      loadSodium() {
        throw new Error("no binary");
      },
    }));
    expect(await chosen("")).toBe("noble");
    await expect(chosen("sodium")).rejects.toMatchObject({ code: "usage" });
  });

  it("chooses one, and sodium when it is empty", async () => {
    expect([await chosen("noble"), await chosen("sodium"), await chosen("")]).toEqual(["noble", "sodium", "sodium"]);
  });

  it("refuses any other name", () => expect(chosen("openssl")).rejects.toMatchObject({ code: "usage" }));
});
