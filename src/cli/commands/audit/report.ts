import { usage } from "../../../core/index.js";
import { hashOfInput, isSameFile, nameOf } from "../../../system/index.js";
import { AUDIT_FLAGS, FAIL_ON_FLAG, LOGS, SELECTION_FLAGS, selectionOf } from "../../flags/audit.js";
import { OUTPUT_FLAG } from "../../flags/signer.js";
import { FILE } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { one } from "../../framework/flag.js";
import { isFile, save } from "../../io/save.js";
import { AUDIT_EXITS, answered, withAudit } from "./shared.js";
import { beliefIdAt } from "./trace.js";

export const auditReport = defineCommand({
  name: "audit report",
  summary: "Write the audit as one HTML page",
  details:
    "The page leads with what happened and what to do next. It then gives a timeline, the delegation graph, findings and a table of records, and uses no network. It shows verified records only. Of a large log it shows a part, and says what it left out. With --run it leads with the work of that run. --run, --agent and --since narrow the page, but the whole log is still verified and decides the exit status.",
  operands: [LOGS],
  flags: {
    ...OUTPUT_FLAG,
    ...SELECTION_FLAGS,
    trace: one({ ...FILE, name: "input" }, "also draw the calls downstream of this file, or of this SHA-256"),
    ...AUDIT_FLAGS,
    ...FAIL_ON_FLAG,
  },
  examples: [
    { does: "see what the latest run did", line: "audit report --run last -o report.html" },
    { does: "report on the home's ledger", line: "audit report --root root -o report.html" },
    {
      does: "show how a poisoned page spread, from an exported log",
      line: "audit report custody.jsonl --recorder recorder --trace page.html -o report.html",
    },
  ],
  exits: { ...AUDIT_EXITS, 1: `${AUDIT_EXITS[1]}; the page is written, and says so` },
  async run(flags, logs, out) {
    const { output, trace, checkpoint = [] } = flags;
    if (!isFile(output) && (out.json || process.stdout.isTTY)) throw usage("name the page's file with -o");
    if (isFile(output) && [logs, checkpoint, trace ?? []].flat().some((input) => isSameFile(output, input))) {
      throw usage(`${nameOf(output)} is one of the inputs, and will not be overwritten`);
    }
    const input = trace === undefined ? undefined : await hashOfInput(trace);
    const belief = trace === undefined ? undefined : await beliefIdAt(trace);
    const selection = await selectionOf(flags);
    const { gatherReport, pageOf } = await import("../../../audit/report/index.js");
    const { result, headline, part } = await save(output, out, async (write) => {
      const report = await withAudit(flags, logs, (audit) =>
        gatherReport(audit, { nameOf: out.who.of, now: Date.now() }, { selection, input, alias: belief }),
      );
      await write(pageOf(report));
      return report;
    });
    const { records, finding_counts, not_checked } = result;
    const source = part ? `${part.records} of ${records}` : records;
    if (isFile(output)) out.note(`wrote ${nameOf(output)}, from ${source} verified record(s)`);
    const selected = part && { selected: { records: part.records, run: part.run?.id ?? null } };
    return answered(result, { output, records, ...selected, finding_counts, not_checked, headline }, out, not_checked);
  },
});
