/** The names that a trust file gives to keys. They work wherever a name in the home does. */

import { usage } from "../core/base/usage.js";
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
