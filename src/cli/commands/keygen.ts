import { checkFree, createKey, pathsOf } from "../../keys/index.js";
import { FILE } from "../flags/values.js";
import { defineCommand, excludes } from "../framework/command.js";
import { one, toggle } from "../framework/flag.js";
import { newPassphrase } from "../io/passphrase.js";

export const keygen = defineCommand({
  name: "keygen",
  summary: "Make a key, and print its DID",
  details:
    "Writes NAME.key, the secret, and NAME.pub to the home. It never overwrites a key. On a terminal it offers a passphrase.",
  operands: [{ syntax: "<name>", help: "what to call the key" }],
  flags: {
    passphraseFile: one(FILE, "encrypt the secret with the passphrase in this file"),
    noPassphrase: toggle("do not offer a passphrase"),
    output: one({ ...FILE, name: "folder" }, "write the two files to this folder, not to the home", "o"),
  },
  examples: [
    { does: "a key for the person who authorises", line: "keygen root" },
    { does: "an encrypted key, from a script", line: "keygen deployer --passphrase-file passphrase.txt" },
  ],
  exits: { 0: "the key was made" },
  async run(flags, [name = ""], out) {
    excludes(flags, "passphraseFile", "noPassphrase");
    checkFree(name, flags.output);
    const passphrase = await newPassphrase(flags.passphraseFile, !flags.noPassphrase);
    const { did, publicKey } = await createKey(name, { passphrase, folder: flags.output });
    const paths = pathsOf(name, flags.output);
    const files = { secret_file: paths.secret, public_file: paths.public };
    out.result({ name, did, public_key: publicKey, encrypted: Boolean(passphrase), ...files }, () => [did]);
    out.note(`wrote ${paths.secret}, which is secret, and ${name}.pub beside it`);
    return 0;
  },
});
