import { importKey } from "../../../keys/index.js";
import { FILE, KEY, text } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { one, toggle } from "../../framework/flag.js";
import { askPassphrase, newPassphrase } from "../../io/passphrase.js";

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
    signer: one(
      text("command"),
      "sign for this public key with a command: the bytes go to its stdin, and it prints hex or base64",
    ),
    seed: toggle("read 64 hex digits as a secret seed, not as a public key"),
  },
  examples: [
    { does: "sign with an SSH key", line: "key import root ~/.ssh/id_ed25519" },
    { does: "sign with a key in a KMS", line: "key import root root.pem --signer /usr/local/bin/kms-sign" },
    { does: "name another team's agent", line: "key import reviewer reviewer.pub" },
  ],
  exits: { 0: "the key was imported" },
  async run({ passphraseFile, signer, seed = false }, [name = "", source = ""], out) {
    const { did, publicKey, secret } = await importKey(name, KEY.parse(source), {
      isSeed: seed,
      signer,
      unlock: (place) => askPassphrase(place, passphraseFile),
      lock: () => newPassphrase(passphraseFile, true),
    });
    out.result({ name, did, public_key: publicKey, secret }, () => [did]);
    out.note(
      `imported ${name}, a ${secret ? "secret" : "public"} key${signer ? `, whose signer command will run in ${process.cwd()}` : ""}`,
    );
    return 0;
  },
});
