/** Reading keys as other tools write them. No message from here repeats any of the text. */
import { createPrivateKey, createPublicKey, type JsonWebKey, type KeyObject } from "node:crypto";
import { fromBase58 } from "@exodus/bytes/base58.js";
import { clip, Refusal } from "../core/base/refusal.js";
import { signerFromSeed } from "../core/crypto/identity.js";
import { parseVerifierKey } from "../core/crypto/verifier-key.js";
import { parseJson } from "../core/json/parse.js";
import { field, isList, type Json } from "../core/json/value.js";
import { halvesOf, plainSeedOf } from "./pkcs8.js";

export type Passphrase = () => Promise<string>;

const PEM = /-----BEGIN ([A-Z0-9 ]+)-----([^-]*)-----END \1-----/g;
/** The type's name and exactly 32 bytes, in base64. sshpk would pad a shorter key with zeros, and so read another key. */
const SSH_ED25519 = /^AAAAC3NzaC1lZDI1NTE5AAAAI[A-P][A-Za-z0-9+/]{42}$/;
const MULTIKEY_TYPES = { zQ3s: "secp256k1", zDn: "P-256", z82: "P-384", z2J9: "P-521", z6LS: "X25519", z4MX: "RSA" };

const bad = (message: string, hint?: string): Refusal => new Refusal("unreadable", message, { hint });

function wrongType(type: string): Refusal {
  if (/^sk-/i.test(type))
    return bad(
      `its key type is ${clip(type, 60)}, and a security key's signatures are not plain Ed25519`,
      "make a key with ssh-keygen -t ed25519",
    );
  return bad(
    `its key type is ${clip(type, 40).toUpperCase()}, and trustchain uses only Ed25519`,
    "make one with trustchain keygen",
  );
}

async function parsing<T>(work: () => T | Promise<T>, failure = () => bad("it is damaged, or not a key")): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw failure();
    throw error.kind === "CannotDecide" ? error : bad(error.message);
  }
}

/** The last PEM block, laid out afresh, since secret stores and editors move its line breaks and spaces. */
function pemOf(text: string): { label: string; pem: string } | undefined {
  const [, label, body] = [...text.matchAll(PEM)].at(-1) ?? [];
  const lines = body?.replace(/\s|\\[rn]/g, "").replace(/.{1,64}/g, "$&\n");
  return label ? { label, pem: `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n` } : undefined;
}

function bytesOf(key: KeyObject, part: "x" | "d"): Buffer {
  if (key.asymmetricKeyType !== "ed25519") {
    throw wrongType([key.asymmetricKeyType, key.asymmetricKeyDetails?.namedCurve ?? []].flat().join(" "));
  }
  return Buffer.from(key.export({ format: "jwk" })[part] as string, "base64url");
}

/** Refuses a seed whose file states another public key, since its owner would trust one key and sign with another. */
function agreeing(seed: Buffer, stated: Buffer | undefined): Buffer {
  if (!stated || stated.toString("hex") === signerFromSeed(seed).publicKey) return seed;
  throw bad("its public half does not match its secret half, so it is damaged or was put together from two keys");
}

function fromPkcs8(pem: string): Buffer {
  const { secret, stated } = halvesOf(Buffer.from(pem.replace(/-----.*-----/g, ""), "base64"));
  const seed = plainSeedOf(secret) ?? bytesOf(createPrivateKey({ key: secret, format: "der", type: "pkcs8" }), "d");
  return agreeing(seed, stated);
}

function fromJwk(key: JsonWebKey): Buffer {
  const seed = bytesOf(createPrivateKey({ key, format: "jwk" }), "d");
  return agreeing(seed, key.x ? Buffer.from(key.x, "base64url") : undefined);
}

export function looksSecret(text: string): boolean {
  return /-----BEGIN [A-Z ]*(?:PRIVATE KEY|AGE ENCRYPTED FILE)-----|"d"\s*:/.test(text);
}

function fromMultikey(multikey: string): string {
  const other = Object.entries(MULTIKEY_TYPES).find(([prefix]) => multikey.startsWith(prefix));
  if (other) throw wrongType(other[1]);
  const hex = multikey.length === 48 ? Buffer.from(fromBase58(multikey.slice(1))).toString("hex") : "";
  if (!multikey.startsWith("z") || !/^ed01.{64}$/.test(hex)) throw bad("it is not the did:key of an Ed25519 key");
  return hex.slice(4);
}

function fromJson(value: Json): string {
  const methods = field(value, "verificationMethod");
  if (isList(methods) && methods.length === 1) return fromMultikey(String(field(methods[0], "publicKeyMultibase")));
  return bytesOf(createPublicKey({ key: value as JsonWebKey, format: "jwk" }), "x").toString("hex");
}

