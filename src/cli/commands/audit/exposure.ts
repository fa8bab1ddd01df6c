import { exposureOf } from "../../../audit/index.js";
import { AUDIT_FLAGS, LOGS } from "../../flags/audit.js";
import { findIdentity } from "../../flags/keys.js";
import { KEY, PAST } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { one } from "../../framework/flag.js";
import { exposureJson, exposureLines } from "../../views/exposure.js";
import { AUDIT_EXITS, answered, withAudit } from "./shared.js";

export const auditExposure = defineCommand({
  name: "audit exposure",
  summary: "Show what a key did, whom it delegated to, and what they can still do",
  details: "It ends with the command that revokes the key. Tokens that these logs never saw are unknown to it.",
  operands: [{ syntax: "<key>", help: "the key that may have leaked", completes: "key" }, LOGS],
  flags: { since: one(PAST, "when it may have leaked: count only calls from then on"), ...AUDIT_FLAGS },
  examples: [{ does: "the coder's key leaked two days ago", line: "audit exposure coder --since 2d" }],
  exits: AUDIT_EXITS,
  async run(flags, [key = "", ...logs], out) {
    const { did } = await findIdentity(KEY.parse(key));
    const exposure = await withAudit(flags, logs, (audit) =>
      exposureOf(audit, did, { since: flags.since, now: Date.now() }),
    );
    const subject = { did, since: flags.since, who: out.who };
    if (!out.json) for (const line of exposureLines(exposure, subject)) out.print(line);
    return answered(exposure.result, exposureJson(exposure, subject), out);
  },
});
