/** This folder has the `key` commands, which manage the keys in the home. */

import { locateKeys, type Whereabouts } from "../../../keys/index.js";
import { keysFolder } from "../../../system/index.js";
import { defineCommand } from "../../framework/command.js";
import { columns } from "../../io/terminal.js";

const PLACES: Readonly<Record<Whereabouts, string>> = {
  file: "can sign: its secret is in a file",
  "encrypted-file": "can sign: its secret is in an encrypted file",
  command: "can sign: through a signer command",
  "ssh-agent": "can sign: its secret is in ssh-agent",
  elsewhere: "public only",
};

export const keyList = defineCommand({
  name: "key list",
  summary: "List the keys in the home, and where each secret is",
  flags: {},
  examples: [{ does: "names and DIDs", line: "key list" }],
  exits: { 0: "done" },
  async run(_flags, _operands, out) {
    const keys = await locateKeys();
    const rows = keys.map(({ name, did, where }) => [
      name,
      did ?? `(${name}.pub is missing or damaged)`,
      PLACES[where],
    ]);
    out.result({ folder: keysFolder(), keys }, () => columns(rows));
    if (keys.length === 0) out.note(`there are no keys in ${keysFolder()}; make one with trustchain keygen root`);
    return 0;
  },
});
