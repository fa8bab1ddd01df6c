import { statSync } from "node:fs";
import { type Step, traceOf } from "../../../audit/index.js";
import { caught, openBelief, Refusal } from "../../../core/index.js";
import { hashOfInput } from "../../../system/index.js";
import { AUDIT_FLAGS, LOGS } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import { readDocumentWith } from "../../io/documents.js";
import { type Line, styled } from "../../io/terminal.js";
import type { Names } from "../../views/names.js";
import { recordPlace, rowLine, tableHead } from "../../views/rows.js";
import { AUDIT_EXITS, answered, withAudit } from "./shared.js";

function causeOf({ distance, after, cites }: Step, several: boolean): string {
  if (distance === 0) return "produced it";
  if (after) return `relied on record ${recordPlace(after, several)}`;
  return cites === null ? "its inputs are gone" : "relied on it";
}

function stepLine(step: Step, who: Names, several: boolean): Line {
  return rowLine({ ...step, detail: causeOf(step, several) }, who, several);
}

/** A call cites a belief by its id, which stays the same however its file is saved. Any other file has none. */
export async function beliefIdAt(path: string): Promise<string | undefined> {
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
    const input = await hashOfInput(given);
    const belief = await beliefIdAt(given);
    const { result, calls, complete, gaps, possible } = await withAudit(flags, logs, (audit) =>
      traceOf(audit, input, belief),
    );
    const downstream = calls.filter(({ distance }) => distance > 0);
    const agents = [...new Set(downstream.flatMap(({ agent }) => agent ?? []))];
    const not_checked = ["inputs that no call declared: this covers declared inputs only", ...gaps];
    if (!out.json) {
      const found = `${complete ? "" : "at least "}${downstream.length} call(s) by ${agents.length} agent(s)`;
      out.print(
        complete || downstream.length > 0
          ? [styled("bold", found), ` are downstream of ${input}`]
          : [styled("yellow", "this trace is incomplete, and cannot tell"), ` what is downstream of ${input}`],
      );
      if (calls.length > 0) out.print("", tableHead(out.who));
      for (const step of calls) out.print(stepLine(step, out.who, logs.length > 1));
      if (possible.length > 0)
        out.print("", [styled("bold", `${possible.length} call(s) may be downstream`)], tableHead(out.who));
      for (const step of possible) out.print(stepLine(step, out.who, logs.length > 1));
    }
    return answered(result, { input, agents, calls, complete, possible, not_checked }, out, not_checked);
  },
});
