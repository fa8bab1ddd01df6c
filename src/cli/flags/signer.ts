/** The flags that say who signs. */
import { type AnySigner, type Did, usage } from "../../core/index.js";
import { listKeys, loadSigner, signingKeyOf } from "../../keys/index.js";
import { type Given, one, setting } from "../framework/flag.js";
import { localNames } from "../views/names.js";
import { trustedKey, unlockedBy } from "./keys.js";
import { FILE, KEY } from "./values.js";

export const SIGNER_FLAGS = {
  key: setting(
    one(
      KEY,
      "the key that signs: a name or a file, and a public key signs through ssh-agent; TRUSTCHAIN_KEY may hold the key itself",
    ),
  ),
  passphraseFile: setting(one(FILE, "read a key's passphrase from this file")),
};

export const OUTPUT_FLAG = { output: one(FILE, "write to this file, not to stdout", "o") };

/** A key that signs both a statement and a request to a gate is unlocked once. */
const loaded = new Map<string, Promise<AnySigner>>();

/** The home's name for a key of which it has only the public half, if an ssh-agent might hold the rest. */
export const agentKeyOf = (holder: Did): string | undefined =>
  process.env.SSH_AUTH_SOCK ? listKeys().find(({ did }) => did === holder)?.name : undefined;

/** The key that was named or else, where only a token's holder can sign, the home's key for that holder. */
export async function signerOf({ key, passphraseFile }: Given<typeof SIGNER_FLAGS>, holder?: Did): Promise<AnySigner> {
  const nameFor = (did: Did): string | undefined => signingKeyOf(did) ?? agentKeyOf(did);
  // A DID means the same key on every machine, so a hint can name a key by it.
  const byDid = key?.text.startsWith("did:agent:") ? nameFor(key.text) : undefined;
  const chosen = byDid ?? key ?? (holder && nameFor(holder));
  if (!chosen) throw usage("--key is required", "name a key from trustchain key list, or set TRUSTCHAIN_KEY");
  // A name that only the trust file has stands for its public key, which signs by its name in the home or through ssh-agent.
  const trusted = key && (await trustedKey(key));
  const isOwn = !trusted || listKeys().some(({ name }) => name === key.text);
  const reference = isOwn ? chosen : (signingKeyOf(trusted.did) ?? trusted.publicKey ?? trusted.did);
  const waiting = (message: string): void => void process.stderr.write(`${localNames().within(message)}\n`);
  const name = JSON.stringify(reference);
  if (!loaded.has(name)) loaded.set(name, loadSigner(reference, { ...unlockedBy(passphraseFile), waiting }));
  return loaded.get(name) as Promise<AnySigner>;
}
