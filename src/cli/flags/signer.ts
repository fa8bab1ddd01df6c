/** The flags that say who signs. */
import type { Did, Signer } from "../../core/crypto/identity.js";
import { findSigner } from "../../keys/find.js";
import { listKeys } from "../../keys/store.js";
import { usage } from "../framework/command.js";
import { type Given, one, setting } from "../framework/flag.js";
import { RECORDER_FLAGS } from "./ledger.js";
import { FILE, KEY } from "./values.js";

export const SIGNER_FLAGS = {
  key: setting(one(KEY, "the secret key that signs: a name or a file; TRUSTCHAIN_KEY may hold the key itself")),
  passphraseFile: RECORDER_FLAGS.passphraseFile,
};

export const OUTPUT_FLAG = { output: one(FILE, "write to this file, not to stdout", "o") };

/** The key that was named or else, where only a token's holder can sign, the home's key for that holder. */
export function signerOf({ key, passphraseFile }: Given<typeof SIGNER_FLAGS>, holder?: Did): Promise<Signer> {
  const name = key || !holder ? undefined : listKeys().find(({ did, secret }) => secret && did === holder)?.name;
  const chosen = key ?? (name === undefined ? undefined : { text: name });
  if (!chosen) throw usage("--key is required", "name a key from trustchain key list, or set TRUSTCHAIN_KEY");
  return findSigner(chosen, passphraseFile);
}
