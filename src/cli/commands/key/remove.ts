import { quote, Refusal, usage } from "../../../core/index.js";
import { listKeys, RECORDER, removeKey } from "../../../keys/index.js";
import { defineCommand } from "../../framework/command.js";
import { toggle } from "../../framework/flag.js";
import { confirm } from "../../io/prompts.js";
import { isInteractive } from "../../io/terminal.js";
export const keyRemove = defineCommand({
  name: "key remove",
  summary: "Delete a key from the home",
  details: "It asks before it deletes a secret. It revokes nothing, and leaves a key in ssh-agent or a KMS as it is.",
  operands: [{ syntax: "<name>", help: "the key's name in the home", completes: "key" }],
  flags: { yes: toggle("delete a secret without asking", "y") },
  examples: [{ does: "forget a key", line: "key remove coder" }],
  exits: { 0: "it was removed" },
  async run({ yes }, [name = ""], out) {
    const key = listKeys().find((stored) => stored.name === name);
    if (!key) throw usage(`the home has no key named ${quote(name)}`, "trustchain key list shows the names");
    if (key.secret && !yes) {
      if (!isInteractive())
        throw usage(`${name} has a secret, and there is no terminal to ask on`, "give --yes to delete it for good");
      const stop = new Refusal("cancelled", "cancelled; nothing was deleted");
      if (!(await confirm(`Delete the secret key ${name} for good?`, stop))) throw stop;
    }
    out.result({ name, did: key.did, secret: key.secret, files: removeKey(name) });
    out.note(`removed ${name}${key.did ? ` (${key.did})` : ""}; what it signed still holds, unless you revoke it`);
    if (name === RECORDER)
      out.warn("the next record will be signed by a new recorder; an audit of earlier ones needs the DID above");
    return 0;
  },
});
