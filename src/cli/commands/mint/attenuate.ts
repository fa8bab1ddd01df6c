import { refuseInRun } from "../../flags/in-run.js";
import { MINT_FLAGS } from "../../flags/mint.js";
import { defineCommand } from "../../framework/command.js";
import { readToken } from "../../io/documents.js";
import { mint } from "./shared.js";

export const attenuate = defineCommand({
  name: "attenuate",
  summary: "Pass a token on, or keep it, with fewer rights",
  details:
    "The new link adds limits to its parent's, and cannot lift any. Without --key, the home's key for the token's holder signs.",
  operands: [
    { syntax: "<token>", help: "the parent token: a file, its compact form, or - for stdin", completes: "file" },
  ],
  flags: MINT_FLAGS,
  examples: [
    {
      does: "let a sub-agent read one service's status",
      line: "attenuate coder.token --key coder --to sub --action status --resource staging/web --ttl 30m -o sub.token",
    },
  ],
  exits: {
    0: "the token was written",
    1: "it would widen the parent, or the parent is not valid; nothing was written",
  },
  async run(flags, [token = ""], out) {
    refuseInRun("attenuate", "make the narrower token outside the run");
    return mint(flags, await readToken(token), out);
  },
});
