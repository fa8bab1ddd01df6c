import { extendGrant, readGrantFile, suggestGrant } from "../../../grants/index.js";
import { WENT_AHEAD } from "../../../ledger/index.js";
import { NAMES, PROJECT_FLAG } from "../../flags/grant.js";
import { OUTPUT_FLAG } from "../../flags/signer.js";
import { FILE } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { many, needing, one } from "../../framework/flag.js";
import { deliver } from "../../io/save.js";
import { CALLS_FLAGS, readCalls } from "./shared.js";
export const grantSuggest = defineCommand({
  name: "grant suggest",
  summary: "Print a grant file that allows some calls, and little else",
  details:
    "Each rule is a guess, with a comment that says why. From a ledger or a log it learns the calls that went ahead, unless --verdict chooses others. It never learns a call that an ask or deny entry stopped. Review the file before you sign it.",
  flags: {
    read: many<string>(NAMES, "actions that only read: allow them with any arguments, whether or not they were seen"),
    grant: one(FILE, "extend this grant file, with its entries and comments kept, in place of starting one"),
    project: needing("grant", PROJECT_FLAG.project),
    ...CALLS_FLAGS,
    ...OUTPUT_FLAG,
  },
  examples: [
    { does: "from what a guard observed", line: "grant suggest --agent coder --read read_text_file -o coder.yaml" },
    { does: "add to a grant", line: "grant suggest --grant coder.yaml --agent coder -o coder.yaml" },
    { does: "from a file of calls", line: "grant suggest --calls calls.jsonl --read status,logs" },
  ],
  exits: { 0: "the grant was written" },
  async run(flags, _operands, out) {
    const { read, project } = flags;
    const file = flags.grant === undefined ? undefined : await readGrantFile(flags.grant, { project });
    const calls = await readCalls(flags, out, WENT_AHEAD);
    const grant = file ? await extendGrant(file, calls, { read, project }) : suggestGrant(calls, { read });
    await deliver(flags.output, out, grant);
    out.result({ grant, calls: calls.length, file: flags.output });
    out.note(`suggested from ${calls.length} call(s); review it before you sign it`);
    return 0;
  },
});
