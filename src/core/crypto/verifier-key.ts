/** Public keys in the form that C2SP signed-note tools take. */
import { sha256 } from "./hash.js";

const ED25519 = "01";

export const base64 = (hex: string): string => Buffer.from(hex, "hex").toString("base64");

export const unbase64 = (text: string): string => Buffer.from(text, "base64").toString("hex");

export function keyId(name: string, publicKey: string): string {
  return sha256(Buffer.concat([Buffer.from(`${name}\n`), Buffer.from(ED25519 + publicKey, "hex")])).slice(0, 8);
}

/** The key in the form that signed-note tools take: `name+id+key`. */
export function verifierKey(origin: string, publicKey: string): string {
  return `${origin}+${keyId(origin, publicKey)}+${base64(ED25519 + publicKey)}`;
}

/** The hex public key inside a verifier key; undefined for any other text. */
export function parseVerifierKey(text: string): string | undefined {
  const [, name, key] = /^([^\s+]+)\+[0-9a-f]{8}\+(A[A-Za-z0-9+/]{43})$/.exec(text) ?? [];
  const publicKey = key && unbase64(key).slice(2);
  return name && publicKey && verifierKey(name, publicKey) === text ? publicKey : undefined;
}
