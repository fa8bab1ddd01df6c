/** From the name of a key to something that signs with it, wherever its secret is kept. */

import { closedOptions } from "../core/base/options.js";
import { Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { type AnySigner, type Signer, signerFromSeed } from "../core/crypto/identity.js";
import {
  checkKeyOptions,
  identityIn,
  inPlace,
  type KeyOptions,
  type KeyReference,
  readKeyText,
  referenceTo,
  seedIn,
} from "./find.js";
import { looksSecret } from "./formats.js";
import { commandSigner } from "./signers/command.js";
import { type AgentOptions, sshAgentSigner } from "./signers/ssh-agent.js";
import { ensureKey, RECORDER, signerCommandOf } from "./store.js";

export interface SignerOptions extends KeyOptions, AgentOptions {}

const checkOptions = closedOptions<SignerOptions>("the signer's options", {
  passphrase: "any",
  tries: "any",
  socket: "any",
  waiting: "any",
});

/**
 * A key that can sign. It takes a name in the home, a file, or a key's own text. A public key signs through the command
 * that the home has for it, or else through ssh-agent.
 */
export async function loadSigner(key: string | KeyReference, options: SignerOptions = {}): Promise<AnySigner> {
  checkOptions(options);
  const reference = referenceTo(key);
  const found = await readKeyText(reference, "secret");
  if (looksSecret(found.text)) return signerFromSeed(await seedIn(found, options));
  const { publicKey } = await identityIn(found);
  if (!publicKey) throw usage(`${found.place}: a did:agent: identifier is not a secret key, nor a public one`);
  const command = signerCommandOf(reference.text);
  if (command) return commandSigner(publicKey, command);
  const { socket, waiting } = options;
  return inPlace(`${found.place} is not a secret key`, sshAgentSigner(publicKey, { socket, waiting }));
}

/** The key that signs records. If none is named, it is the home's, which is made on first use. */
export async function loadRecorder(key?: string | KeyReference, options: KeyOptions = {}): Promise<Signer> {
  checkKeyOptions(options);
  if (!key) ensureKey(RECORDER);
  const found = await readKeyText(referenceTo(key ?? RECORDER), "secret");
  if (looksSecret(found.text)) return signerFromSeed(await seedIn(found, options));
  const hint = "a recorder signs while it holds the ledger's lock, so it cannot use ssh-agent or a signer command";
  throw new Refusal("unreadable", `${found.place}: it is not a secret key: expected PKCS#8 PEM, OpenSSH or JWK`, {
    hint,
  });
}
