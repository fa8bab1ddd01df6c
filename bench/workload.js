// The calls that are measured: three links as the commands mint them, and an invocation.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { invokeUnder } from "../dist/lib/core/mint/mint.js";
import { attenuate, delegate, grantCaveats, openToken, signerFromSeed, writeJson } from "../dist/lib/index.js";
import { secretPem } from "../dist/lib/keys/export.js";

export const BIN = fileURLToPath(new URL("../bin/trustchain.js", import.meta.url));
export const ENV = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
export const CALL = { action: "status", args: { resource: "staging/web" } };

const seed = (number) => Buffer.alloc(32, number);
export const key = (number) => signerFromSeed(seed(number));
export const pemOf = (number) => secretPem(seed(number));
export const [root, first, second, third, recorder] = [1, 2, 3, 4, 5].map(key);

export function newChain(holder = third, now = Date.now()) {
  const below = (issuer, token, to, grant) => {
    const caveats = grantCaveats(grant, { now, under: { parent: openToken(token), to: to.did } });
    return attenuate(issuer, token, { to: to.did, caveats, now });
  };
  const grant = { actions: ["deploy"], read: ["status", "logs"], resources: ["staging/*"], depth: 2 };
  const top = delegate(root, { to: first.did, caveats: grantCaveats(grant, { now }), now });
  const middle = below(first, top, second, { actions: ["status", "logs"], depth: 1 });
  return openToken(below(second, middle, holder, { actions: ["status"], resources: ["staging/web"] }));
}

/** The text of a fresh proof, flat in memory as it would be off a socket. */
export function proofUnder(chain, holder = third) {
  return Buffer.from(writeJson(invokeUnder(holder, chain, { ...CALL, now: Date.now() }))).toString();
}

const sodium = createRequire(BIN)("sodium-native");

/** libsodium alone, over a message as long as a signed one. */
export function bareSignature(length = 450) {
  const [publicKey, secretKey, signature, message] = [32, 64, 64, length].map((size) => Buffer.alloc(size));
  sodium.crypto_sign_keypair(publicKey, secretKey);
  const sign = () => sodium.crypto_sign_detached(signature, message, secretKey);
  sign();
  return { sign, check: () => sodium.crypto_sign_verify_detached(signature, message, publicKey) };
}
