import { recordDetailOf } from "../../../audit/index.js";
import { usage, within } from "../../../core/index.js";
import { AUDIT_FLAGS, LOG } from "../../flags/audit.js";
import { COUNT } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { detailJson, detailLines } from "../../views/record-detail.js";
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
    const { result, detail } = await withAudit(flags, logs, (audit) => recordDetailOf(audit, seq));
    if (!detail && !result.error) throw usage(`there is no record ${seq}: the log has ${result.logs[0]?.records}`);
    if (detail && !out.json) out.print(...detailLines(detail, out.who));
    return answered(result, detail ? detailJson(detail, out.who) : {}, out);
  },
});
