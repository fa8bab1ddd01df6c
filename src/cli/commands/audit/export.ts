import { withSources } from "../../../audit/check/log-file.js";
import { exportEvidence } from "../../../audit/evidence/export.js";
import { exportLog } from "../../../audit/evidence/transfer.js";
import { AUDIT_FLAGS, FILTER_FLAGS, LOG } from "../../flags/audit.js";
import { OUTPUT_FLAG, SIGNER_FLAGS } from "../../flags/signer.js";
import { defineCommand, usage } from "../../framework/command.js";
import { longName, toggle } from "../../framework/flag.js";
import { isFile, save } from "../../io/save.js";

export const auditExport = defineCommand({
  name: "audit export",
  summary: "Write the ledger out as a custody log, or chosen records as evidence",
  details:
    "A log is every record, one a line, as it stands. Evidence is the chosen records with their tokens, outcomes, inclusion proofs and a checkpoint: the largest --checkpoint given, or else one that the recorder signs now. Check either with audit verify.",
  operands: [LOG],
  flags: {
    ...OUTPUT_FLAG,
    redact: toggle("drop arguments and messages; the records still verify"),
    evidence: toggle("write only the records that the filters choose, with proof that they are in the log"),
    ...FILTER_FLAGS,
    ...AUDIT_FLAGS,
    passphraseFile: SIGNER_FLAGS.passphraseFile,
  },
  examples: [
    { does: "the whole log", line: "audit export -o custody.jsonl" },
    {
      does: "one agent's records, for an outsider",
      line: "audit export --agent coder --evidence --redact -o case.json",
    },
  ],
  exits: { 0: "it was written", 1: "evidence was asked of a log that fails its audit" },
  async run(flags, logs, out) {
    if (out.json && !isFile(flags.output)) throw usage("with --json, name the file to write with -o");
    if (flags.evidence) return exportEvidence(flags, logs, out);
    const filter = [...Object.keys(FILTER_FLAGS), "checkpoint", "audited"].find((name) => name in flags);
    if (filter) throw usage(`${longName(filter)} needs --evidence: a log with records left out would not verify`);
    const records = await withSources(flags, logs, ({ sources: [source] }) =>
      save(flags.output, out, async (write) => (source ? exportLog(source, write, flags.redact) : 0)),
    );
    out.result({ records, file: flags.output });
    out.note(`exported ${records} record(s) as they stand; trustchain audit verify checks them`);
    return 0;
  },
});
