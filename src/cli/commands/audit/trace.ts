import { statSync } from "node:fs";
import { type Step, traceOf } from "../../../audit/index.js";
import { caught, openBelief, Refusal } from "../../../core/index.js";
import { hashOfInput } from "../../../system/index.js";
import { AUDIT_FLAGS, LOGS } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import { readDocumentWith } from "../../io/documents.js";
import { type Line, styled } from "../../io/terminal.js";
import type { Names } from "../../views/names.js";
import { recordPlace, rowLine, TABLE_HEAD } from "../../views/rows.js";
import { AUDIT_EXITS, answered, noteGaps, withAudit } from "./shared.js";

function stepLine(step: Step, who: Names, several: boolean): Line {
  const { distance, after } = step;
  const how =
    distance === 0 ? "produced it" : after ? `relied on record ${recordPlace(after, several)}` : "relied on it";
  return rowLine({ ...step, detail: how }, who, several);
}

/** A call cites a belief by its id, which stays the same however its file is saved. Any other file has none. */
async function beliefIdAt(path: string): Promise<string | undefined> {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const belief = isFile ? await caught(readDocumentWith(path, openBelief)) : undefined;
  return belief instanceof Refusal ? undefined : belief?.id;
}

export const auditTrace = defineCommand({
  name: "audit trace",
  summary: "List every call downstream of an input",
  details:
    "It follows what calls declared with invoke --input or --belief, or through mcp sign, and the hashes of their outputs. An input that nobody declared cannot be traced.",
  operands: [
    { syntax: "<input>", help: "the poisoned file or its SHA-256, or a belief's file or id", completes: "file" },
    LOGS,
  ],
  flags: AUDIT_FLAGS,
  examples: [{ does: "who acted on this page?", line: "audit trace page.html" }],
  exits: AUDIT_EXITS,
  async run(flags, [given = "", ...logs], out) {
    const [input, belief] = [await hashOfInput(given), await beliefIdAt(given)];
    const { result, calls } = await withAudit(flags, logs, (audit) => traceOf(audit, input, belief));
    const downstream = calls.filter(({ distance }) => distance > 0);
    const agents = [...new Set(downstream.flatMap(({ agent }) => agent ?? []))];
    const not_checked = [
      "inputs that no call declared: this covers declared inputs only",
      ...(result.logs.some(({ counts }) => counts?.redacted) ? ["the inputs of redacted calls"] : []),
      ...(result.logs.some(({ counts }) => counts?.erased) ? ["the inputs of erased calls"] : []),
    ];
    if (!out.json) {
      out.print([
        styled("bold", `${downstream.length} call(s) by ${agents.length} agent(s)`),
        ` are downstream of ${input}`,
      ]);
      if (calls.length > 0) out.print("", TABLE_HEAD);
      for (const step of calls) out.print(stepLine(step, out.who, logs.length > 1));
    }
    noteGaps(not_checked, out);
    return answered(result, { input, agents, calls, not_checked }, out);
  },
});
