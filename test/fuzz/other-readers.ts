/**
 * Reads keys with no code of ours: by node:crypto where it knows the format, and otherwise straight from the format's
 * definition. Each reader gives hex, or throws.
 */
import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { expect } from "vitest";

const BASE_58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/** RFC 8709: the length and name of the type, then the length of the key. */
const SSH_HEAD = `0000000b${Buffer.from("ssh-ed25519").toString("hex")}00000020`;

export const sshLineOf = (hex: string) => `ssh-ed25519 ${Buffer.from(SSH_HEAD + hex, "hex").toString("base64")} me`;

function after(head: string, hex: string) {
  expect(hex).toMatch(new RegExp(`^${head}[0-9a-f]{64}$`));
  return hex.slice(head.length);
}

function multikeyIn(text: string) {
  expect(text).toMatch(new RegExp(`^z[${BASE_58}]+$`));
  const number = [...text.slice(1)].reduce((sum, digit) => sum * 58n + BigInt(BASE_58.indexOf(digit)), 0n);
  return after("ed01", number.toString(16));
}

/** PEM is given as the DER in its last block, since we forgive line breaks that OpenSSL does not. */
function inputFor(text: string, type: "spki" | "pkcs8") {
  if (text.startsWith("{")) return { key: JSON.parse(text), format: "jwk" } as const;
  const [, body] = [...text.matchAll(/-----BEGIN [A-Z0-9 ]+-----([^-]+)-----END/g)].at(-1) ?? [];
  if (body === undefined) return text;
  return { key: Buffer.from(body.replace(/\\[rn]|\s/g, ""), "base64"), format: "der", type } as const;
}

function partOf(key: KeyObject, part: "x" | "d") {
  expect(key.asymmetricKeyType).toBe("ed25519");
  return Buffer.from(key.export({ format: "jwk" })[part], "base64url").toString("hex");
}

export function publicKeyIn(text: string) {
  if (/^\p{AHex}+$/u.test(text)) return after("", text.toLowerCase());
  if (text.startsWith("did:key:")) return multikeyIn(text.slice("did:key:".length).split("#")[0]);
  if (text.startsWith("ssh-ed25519"))
    return after(SSH_HEAD, Buffer.from(text.split(/\s+/)[1], "base64").toString("hex"));
  const methods = text.startsWith("{") && JSON.parse(text).verificationMethod;
  return methods ? multikeyIn(methods[0].publicKeyMultibase) : partOf(createPublicKey(inputFor(text, "spki")), "x");
}

export const seedIn = (text: string) => partOf(createPrivateKey(inputFor(text, "pkcs8")), "d");
