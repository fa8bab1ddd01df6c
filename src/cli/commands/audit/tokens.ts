import { tokensOf } from "../../../audit/index.js";
import { AUDIT_FLAGS, LOGS } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import { toggle } from "../../framework/flag.js";
import { tokenJson, tokenLines } from "../../views/tokens.js";
import { AUDIT_EXITS, answered, withAudit } from "./shared.js";

export const auditTokens = defineCommand({
  name: "audit tokens",
  summary: "List the tokens that are live now",
  details:
    "A token that is paused, or has yet to start, is listed too. One that was signed with --no-record, or recorded somewhere else, shows only once it is used here.",
  operands: [LOGS],
  flags: { all: toggle("add the dead ones, with the cause"), ...AUDIT_FLAGS },
  examples: [{ does: "who can do what just now?", line: "audit tokens" }],
  exits: AUDIT_EXITS,
  async run(flags, logs, out) {
    const { result, tokens: all } = await withAudit(flags, logs, (audit) => tokensOf(audit, Date.now()));
    const tokens = all.filter(({ isLive }) => flags.all || isLive);
    if (!out.json && tokens.length > 0) out.print(...tokenLines(tokens, out.who));
    const dead = all.length - tokens.length;
    if (tokens.length === 0 || dead > 0)
      out.note(`${tokens.length} live token(s)${dead > 0 ? `; --all adds ${dead} dead` : ""}`);
    return answered(result, { tokens: tokens.map((token) => tokenJson(token, out.who)) }, out);
  },
});
