/** Loading the keys that flags name, with the passphrase from a file or from the terminal. */

import { type Did, type RootSet, usage } from "../../core/index.js";
import {
  type Identity,
  isKeyName,
  type KeyOptions,
  type KeyReference,
  keyFileOf,
  listKeys,
  loadIdentity,
} from "../../keys/index.js";
import { nameOf } from "../../system/index.js";
import { readTrust, rootSetWith, trustPath } from "../config/trust.js";
import { askPassphrase } from "../io/passphrase.js";

export function unlockedBy(file: string | undefined): KeyOptions {
  return { passphrase: (place) => askPassphrase(place, file), tries: file === undefined ? 3 : 1 };
}

export const PUBLIC_HALF: KeyOptions = {
  passphrase: (place) => askPassphrase(place, undefined, "give its public half instead"),
};

/** The trust file's key of this name. The home may have the name too, but not for another key. */
export async function trustedKey({ text }: KeyReference): Promise<Identity | undefined> {
  const found = isKeyName(text) ? (await readTrust())?.keys.find(({ name }) => name === text) : undefined;
  const own = found && listKeys().find(({ name }) => name === text);
  if (own && own.did !== found.did)
    throw usage(`${text} is one key in the trust file, and another in the home`, "rename one of them");
  return found && { did: found.did, publicKey: found.publicKey };
}

export async function findIdentity(key: KeyReference): Promise<Identity> {
  const trusted = await trustedKey(key);
  return trusted?.publicKey || (trusted && !keyFileOf(key)) ? trusted : loadIdentity(key, PUBLIC_HALF);
}

export async function namedRoots(keys: readonly KeyReference[] = []): Promise<Did[]> {
  return (await Promise.all(keys.map((key) => findIdentity({ ...key, isRoot: true })))).map(({ did }) => did);
}

/** The roots of `--root` and of the trust file. */
export async function findRoots(keys?: readonly KeyReference[]): Promise<RootSet> {
  const set = await rootSetWith(await namedRoots(keys))();
  if (trustPath() && set.roots.length === 0) throw usage(`${nameOf(trustPath() as string)} names no root`);
  return set;
}
