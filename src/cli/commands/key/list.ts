import { listKeys } from "../../../keys/index.js";
import { keysFolder } from "../../../system/index.js";
import { defineCommand } from "../../framework/command.js";
import { columns } from "../../io/terminal.js";

export const keyList = defineCommand({
  name: "key list",
  summary: "List the keys in the home",
  flags: {},
  examples: [{ does: "names and DIDs", line: "key list" }],
  exits: { 0: "done" },
  async run(_flags, _operands, out) {
    const keys = listKeys();
    const rows = keys.map(({ name, did, secret }) => [
      name,
      did ?? `(${name}.pub is missing or damaged)`,
      secret ? "can sign" : "public only",
    ]);
    out.result({ folder: keysFolder(), keys }, () => columns(rows));
    if (keys.length === 0) out.note(`there are no keys in ${keysFolder()}; make one with trustchain keygen NAME`);
    return 0;
  },
});
