import {
  type Audit,
  type AuditResult,
  checkEvidence,
  type EvidenceResult,
  type Headline,
  headlineOf,
  SnapshotFolder,
} from "../../../audit/index.js";
import { usage } from "../../../core/index.js";
import { pathsOf, RECORDER } from "../../../keys/index.js";
import { auditsFolder, homeHas, homeLedger, ifHome } from "../../../system/index.js";
import { AUDIT_FLAGS, type AuditFlags, FAIL_ON_FLAG, LOGS } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import type { Output } from "../../io/output.js";
import { type Line, styled } from "../../io/terminal.js";
import { summaryLines } from "../../views/audit.js";
import { rowLine, tableHead } from "../../views/rows.js";
import { AUDIT_EXITS, auditOf, auditOptionsOf, noteArchives, noteGaps, withSources } from "./shared.js";

declare const TRUSTCHAIN_VERSION: string;

/** A gate that runs from this home could write any snapshot there, so such a home keeps none and believes none. */
function snapshotFolderOf({ checkpoint, audited }: AuditFlags, out: Output): SnapshotFolder | undefined {
  const folder = (checkpoint || audited) && ifHome(auditsFolder);
  if (!folder) return undefined;
  if (!homeHas(homeLedger) && !homeHas(() => pathsOf(RECORDER).secret))
    return new SnapshotFolder(folder, TRUSTCHAIN_VERSION);
  if (audited) out.note("the audited checkpoint saves little time in a gate's home; audit from a home of your own");
  return undefined;
}

function evidenceLines({ ok, records, ledger, checkpoint }: EvidenceResult, out: Output): Line[] {
  if (!ok) return [];
  const verdict = `${records.length} record(s) are in the checkpoint of ${ledger} at ${checkpoint} records`;
  return [
    [styled("green", "genuine: "), verdict],
    "",
    tableHead(out.who),
    ...records.map((row) => rowLine(row, out.who)),
  ];
}

async function headed(audit: Audit, out: Output): Promise<AuditResult & { headline: Headline }> {
  const { result, headline } = await headlineOf(audit, { nameOf: out.who.of, now: Date.now() });
  out.note(...(audit.ownSnapshots?.notes ?? []));
  return { ...result, headline };
}

export function summarise(flags: AuditFlags, logs: readonly string[], out: Output): Promise<number> {
  return withSources(
    flags,
    logs,
    async (opened) => {
      if (opened.evidence && (flags.failOn ?? flags.audited))
        throw usage("--fail-on and --audited need a whole log, and this is an evidence file");
      const result = opened.evidence
        ? checkEvidence(opened.evidence, await auditOptionsOf(flags, opened))
        : await auditOf(flags, opened, (audit) => headed(audit, out), snapshotFolderOf(flags, out));
      if (!out.json)
        for (const line of "logs" in result ? summaryLines(result, out.who) : evidenceLines(result, out))
          out.print(line);
      if (result.error) return out.fail(result.error, result);
      out.result(result);
      noteGaps(result.not_checked, out);
      if ("logs" in result) noteArchives(result.logs, out);
      return 0;
    },
    true,
  );
}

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
