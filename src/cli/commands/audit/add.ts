import { parseStatements, storeStatements } from "../../../oversight/index.js";
import { nameOf, readText } from "../../../system/index.js";
import { RECORDER_FLAGS, withAccess } from "../../flags/ledger.js";
import { defineCommand } from "../../framework/command.js";

export const auditAdd = defineCommand({
  name: "audit add",
  summary: "Record revocations, approvals or assessments that were signed elsewhere",
  details: "Each then counts at every gate of the ledger, where its signer has the standing. All go in, or none does.",
  operands: [{ syntax: "<file>", help: "a statement, a list of them, or - for stdin", completes: "file" }],
  flags: RECORDER_FLAGS,
  examples: [{ does: "bring in what an offline root revoked", line: "audit add revoked.jsonl" }],
  exits: { 0: "they were recorded", 1: "one is malformed or was altered; nothing was recorded" },
  async run(flags, [path = ""], out) {
    const statements = parseStatements(await readText(path), nameOf(path));
    const records = await withAccess(flags, (access) => storeStatements(access, statements));
    out.result({ records });
    out.note(`recorded ${records.length} statement(s)`);
    return 0;
  },
});
