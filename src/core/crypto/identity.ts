/** This folder has keys, hashes and signatures, and the envelope that they sign. */

import { memoize } from "../base/memoize.js";
import { fromHex, random, toHex, utf8 } from "../base/platform.js";
import { Refusal } from "../base/refusal.js";
import { DID_PATTERN, HEX_32_PATTERN } from "../json/shape.js";
import { sha256 } from "./hash.js";
import { backend } from "./signature/index.js";
import { strongPoint } from "./signature/noble.js";

/** `did:agent:` and 32 hex digits. */
export type Did = string;

/** A key that can sign. The secret is not a field, so printing or serialising one cannot reveal it. */
export interface Signer {
  readonly did: Did;
  /** 64 lowercase hex digits. */
  readonly publicKey: string;
  /** The signature of the text's UTF-8, as 128 lowercase hex digits. */
  sign(message: string): string;
}

/** A key that is held elsewhere, such as in an agent or a device, and so answers later. */
export interface AsyncSigner {
  readonly did: Did;
  /** 64 lowercase hex digits. */
  readonly publicKey: string;
  /** The signature of the text's UTF-8, as 128 lowercase hex digits. */
  sign(message: string): Promise<string>;
}

export type AnySigner = Signer | AsyncSigner;

export const didOf: (publicKey: string) => Did = memoize(
  (publicKey) => `did:agent:${sha256(fromHex(publicKey)).slice(0, 32)}`,
);

/** The DID of someone named by DID or by hex public key. */
export function toDid(identity: string): Did {
  if (DID_PATTERN.test(identity)) return identity;
  if (HEX_32_PATTERN.test(identity.toLowerCase())) return didOf(identity);
  throw new Refusal("usage", "expected a did:agent: identifier or a public key of 64 hex digits");
}

/** Whether any signature could verify under these bytes. It is slow, so use it only on input or after a failure. */
export function isUsableKey(publicKey: string): boolean {
  return strongPoint(fromHex(publicKey)) !== undefined;
}

export function generateSeed(): Uint8Array {
  return random(32);
}

export function signerFromSeed(seed: Uint8Array): Signer {
  if (seed.length !== 32) throw new Refusal("usage", "an Ed25519 seed is 32 bytes");
  const pair = backend().expand(Uint8Array.from(seed));
  const publicKey = toHex(pair.publicKey);
  return {
    did: didOf(publicKey),
    publicKey,
    sign: (message) => toHex(pair.sign(utf8(message))),
  };
}
