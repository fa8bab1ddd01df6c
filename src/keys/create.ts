/** Putting keys in the home: new ones, and ones made elsewhere. */

import { closedOptions } from "../core/base/options.js";
import { usage } from "../core/base/usage.js";
import { generateSeed, signerFromSeed } from "../core/crypto/identity.js";
import { encrypted, secretPem } from "./export.js";
import { type Identity, identityIn, type KeyReference, readKeyText, usable } from "./find.js";
import { looksSecret, readSeed } from "./formats.js";
import { checkFree, storeKey, storeSignerCommand } from "./store.js";

export interface NewKey extends Required<Identity> {
  readonly secret: boolean;
}

async function storeSeed(name: string, seed: Uint8Array, passphrase?: string, folder?: string): Promise<NewKey> {
  const { did, publicKey } = signerFromSeed(seed);
  storeKey(name, publicKey, passphrase ? await encrypted(secretPem(seed), passphrase) : secretPem(seed), folder);
  return { did, publicKey, secret: true };
}

const checkOptions = closedOptions<{ passphrase?: string; folder?: string }>("the key's options", {
  passphrase: "any",
  folder: "any",
});

/** Makes a key in the home, or in `folder`. It never overwrites one. */
export function createKey(name: string, options: { passphrase?: string; folder?: string } = {}): Promise<NewKey> {
  checkOptions(options);
  checkFree(name, options.folder);
  return storeSeed(name, generateSeed(), options.passphrase, options.folder);
}

export interface ImportOptions {
  /** Whether 64 hex digits are a secret seed, and not a public key. */
  readonly isSeed?: boolean;
  /** For a public key: a shell command that signs for it. It will always run in the working directory that we have now. */
  readonly signer?: string;
  /** Gives the passphrase that opens the key. The copy keeps it. */
  unlock(place: string): Promise<string>;
  /** Gives a passphrase for a secret that came without one, or undefined for none. */
  lock(): Promise<string | undefined>;
}

export async function importKey(name: string, source: KeyReference, options: ImportOptions): Promise<NewKey> {
  checkFree(name);
  const { place, text } = await readKeyText(source, "secret");
  if (!options.isSeed && !looksSecret(text)) {
    const { did, publicKey } = usable(await identityIn({ place, text }));
    if (!publicKey)
      throw usage("a did:agent: identifier is a hash, and the key cannot be had from it", "import the public key");
    storeKey(name, publicKey, undefined);
    if (options.signer) storeSignerCommand(name, { command: options.signer, cwd: process.cwd() });
    return { did, publicKey, secret: false };
  }
  if (options.signer) throw usage(`${place} is a secret key, and a signer command goes with a public one`);
  if (options.isSeed && !/^[0-9a-f]{64}$/i.test(text)) throw usage(`${place}: a seed is 64 hex digits`);
  let passphrase: string | undefined;
  const unlock = async (): Promise<string> => {
    passphrase = await options.unlock(place);
    return passphrase;
  };
  const seed = options.isSeed ? Buffer.from(text, "hex") : await readSeed(text, unlock);
  return storeSeed(name, seed, passphrase ?? (await options.lock()));
}
