import { usage } from "../../../core/index.js";
import { PUBLIC_FORMS, publicForms, usable } from "../../../keys/index.js";
import { findIdentity } from "../../flags/keys.js";
import { choice, KEY } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { one } from "../../framework/flag.js";
import { columns } from "../../io/terminal.js";

export const keyShow = defineCommand({
  name: "key show",
  summary: "Print a public key, in the form that another tool needs",
  operands: [{ syntax: "<key>", help: "a name, a file, or the public key itself", completes: "key" }],
  flags: { format: one(choice("form", PUBLIC_FORMS), `print only one of: ${PUBLIC_FORMS.join(", ")}`) },
  examples: [
    { does: "the root's key, to give to a verifier", line: "key show root --format hex" },
    { does: "the DID of an SSH key", line: "key show ~/.ssh/id_ed25519.pub --format did" },
  ],
  exits: { 0: "done" },
  async run({ format }, [key = ""], out) {
    const { publicKey } = usable(await findIdentity(KEY.parse(key)));
    if (!publicKey) throw usage("a did:agent: identifier is a hash, and the key cannot be had from it");
    const forms = publicForms(publicKey);
    const { did, pem, jwk, "did-key": did_key, "did-document": did_document } = forms;
    out.result({ did, public_key: publicKey, did_key, pem, jwk, did_document }, () => {
      if (!format) return columns((["did", "hex", "did-key"] as const).map((name) => [name, forms[name] as string]));
      const form = forms[format];
      return (typeof form === "string" ? form.trimEnd() : JSON.stringify(form, null, 2)).split("\n");
    });
    return 0;
  },
});
