import { createRequire } from "node:module";
import type { Backend } from "./backend.js";

interface Sodium {
  crypto_sign_seed_keypair(publicKey: Uint8Array, secretKey: Uint8Array, seed: Uint8Array): void;
  crypto_sign_detached(signature: Uint8Array, message: Uint8Array, secretKey: Uint8Array): void;
  crypto_sign_verify_detached(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean;
}

/** The binary under sodium-native. It returns a status where that throws, and takes views apart for a check. */
interface Binary {
  crypto_sign_seed_keypair(publicKey: Uint8Array, secretKey: Uint8Array, seed: Uint8Array): number;
  crypto_sign_detached(signature: Uint8Array, message: Uint8Array, secretKey: Uint8Array): number;
  crypto_sign_verify_detached(...views: [...View, ...View, ...View]): boolean;
}

type View = [buffer: ArrayBufferLike, offset: number, length: number];

/** The release that `Binary` describes. It is no public interface, so any other release is used through its own. */
const KNOWN_RELEASE = "5.2.0";

const viewOf = (bytes: Uint8Array): View => [bytes.buffer, bytes.byteOffset, bytes.byteLength];

function succeeded(status: number): void {
  if (status !== 0) throw new Error(`libsodium failed with status ${status}`);
}

/** sodium-native takes many times longer to find its binary than to load it, so the usual place is tried first. */
function prebuilt(load: NodeJS.Require): Sodium | undefined {
  let binary: Binary;
  try {
    if (load("sodium-native/package.json").version !== KNOWN_RELEASE) return undefined;
    binary = load(`sodium-native/prebuilds/${process.platform}-${process.arch}/sodium-native.node`);
  } catch {
    return undefined;
  }
  return {
    crypto_sign_seed_keypair(publicKey, secretKey, seed) {
      if (seed.byteLength !== 32) throw new RangeError("a seed has 32 bytes");
      succeeded(binary.crypto_sign_seed_keypair(publicKey, secretKey, seed));
    },
    crypto_sign_detached: (signature, message, secretKey) =>
      succeeded(binary.crypto_sign_detached(signature, message, secretKey)),
    crypto_sign_verify_detached: (signature, message, publicKey) =>
      binary.crypto_sign_verify_detached(...viewOf(signature), ...viewOf(message), ...viewOf(publicKey)),
  };
}

/** The fast back end. Throws where the optional sodium-native is absent or has no binary. */
export function loadSodium(): Backend {
  const load = createRequire(import.meta.url);
  const sodium: Sodium = prebuilt(load) ?? load("sodium-native");
  return {
    name: "sodium",
    expand(seed) {
      const publicKey = Buffer.alloc(32);
      const secretKey = Buffer.alloc(64);
      sodium.crypto_sign_seed_keypair(publicKey, secretKey, seed);
      return {
        publicKey,
        sign(message) {
          const signature = Buffer.allocUnsafe(64);
          sodium.crypto_sign_detached(signature, message, secretKey);
          return signature;
        },
      };
    },
    verify: (signature, message, publicKey) =>
      signature.length === 64 &&
      publicKey.length === 32 &&
      sodium.crypto_sign_verify_detached(signature, message, publicKey),
  };
}
