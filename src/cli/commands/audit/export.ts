import { exportEvidence, exportLog } from "../../../audit/index.js";
import { type Signer, usage } from "../../../core/index.js";
import { loadRecorder, RECORDER } from "../../../keys/index.js";
import { AUDIT_FLAGS, type AuditFlags, FILTER_FLAGS, filterOf, LOG } from "../../flags/audit.js";
import { unlockedBy } from "../../flags/keys.js";
import { withGateToRecord } from "../../flags/ledger.js";
import { OUTPUT_FLAG, SIGNER_FLAGS } from "../../flags/signer.js";
import { defineCommand } from "../../framework/command.js";
import { type Given, longName, toggle } from "../../framework/flag.js";
import type { Output } from "../../io/output.js";
import { deliver, isFile, save } from "../../io/save.js";
import { noteGaps, withAudit, withSources } from "./shared.js";

type ExportFlags = AuditFlags & Given<typeof FILTER_FLAGS> & { output?: string; redact?: boolean };

async function writeEvidence(flags: ExportFlags, logs: readonly string[], out: Output): Promise<number> {
  const recorder = (): Promise<Signer> =>
    loadRecorder(flags.recorder?.[0] ?? RECORDER, unlockedBy(flags.passphraseFile)).catch((error: Error) => {
      const hint = "give --checkpoint FILE, or export where the recorder's secret key is";
      throw usage(`evidence needs a checkpoint, and none can be signed here: ${error.message}`, hint);
    });
  const options = { filter: await filterOf(flags), redact: flags.redact, recorder };
  const asksGate = flags.gate && logs.length === 0 && !flags.checkpoint;
  const now = asksGate
    ? await withGateToRecord({ ...flags, recorder: undefined }, (gate) => gate.checkpoint())
    : undefined;
  // A wrongly allowed call is the very thing that evidence is for.
  const made = await withAudit({ ...flags, failOn: ["none"], signedNow: now?.checkpoint }, logs, (audit) =>
    exportEvidence(audit, options),
  );
  if (made.error) return out.fail(made.error, {}, made.of === "evidence" ? "the evidence would not verify" : undefined);
  const { text, records, chosen, later, checkpoint, gaps } = made;
  noteGaps(gaps, out);
  await deliver(flags.output, out, text);
  if (later > 0) out.warn(`${later} chosen record(s) are newer than the checkpoint, and were left out`);
  out.result({ records, chosen, checkpoint, file: flags.output });
  out.note(`wrote ${records} record(s); anyone with the public keys can check them with trustchain audit verify`);
  return 0;
}

export const auditExport = defineCommand({
  name: "audit export",
  summary: "Write the ledger out as a custody log, or chosen records as evidence",
  details:
    "A log is every record, one a line, as it stands. That of a pruned ledger starts with a snapshot, unless you give --archive. Evidence is the chosen records with their tokens, outcomes, inclusion proofs and a checkpoint: the largest --checkpoint given, or else one that the recorder signs now. Check either with audit verify.",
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
    if (flags.evidence) return writeEvidence(flags, logs, out);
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
