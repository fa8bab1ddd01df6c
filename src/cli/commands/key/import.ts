import { didOf, signerFromSeed } from "../../../core/crypto/identity.js";
import { encrypted, secretPem } from "../../../keys/export.js";
import { identityIn, type KeyText, readKeyText, usable } from "../../../keys/find.js";
import { looksSecret, readSeed } from "../../../keys/formats.js";
import { checkFree, storeKey } from "../../../keys/store.js";
import { FILE, KEY } from "../../flags/values.js";
import { defineCommand, usage } from "../../framework/command.js";
import { one, toggle } from "../../framework/flag.js";
import { askPassphrase, newPassphrase } from "../../io/passphrase.js";

/** A key that came with a passphrase keeps it. */
async function importSecret(
  { place, text }: KeyText,
  isSeed: boolean,
  file: string | undefined,
): Promise<[string, string]> {
  let passphrase: string | undefined;
  const unlock = async (): Promise<string> => {
    passphrase = await askPassphrase(place, file);
    return passphrase;
  };
  if (isSeed && !/^[0-9a-f]{64}$/i.test(text)) throw usage(`${place}: a seed is 64 hex digits`);
  const seed = isSeed ? Buffer.from(text, "hex") : await readSeed(text, unlock);
  passphrase ??= await newPassphrase(file, true);
  return [signerFromSeed(seed).publicKey, passphrase ? await encrypted(secretPem(seed), passphrase) : secretPem(seed)];
}

export const keyImport = defineCommand({
  name: "key import",
  summary: "Give a name in the home to a key made elsewhere",
  details: "Reads secret keys from OpenSSL, OpenSSH and JWK, and public keys in those forms, as hex or as a did:key.",
  operands: [
    { syntax: "<name>", help: "what to call the key" },
    { syntax: "<key>", help: "its file, - for stdin, or a public key itself", completes: "file" },
  ],
  flags: {
    passphraseFile: one(FILE, "the passphrase that opens the key, and that encrypts the copy"),
    seed: toggle("read 64 hex digits as a secret seed, not as a public key"),
  },
  examples: [
    { does: "sign with an SSH key", line: "key import root ~/.ssh/id_ed25519" },
    { does: "name another team's agent", line: "key import reviewer reviewer.pub" },
  ],
  exits: { 0: "the key was imported" },
  async run({ passphraseFile, seed = false }, [name = "", source = ""], out) {
    checkFree(name);
    const key = await readKeyText(KEY.parse(source), "secret");
    const [publicKey, secret] =
      seed || looksSecret(key.text)
        ? await importSecret(key, seed, passphraseFile)
        : [usable(await identityIn(key)).publicKey];
    if (!publicKey)
      throw usage("a did:agent: identifier is a hash, and the key cannot be had from it", "import the public key");
    storeKey(name, publicKey, secret);
    out.result({ name, did: didOf(publicKey), public_key: publicKey, secret: secret !== undefined }, () => [
      didOf(publicKey),
    ]);
    out.note(`imported ${name}, a ${secret ? "secret" : "public"} key`);
    return 0;
  },
});
