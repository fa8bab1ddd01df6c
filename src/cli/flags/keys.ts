/** Loading the keys that flags name, with the passphrase from a file or from the terminal. */

import type { Did } from "../../core/index.js";
import { type Identity, type KeyOptions, type KeyReference, loadIdentity } from "../../keys/index.js";
import { askPassphrase } from "../io/passphrase.js";

export function unlockedBy(file: string | undefined): KeyOptions {
  return { passphrase: (place) => askPassphrase(place, file), tries: file === undefined ? 3 : 1 };
}

export const PUBLIC_HALF: KeyOptions = {
  passphrase: (place) => askPassphrase(place, undefined, "give its public half instead"),
};

export const findIdentity = (key: KeyReference): Promise<Identity> => loadIdentity(key, PUBLIC_HALF);

export async function findRoots(keys: readonly KeyReference[] = []): Promise<Did[]> {
  return (await Promise.all(keys.map((key) => findIdentity({ ...key, isRoot: true })))).map(({ did }) => did);
}
