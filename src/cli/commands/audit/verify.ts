import { summarise } from "../../audit/summarise.js";
import { AUDIT_FLAGS, FAIL_ON_FLAG, LOGS } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import { AUDIT_EXITS } from "./shared.js";

export const auditVerify = defineCommand({
  name: "audit verify",
  summary: "Check custody logs, or an evidence file, with public keys alone",
  details:
    "An edited, removed, inserted or reordered record is named by its number. Only a checkpoint can show a cut tail or a rewritten history. Logs that are checked together show a proof that was spent at two gates.",
  operands: [LOGS],
  flags: { ...AUDIT_FLAGS, ...FAIL_ON_FLAG },
  examples: [
    { does: "check an exported log", line: "audit verify custody.jsonl --root root --recorder recorder" },
    {
      does: "and that it was not cut or rewritten",
      line: "audit verify custody.jsonl --root root.pub --recorder gate.pub --checkpoint monday.checkpoint",
    },
  ],
  exits: AUDIT_EXITS,
  run: summarise,
});
