/** Making an evidence file from an audit of one log. */

import { closedOptions } from "../../core/base/options.js";
import { attempt, Refusal } from "../../core/base/refusal.js";
import { escapeControls } from "../../core/base/text.js";
import { usage } from "../../core/base/usage.js";
import type { Signer } from "../../core/crypto/identity.js";
import { writeJson } from "../../core/json/write.js";
import { noteOf, signCheckpoint } from "../../ledger/tree/checkpoint.js";
import { type Audit, prunedGaps } from "../check/audit.js";
import type { LogSummary } from "../check/log-audit.js";
import type { Problem } from "../check/problem.js";
import type { Filter } from "../queries/rows.js";
import { checkFilter } from "../queries/rows.js";
import { EvidenceBuilder, tooMuchEvidence } from "./evidence.js";
import { checkEvidence } from "./evidence-check.js";

export interface EvidenceOptions {
  readonly filter: Filter;
  readonly redact?: boolean;
  /** Gives the recorder, to sign a checkpoint now. It is asked only if the audit was given none that the log matches. */
  recorder(): Promise<Signer>;
}

export type ExportedEvidence =
  | {
      readonly text: string;
      /** How many records it holds, and how many of those the filter chose. */
      readonly records: number;
      readonly chosen: number;
      /** Chosen records that are newer than the checkpoint, and were left out. */
      readonly later: number;
      readonly checkpoint: number;
      /** Says where the log starts, if it was pruned. */
      readonly gaps: readonly string[];
      readonly error?: undefined;
    }
  | { readonly error: Problem; readonly of: "log" | "evidence" };

const checkOptions = closedOptions<EvidenceOptions>("the evidence's options", {
  filter: "any",
  redact: "any",
  recorder: "any",
});

/** Runs the audit, and checks the file that it makes as its reader will. */
export async function exportEvidence(audit: Audit, options: EvidenceOptions): Promise<ExportedEvidence> {
  checkOptions(options);
  checkFilter(options.filter);
  audit.rewind();
  const builder = new EvidenceBuilder(audit, options.filter, options.redact ?? false);
  const result = await audit.run({ onRecord: (reviewed) => builder.take(reviewed) });
  if (result.error) return { error: result.error, of: "log" };
  const { checkpoint, verified, ledger, tree_root } = result.logs[0] as LogSummary;
  const size = checkpoint ?? verified;
  const chosen = builder.chosenAfter(0);
  const later = builder.chosenAfter(size);
  const gaps = prunedGaps(result.logs);
  if (chosen === later)
    throw usage(later > 0 ? "every chosen record is newer than the checkpoint" : "no record matches", gaps[0]);

  const given = audit.logs[0]?.sequence.own().find((own) => own.size === size);
  const note = given
    ? noteOf(given)
    : signCheckpoint(await options.recorder(), ledger as string, { size, root: tree_root });
  const text = `${escapeControls(writeJson(await builder.build(note, size)))}\n`;
  const checked = attempt(() => checkEvidence(text, { ...audit.options, checkpoints: [] }));
  if (checked instanceof Refusal) throw tooMuchEvidence();
  if (checked.error) return { error: checked.error, of: "evidence" };
  return { text, records: checked.records.length, chosen: chosen - later, later, checkpoint: size, gaps };
}
