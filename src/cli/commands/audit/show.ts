import { recordDetailOf } from "../../../audit/queries/record-detail.js";
import { within } from "../../../core/base/refusal.js";
import { AUDIT_FLAGS, LOG } from "../../flags/audit.js";
import { COUNT } from "../../flags/values.js";
import { defineCommand, usage } from "../../framework/command.js";
import { storyJson, storyLines } from "../../views/story.js";
import { AUDIT_EXITS, answered, withAudit } from "./shared.js";

export const auditShow = defineCommand({
  name: "audit show",
  summary: "Show one record, and who authorised it, hop by hop",
  operands: [{ syntax: "<number>", help: "the record's number, as audit log gives it" }, LOG],
  flags: AUDIT_FLAGS,
  examples: [{ does: "who was behind this call?", line: "audit show 3" }],
  exits: AUDIT_EXITS,
  async run(flags, [number = "", ...logs], out) {
    const seq = within("the record's number", () => COUNT.parse(number));
    const { result, story } = await withAudit(flags, logs, (audit) => recordDetailOf(audit, seq));
    if (!story && !result.error) throw usage(`there is no record ${seq}: the log has ${result.records}`);
    if (story && !out.json) out.print(...storyLines(story, out.who));
    return answered(result, story ? storyJson(story, out.who) : {}, out);
  },
});
