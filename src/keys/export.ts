/** Writing keys in the forms that other tools read. */
import { createPrivateKey, createPublicKey } from "node:crypto";
import { toBase58 } from "@exodus/bytes/base58.js";
import { didOf } from "../core/crypto/identity.js";

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export function secretPem(seed: Uint8Array): string {
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  return key.export({ format: "pem", type: "pkcs8" }) as string;
}

/** ASCII-armoured, so that `age -d` opens it and a secret store can hold it. */
export async function encrypted(pem: string, passphrase: string): Promise<string> {
  const { Encrypter, armor } = await import("age-encryption");
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  return armor.encode(await encrypter.encrypt(pem));
}

export const PUBLIC_FORMS = ["did", "hex", "did-key", "pem", "jwk", "did-document"] as const;

export function publicForms(hex: string): Record<(typeof PUBLIC_FORMS)[number], string | object> {
  const did = didOf(hex);
  const jwk = { kty: "OKP", crv: "Ed25519", x: Buffer.from(hex, "hex").toString("base64url") };
  const multikey = `z${toBase58(Buffer.from(`ed01${hex}`, "hex"))}`;
  const method = `${did}#key-1`;
  return {
    did,
    hex,
    "did-key": `did:key:${multikey}`,
    pem: createPublicKey({ key: jwk, format: "jwk" }).export({ format: "pem", type: "spki" }) as string,
    jwk,
    "did-document": {
      "@context": ["https://www.w3.org/ns/did/v1", "https://w3id.org/security/suites/ed25519-2020/v1"],
      id: did,
      verificationMethod: [
        { id: method, type: "Ed25519VerificationKey2020", controller: did, publicKeyMultibase: multikey },
      ],
      authentication: [method],
      assertionMethod: [method],
      capabilityDelegation: [method],
      capabilityInvocation: [method],
    },
  };
}
