import { diffFiles } from "../../../grants/index.js";
import { PROJECT_FLAG } from "../../flags/grant.js";
import { findIdentity } from "../../flags/keys.js";
import { defineCommand, signTyped } from "../../framework/command.js";
import { differenceLines } from "../../views/difference.js";

export const grantDiff = defineCommand({
  name: "grant diff",
  summary: "Show what a changed grant or a new token gains and loses",
  details:
    "It needs no key. It covers every limit and rule, and who may approve. Where it cannot be sure, it counts a change as a gain. Each example is a call that the verifier treats differently.",
  operands: [
    { syntax: "<old>", help: "a grant file or a token; - is stdin", completes: "file" },
    { syntax: "<new>", help: "a grant file or a token", completes: "file" },
  ],
  flags: PROJECT_FLAG,
  examples: [
    { does: "does the new grant allow more than the token in use?", line: "grant diff coder.token coder.yaml" },
  ],
  exits: { 0: "the new one allows nothing more", 1: "it allows more, or may" },
  async run(flags, [old = "", next = ""], out) {
    const diff = await signTyped(() => diffFiles([old, next], findIdentity, { project: flags.project }));
    if (!out.json) out.print(...differenceLines(diff, out.who));
    if (diff.gained.length > 0)
      return out.fail({ kind: "Findings", code: "grant_widened", message: "the new one allows more, or may" }, diff);
    out.result(diff);
    out.note("the new one allows nothing more");
    return 0;
  },
});
