/** Ed25519 under libsodium's rule: canonical S, R and A, no small-order A or R, and the cofactorless equation. */
export interface Backend {
  readonly name: "sodium" | "noble";
  /** Expands a 32-byte seed. The secret stays inside `sign`. */
  expand(seed: Uint8Array): { publicKey: Uint8Array; sign(message: Uint8Array): Uint8Array };
  verify(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean;
}
