/**
 * Signs and reads checkpoints. A checkpoint is a tree head written as a C2SP `tlog-checkpoint` signed note. The
 * ledger's id is both its origin and its key name.
 */

import { Refusal } from "../../core/base/refusal.js";
import type { Signer } from "../../core/crypto/identity.js";
import { checkSignature } from "../../core/crypto/signature/index.js";
import { base64, keyId, unbase64 } from "../../core/crypto/verifier-key.js";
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
