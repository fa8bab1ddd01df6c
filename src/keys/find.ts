/** Wherever a key is asked for: the key itself, a name in the home, or a file, in that order. */
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { KeyReference } from "../cli/flags/values.js";
import { askPassphrase } from "../cli/io/passphrase.js";
import { attempt, caught, Refusal } from "../core/base/refusal.js";
import { type Did, didOf, isUsableKey, type Signer, signerFromSeed } from "../core/crypto/identity.js";
import { DID_PATTERN } from "../core/json/shape.js";
import { decode, exists, nameOf, readInput } from "../system/files.js";
import { shellWord } from "../system/shell-word.js";
import { isLiteral, looksSecret, readPublicKey, readSeed, WRONG_PASSPHRASE } from "./formats.js";
import { isKeyName, KEY_BYTES, pathsOf } from "./store.js";

export interface Identity {
  readonly did: Did;
  /** Undefined if only the DID was given. */
  readonly publicKey?: string;
}

export interface KeyText {
  /** What messages call it. */
  readonly place: string;
  readonly text: string;
}

const missing = (message: string, hint: string): Refusal => new Refusal("unreadable", message, { hint });

/** A long run of base64 or hex may be a secret in a form that is not read here. In a path, a slash ends the run. */
function mayBeSecret(text: string): boolean {
  return (/\.|^\/[a-z]+\//.test(text) ? /[\w+=-]{40}/ : /[\w+/=-]{40}/).test(text);
}

function locate({ text, folder, isRoot }: KeyReference, half: "secret" | "public"): string {
  const paths = isKeyName(text) ? pathsOf(text) : undefined;
  const own = paths && [paths[half], paths.secret, paths.public].find(exists);
  if (own) return own;
  const path = folder ? resolve(folder, text) : text;
  if (isRoot && paths && !folder && !text.includes(".") && existsSync(path))
    throw missing(`the home has no key named ${text}`, `to trust the file of that name here, write ./${text}`);
  if (text === "-" || existsSync(path)) return path;
  const shown = mayBeSecret(text) ? "by that name" : nameOf(text);
  throw missing(
    `there is no key or file ${shown}`,
    "trustchain key list shows the names; trustchain keygen NAME makes a key",
  );
}

export async function readKeyText(reference: KeyReference, half: "secret" | "public"): Promise<KeyText> {
  if (isLiteral(reference.text)) return { place: "the key given", text: reference.text };
  const path = locate(reference, half);
  const bytes = await readInput(path, KEY_BYTES);
  const text = attempt(() => decode(bytes, KEY_BYTES).trim());
  if (text instanceof Refusal) {
    if (text.code === "too_large") throw new Refusal("unreadable", `${nameOf(path)}: ${text.message}`);
    throw missing(`${nameOf(path)} is not a key in text form`, "convert DER to PEM with openssl pkey -inform DER");
  }
  const stat = path === "-" || process.platform === "win32" ? undefined : statSync(path);
  if (stat?.isFile() && stat.mode & 0o077 && looksSecret(text)) {
    throw missing(`${path} is a secret key that others can read or change`, `run: chmod 600 ${shellWord(path)}`);
  }
  return { place: nameOf(path), text };
}

async function at<T>(place: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal(error.code, `${place}: ${error.message}`, error.details) : error;
  });
}

const TRIES = 3;

/** A person at a terminal may type the passphrase again. */
export async function seedIn({ place, text }: KeyText, passphraseFile?: string): Promise<Uint8Array> {
  for (let tried = 1; ; tried++) {
    const label = tried === 1 ? place : `${place} (that was wrong)`;
    const seed = await caught(
      at(
        place,
        readSeed(text, () => askPassphrase(label, passphraseFile)),
      ),
    );
    if (!(seed instanceof Refusal)) return seed;
    if (passphraseFile !== undefined || tried === TRIES || !seed.message.includes(WRONG_PASSPHRASE)) throw seed;
  }
}

export async function identityIn({ place, text }: KeyText): Promise<Identity> {
  if (DID_PATTERN.test(text)) return { did: text };
  const unlock = (): Promise<string> => askPassphrase(place, undefined, "give its public half instead");
  const publicKey = looksSecret(text)
    ? signerFromSeed(await at(place, readSeed(text, unlock))).publicKey
    : await at(place, readPublicKey(text));
  return { did: didOf(publicKey), publicKey };
}

export async function findIdentity(reference: KeyReference): Promise<Identity> {
  return identityIn(await readKeyText(reference, "public"));
}

/** Refuses bytes under which no signature could verify, such as a mistyped key. */
export function usable(identity: Identity): Identity {
  if (identity.publicKey === undefined || isUsableKey(identity.publicKey)) return identity;
  throw missing("those 32 bytes are not a valid Ed25519 public key", "copy it again from trustchain key show");
}

export async function findSigner(reference: KeyReference, passphraseFile?: string): Promise<Signer> {
  return signerFromSeed(await seedIn(await readKeyText(reference, "secret"), passphraseFile));
}