/** Whether text is a key itself, and not the name of one. */
export function isLiteral(text: string): boolean {
  return (
    /^(?:[0-9a-f]{64}$|did:|\{|-----|(?:ssh|ecdsa|sk)-\S+ AAAA)/i.test(text) || parseVerifierKey(text) !== undefined
  );
}

/** The hex of a public key: hex, did:key, PEM, OpenSSH, JWK, a DID document or a checkpoint's verifier key. */
export function readPublicKey(text: string): Promise<string> {
  return parsing(
    async () => {
      if (/^[0-9a-f]{64}$/i.test(text)) return text.toLowerCase();
      if (text.startsWith("did:key:")) return fromMultikey(text.slice("did:key:".length).replace(/#.*/, ""));
      if (text.startsWith("did:agent:")) throw bad("a did:agent: identifier has 32 lowercase hex digits");
      if (text.startsWith("{")) return fromJson(parseJson(text));
      const ssh = /^((?:ssh|ecdsa|sk)-\S+)\s+(AAAA\S+)[^\n]*$/.exec(text);
      if (ssh && ssh[1] !== "ssh-ed25519") throw wrongType(ssh[1] as string);
      if (ssh && !SSH_ED25519.test(ssh[2] as string)) throw bad("this OpenSSH key is cut short or damaged");
      const pem = ssh
        ? (await import("sshpk")).default.parseKey(`${ssh[1]} ${ssh[2]}`, "ssh").toString("pkcs8")
        : pemOf(text)?.pem;
      return parseVerifierKey(text) ?? bytesOf(createPublicKey(pem as string), "x").toString("hex");
    },
    () => bad("it is not a public key: expected hex, did:key, PEM, OpenSSH or JWK"),
  );
}

const wrongPassphrase = (): Refusal =>
  new Refusal("unreadable", "the passphrase is wrong, or the key is damaged", { topic: "wrong_passphrase" });

async function fromOpenSsh(pem: string, passphrase: Passphrase): Promise<Buffer> {
  const { parsePrivateKey, KeyEncryptedError } = (await import("sshpk")).default;
  let key: ReturnType<typeof parsePrivateKey>;
  try {
    key = parsePrivateKey(pem, "openssh");
  } catch (error) {
    if (!(error instanceof KeyEncryptedError)) throw error;
    key = await parsing(
      async () => parsePrivateKey(pem, "openssh", { passphrase: await passphrase() }),
      wrongPassphrase,
    );
  }
  if (key.type !== "ed25519") throw wrongType(key.type);
  const part = (wanted: string): Buffer | undefined => key.parts.find(({ name }) => name === wanted)?.data;
  return agreeing(part("k") as Buffer, part("A"));
}

async function fromAge(pem: string, passphrase: Passphrase): Promise<string> {
  const { Decrypter, armor } = await import("age-encryption");
  const decrypter = new Decrypter();
  decrypter.addPassphrase(await passphrase());
  return parsing(() => decrypter.decrypt(armor.decode(pem), "text"), wrongPassphrase);
}

/** The seed of a secret key: PKCS#8, OpenSSH or JWK, in the clear or under a passphrase. */
export function readSeed(text: string, passphrase: Passphrase): Promise<Uint8Array> {
  return parsing(async () => {
    // 64 hex digits are how public keys are written, and anyone could sign with the key that has one as its seed.
    if (!looksSecret(text)) throw bad("it is not a secret key: expected PKCS#8 PEM, OpenSSH or JWK");
    if (text.startsWith("{")) return fromJwk(parseJson(text) as JsonWebKey);
    const [, legacyType] = /-----BEGIN (RSA|DSA|EC) PRIVATE KEY/.exec(text) ?? [];
    if (legacyType) throw wrongType(legacyType);
    const { label, pem = text } = pemOf(text) ?? {};
    if (label === "AGE ENCRYPTED FILE") return readSeed((await fromAge(pem, passphrase)).trim(), passphrase);
    if (label === "OPENSSH PRIVATE KEY") return fromOpenSsh(pem, passphrase);
    if (label === "PRIVATE KEY") return fromPkcs8(pem);
    if (label !== "ENCRYPTED PRIVATE KEY") return bytesOf(createPrivateKey({ key: pem, passphrase: "" }), "d");
    return bytesOf(
      await parsing(async () => createPrivateKey({ key: pem, passphrase: await passphrase() }), wrongPassphrase),
      "d",
    );
  });
}
