/**
 * Signs and reads checkpoints. A checkpoint is a tree head written as a C2SP `tlog-checkpoint` signed note. The
 * ledger's id is both its origin and its key name.
 */

import { Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import type { Signer } from "../../core/crypto/identity.js";
import { checkSignature } from "../../core/crypto/signature/index.js";
import type { Ledger } from "../ledger.js";
import { Frontier } from "./merkle.js";
import type { TreeHead } from "./merkle-proofs.js";

/** A checkpoint that has been parsed but not verified. Trust it only once `isSignedBy` passes for a trusted key. */
export interface Checkpoint extends TreeHead {
  readonly origin: string;
  /** The signed text. */
  readonly text: string;
  /** Each signature line's name, and its key id and signature as hex. */
  readonly signatures: readonly { readonly name: string; readonly hex: string }[];
}

const ED25519 = "01";
const base64 = (hex: string): string => Buffer.from(hex, "hex").toString("base64");
const unbase64 = (text: string): string => Buffer.from(text, "base64").toString("hex");

function keyId(name: string, publicKey: string): string {
  return sha256(Buffer.concat([Buffer.from(`${name}\n`), Buffer.from(ED25519 + publicKey, "hex")])).slice(0, 8);
}

/** The key in the form that signed-note tools take: `name+id+key`. */
export function verifierKey(origin: string, publicKey: string): string {
  return `${origin}+${keyId(origin, publicKey)}+${base64(ED25519 + publicKey)}`;
}

/** Returns the public key, in hex, from a verifier key. Returns undefined for any other text. */
export function parseVerifierKey(text: string): string | undefined {
  const [, name, key] = /^([^\s+]+)\+[0-9a-f]{8}\+(A[A-Za-z0-9+/]{43})$/.exec(text) ?? [];
  const publicKey = key && unbase64(key).slice(2);
  return name && publicKey && verifierKey(name, publicKey) === text ? publicKey : undefined;
}

export function signCheckpoint(signer: Signer, origin: string, { size, root }: TreeHead): string {
  const text = `${origin}\n${size}\n${base64(root)}\n`;
  return `${text}\n— ${origin} ${base64(keyId(origin, signer.publicKey) + signer.sign(text))}\n`;
}

/** Computes the ledger's tree head, by reading O(log n) stored hashes. */
export async function treeHeadOf(ledger: Ledger): Promise<TreeHead> {
  const { seq } = await ledger.head();
  return { size: seq, root: (await Frontier.load(ledger.subtrees, seq)).root() };
}

/**
 * Parses a checkpoint. It ignores the line endings, blank lines and stray spaces that an editor may add, since they
 * never carry meaning in a checkpoint.
 */
export function parseCheckpoint(note: string): Checkpoint {
  const lines = note
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const body = lines.filter((line) => !line.startsWith("— "));
  const [origin = "", size = "", root = ""] = body;
  const signatures = lines.slice(body.length).map((line) => /^— (\S+) ([A-Za-z0-9+/]+={0,2})$/.exec(line));
  const wellFormed =
    /^(?:0|[1-9]\d{0,14})$/.test(size) && /^[A-Za-z0-9+/]{43}=$/.test(root) && signatures.every(Boolean);
  if (!wellFormed || signatures.length === 0 || signatures.length > 100) {
    throw new Refusal("unreadable", "not a checkpoint: expected an origin, a size, a root hash and a signature line");
  }
  return {
    origin,
    size: Number(size),
    root: unbase64(root),
    text: `${body.join("\n")}\n`,
    signatures: signatures.map((match) => ({ name: match?.[1] as string, hex: unbase64(match?.[2] as string) })),
  };
}

export function isSignedBy({ origin, text, signatures }: Checkpoint, publicKey: string): boolean {
  const id = keyId(origin, publicKey);
  return signatures.some(
    ({ name, hex }) =>
      name === origin && hex.length === 136 && hex.startsWith(id) && checkSignature(hex.slice(8), text, publicKey),
  );
}

/** Writes the checkpoint out again, exactly as it was signed. */
export function noteOf({ text, signatures }: Checkpoint): string {
  return `${text}\n${signatures.map(({ name, hex }) => `— ${name} ${base64(hex)}\n`).join("")}`;
}
