/** Loading the keys that flags name, with the passphrase from a file or from the terminal. */

import { type Did, type RootSet, usage } from "../../core/index.js";
import {
  type Identity,
  identityWith,
  isKeyName,
  type KeyOptions,
  type KeyReference,
  type TrustFile,
  trustedIdentity,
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

/** Only a name can be in the trust file, so a file that cannot be read stops no other way of giving a key. */
const trustFor = async ({ text }: KeyReference): Promise<TrustFile | undefined> =>
  isKeyName(text) ? readTrust() : undefined;

export async function trustedKey(key: KeyReference): Promise<Identity | undefined> {
  return trustedIdentity(await trustFor(key), key);
}

export async function findIdentity(key: KeyReference): Promise<Identity> {
  return identityWith(await trustFor(key), key, PUBLIC_HALF);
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
