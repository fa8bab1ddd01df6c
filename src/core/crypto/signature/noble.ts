/** The portable back end. Noble's own `verify` is cofactored and takes small-order points, so the rule is applied here. */

import { getPublicKey, hashes, Point, sign } from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha2.js";
import { toHex } from "../../base/platform.js";
import type { Backend } from "./backend.js";

hashes.sha512 = sha512;

const ORDER = Point.CURVE().n;

const littleEndian = (bytes: Uint8Array): bigint => BigInt(`0x${toHex(Uint8Array.from(bytes).reverse())}`);

/** The point, if its encoding is canonical and its order is not small. */
export function strongPoint(bytes: Uint8Array): Point | undefined {
  try {
    const point = Point.fromBytes(bytes, false);
    return point.isSmallOrder() ? undefined : point;
  } catch {
    return undefined;
  }
}

export const noble: Backend = {
  name: "noble",
  expand: (seed) => ({ publicKey: getPublicKey(seed), sign: (message) => sign(message, seed) }),
  verify(signature, message, publicKey) {
    if (signature.length !== 64) return false;
    const encodedR = signature.subarray(0, 32);
    const A = strongPoint(publicKey);
    const R = strongPoint(encodedR);
    const S = littleEndian(signature.subarray(32));
    if (!A || !R || S >= ORDER) return false;
    const k = littleEndian(sha512.create().update(encodedR).update(publicKey).update(message).digest()) % ORDER;
    return Point.BASE.multiplyUnsafe(S).equals(R.add(A.multiplyUnsafe(k)));
  },
};
