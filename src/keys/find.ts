/** Wherever a key is asked for: the key itself, a name in the home, or a file, in that order. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { closedOptions } from "../core/base/options.js";
import { attempt, caught, Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { type Did, didOf, isUsableKey, signerFromSeed } from "../core/crypto/identity.js";
import { DID_PATTERN } from "../core/json/shape.js";
import { decode, exists, nameOf, readInput } from "../system/files.js";
import { ifHome } from "../system/home.js";
import { userPath } from "../system/user-path.js";
import { isLiteral, looksSecret, readPublicKey, readSeed } from "./formats.js";
import { checkPrivate } from "./permissions.js";
import { isKeyName, KEY_BYTES, pathsOf } from "./store.js";
import { wrappedKey } from "./wrapping.js";

/** A key by name, by file or as itself. */
export interface KeyReference {
  readonly text: string;
  /** Where a relative path starts. The default is the working directory. */
  readonly folder?: string;
  /** A root's bare name never falls back on the working directory, where a checkout could have put a key of its own. */
  readonly isRoot?: boolean;
}

export interface KeyOptions {
  /** The passphrase, or a function that is asked for it only if the key needs one. `place` names the key. */
  readonly passphrase?: string | ((place: string) => Promise<string>);
  /** How many times that function may be asked. The default is once. */
  readonly tries?: number;
}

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
  const paths = isKeyName(text) ? ifHome(() => pathsOf(text)) : undefined;
  const own = paths && [paths[half], paths.secret, paths.public].find(exists);
  if (own) return own;
  const path = folder ? resolve(folder, userPath(text)) : userPath(text);
  if (isRoot && isKeyName(text) && !folder && !text.includes(".") && existsSync(path))
    throw missing(`the home has no key named ${text}`, `to trust the file of that name here, write ./${text}`);
  if (text === "-" || existsSync(path)) return path;
  const wrapped = wrappedKey(text, "the key given");
  if (wrapped) throw wrapped;
  const shown = mayBeSecret(text) ? "by that name" : nameOf(text);
  throw missing(
    `there is no key or file ${shown}`,
    isKeyName(text) && !paths
      ? "this user has no usable home directory to keep keys in; set TRUSTCHAIN_HOME"
      : "trustchain key list shows the names; trustchain keygen makes a key",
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
  if (!text) throw new Refusal("unreadable", `${nameOf(path)} is empty, so it is not a key`);
  if (path !== "-" && looksSecret(text)) checkPrivate(path);
  // In a file, a PEM block is found whatever surrounds it.
  const wrapped =
    isLiteral(text) || text.includes("-----BEGIN ") ? undefined : wrappedKey(text, `the key in ${nameOf(path)}`);
  if (wrapped) throw wrapped;
  return { place: nameOf(path), text };
}

export async function inPlace<T>(place: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal(error.code, `${place}: ${error.message}`, error.details) : error;
  });
}

async function passphraseFor(place: string, { passphrase }: KeyOptions): Promise<string> {
  if (passphrase === undefined) throw usage("it needs a passphrase");
  return typeof passphrase === "string" ? passphrase : passphrase(place);
}

export async function seedIn({ place, text }: KeyText, options: KeyOptions): Promise<Uint8Array> {
  for (let tried = 1; ; tried++) {
    const label = tried === 1 ? place : `${place} (that was wrong)`;
    const seed = await caught(
      inPlace(
        place,
        readSeed(text, () => passphraseFor(label, options)),
      ),
    );
    if (!(seed instanceof Refusal)) return seed;
    if (tried >= (options.tries ?? 1) || seed.details.topic !== "wrong_passphrase") throw seed;
  }
}

export async function identityIn(key: KeyText, options: KeyOptions = {}): Promise<Identity> {
  const { place, text } = key;
  if (DID_PATTERN.test(text)) return { did: text };
  const publicKey = looksSecret(text)
    ? signerFromSeed(await seedIn(key, options)).publicKey
    : await inPlace(place, readPublicKey(text));
  return { did: didOf(publicKey), publicKey };
}

export const referenceTo = (key: string | KeyReference): KeyReference =>
  typeof key === "string" ? { text: key.trim() } : key;

export const checkKeyOptions = closedOptions<KeyOptions>("the key's options", { passphrase: "any", tries: "any" });

/** Who a key is. It takes a name in the home, a file, a public key itself or a DID. */
export async function loadIdentity(key: string | KeyReference, options?: KeyOptions): Promise<Identity> {
  checkKeyOptions(options ?? {});
  return identityIn(await readKeyText(referenceTo(key), "public"), options);
}

/** Refuses bytes under which no signature could verify, such as a mistyped key. */
export function usable(identity: Identity): Identity {
  if (identity.publicKey === undefined || isUsableKey(identity.publicKey)) return identity;
  throw missing("those 32 bytes are not a valid Ed25519 public key", "copy it again from trustchain key show");
}

/** The file that a key would be read from, unless it is given as its own text or is not there. */
export function keyFileOf(reference: KeyReference): string | undefined {
  const path = isLiteral(reference.text) ? undefined : attempt(() => locate(reference, "secret"));
  return typeof path === "string" ? path : undefined;
}
