/** What `audit export --evidence` does. */

import { withAudit } from "../../cli/commands/audit/shared.js";
import { type AuditFlags, type FILTER_FLAGS, filterOf } from "../../cli/flags/audit.js";
import { usage } from "../../cli/framework/command.js";
import type { Given } from "../../cli/framework/flag.js";
import { jsonLine, type Output } from "../../cli/io/output.js";
import { deliver } from "../../cli/io/save.js";
import { attempt, Refusal } from "../../core/base/refusal.js";
import { findSigner } from "../../keys/find.js";
import { RECORDER } from "../../keys/store.js";
import { noteOf, signCheckpoint } from "../../ledger/tree/checkpoint.js";
import type { LogSummary } from "../check/log-audit.js";
import { EvidenceBuilder, tooMuchEvidence } from "./evidence.js";
import { checkEvidence } from "./evidence-check.js";

type ExportFlags = AuditFlags &
  Given<typeof FILTER_FLAGS> & { output?: string; redact?: boolean; passphraseFile?: string };

async function signNow(flags: ExportFlags, { ledger, verified, tree_root }: LogSummary): Promise<string> {
  const recorder = await findSigner(flags.recorder?.[0] ?? { text: RECORDER }, flags.passphraseFile).catch(
    (error: Error) => {
      const hint = "give --checkpoint FILE, or export where the recorder's secret key is";
      throw usage(`evidence needs a checkpoint, and none can be signed here: ${error.message}`, hint);
    },
  );
  return signCheckpoint(recorder, ledger as string, { size: verified, root: tree_root });
}

export async function exportEvidence(flags: ExportFlags, logs: readonly string[], out: Output): Promise<number> {
  const filter = await filterOf(flags);
  // A wrongly allowed call is the very thing that evidence is for.
  return withAudit({ ...flags, failOn: ["none"] }, logs, async (audit) => {
    const builder = new EvidenceBuilder(audit, filter, flags.redact ?? false);
    const result = await audit.run({ onRecord: (reviewed) => builder.take(reviewed) });
    if (result.error) return out.fail(result.error);
    const log = result.logs[0] as LogSummary;
    const size = log.checkpoint ?? log.verified;
    const [chosen, later] = [builder.chosenAfter(0), builder.chosenAfter(size)];
    if (chosen === later)
      throw usage(later > 0 ? "every chosen record is newer than the checkpoint" : "no record matches");
    const given = audit.logs[0]?.sequence.own().find((checkpoint) => checkpoint.size === size);
    const text = jsonLine(await builder.build(given ? noteOf(given) : await signNow(flags, log), size));
    const checked = attempt(() => checkEvidence(text, { ...audit.options, checkpoints: [] }));
    if (checked instanceof Refusal) throw tooMuchEvidence();
    if (checked.error) return out.fail(checked.error, {}, "the evidence would not verify");
    await deliver(flags.output, out, text);
    if (later > 0) out.warn(`${later} chosen record(s) are newer than the checkpoint, and were left out`);
    out.result({ records: checked.records.length, chosen: chosen - later, checkpoint: size, file: flags.output });
    out.note(
      `wrote ${checked.records.length} record(s); anyone with the public keys can check them with trustchain audit verify`,
    );
    return 0;
  });
}
