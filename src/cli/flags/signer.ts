/** The flags that say who signs. */
import { type Did, type Signer, usage } from "../../core/index.js";
import { loadSigner, signingKeyOf } from "../../keys/index.js";
import { type Given, one, setting } from "../framework/flag.js";
import { unlockedBy } from "./keys.js";
import { RECORDER_FLAGS } from "./ledger.js";
import { FILE, KEY } from "./values.js";

export const SIGNER_FLAGS = {
  key: setting(one(KEY, "the secret key that signs: a name or a file; TRUSTCHAIN_KEY may hold the key itself")),
  passphraseFile: RECORDER_FLAGS.passphraseFile,
};

export const OUTPUT_FLAG = { output: one(FILE, "write to this file, not to stdout", "o") };

/** The key that was named or else, where only a token's holder can sign, the home's key for that holder. */
export function signerOf({ key, passphraseFile }: Given<typeof SIGNER_FLAGS>, holder?: Did): Promise<Signer> {
  const chosen = key ?? (holder && signingKeyOf(holder));
  if (!chosen) throw usage("--key is required", "name a key from trustchain key list, or set TRUSTCHAIN_KEY");
  return loadSigner(chosen, unlockedBy(passphraseFile));
}
