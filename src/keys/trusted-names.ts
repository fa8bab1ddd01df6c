/** The names that a trust file gives to keys. They work wherever a name in the home does. */

import { usage } from "../core/base/usage.js";
import type { Did } from "../core/crypto/identity.js";
import type { RootSet } from "../core/crypto/terms.js";
import { type Identity, type KeyOptions, type KeyReference, loadIdentity } from "./find.js";
import { listKeys } from "./store.js";
import type { TrustFile } from "./trust-file.js";

/** The trust file's key of this name. The home may have the name too, but not for another key. */
export function trustedIdentity(file: TrustFile | undefined, { text }: KeyReference): Identity | undefined {
  const found = file?.keys.find(({ name }) => name === text);
  const own = found && listKeys().find(({ name }) => name === text);
  if (own && own.did !== found.did)
    throw usage(`${text} is one key in the trust file, and another in the home`, "rename one of them");
  return found && { did: found.did, publicKey: found.publicKey };
}

/** `loadIdentity`, with the trust file's names first. If the file has only a DID, the home may have the key. */
export async function identityWith(
  file: TrustFile | undefined,
  key: KeyReference,
  options?: KeyOptions,
): Promise<Identity> {
  const trusted = trustedIdentity(file, key);
  const isEnough = trusted && (trusted.publicKey || !listKeys().some(({ name }) => name === key.text));
  return isEnough ? trusted : loadIdentity(key, options);
}

/** Gives the named roots with the file's, unless they override those, and the terms of all. It follows changes to the file. */
export function rootSetOf(
  named: readonly Did[],
  read: () => Promise<TrustFile | undefined>,
  isOverridden: boolean,
): () => Promise<RootSet> {
  let last: { file: TrustFile | undefined; set: RootSet } | undefined;
  return async () => {
    const file = await read();
    if (last && last.file === file) return last.set;
    const roots = [...new Set([...named, ...(isOverridden ? [] : (file?.roots ?? []))])];
    const terms = file?.terms.filter(({ key, role }) => role !== "root" || roots.includes(key));
    last = { file, set: { roots, terms } };
    return last.set;
  };
}
