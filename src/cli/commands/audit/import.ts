import { importLog } from "../../../audit/index.js";
import { placeOf } from "../../../ledger/index.js";
import { homeLedger } from "../../../system/index.js";
import { FAIL_ON_FLAG, OWN_AUDIT_FLAGS } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import { noteGaps, withAudit } from "./shared.js";

export const auditImport = defineCommand({
  name: "audit import",
  summary: "Move a custody log into an empty ledger",
  details:
    "The log is audited first, and goes in whole or not at all. What it spent stays spent. Stop the old ledger's gates before exporting it, or the two will go on apart.",
  operands: [{ syntax: "<log>", help: "the custody log, or - for stdin", completes: "file" }],
  flags: { ...OWN_AUDIT_FLAGS, ...FAIL_ON_FLAG },
  examples: [
    {
      does: "move to PostgreSQL",
      line: "audit import custody.jsonl --recorder recorder --ledger postgres://gate@db.example.com/custody",
    },
  ],
  exits: { 0: "the log was imported", 1: "it fails its audit; nothing was written" },
  async run(flags, logs, out) {
    const location = flags.ledger ?? homeLedger();
    const result = await withAudit(flags, logs, (audit) => importLog(audit, location));
    if (result.error) return out.fail(result.error, result);
    out.result({ ...result, place: placeOf(location) });
    out.note(`imported ${result.records} record(s) into ${placeOf(location)}`);
    noteGaps(result.not_checked, out);
    return 0;
  },
});
