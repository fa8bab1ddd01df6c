import { runsOf } from "../../../audit/index.js";
import { AUDIT_FLAGS, LOGS, SELECTION_FLAGS, selectionOf } from "../../flags/audit.js";
import { defineCommand } from "../../framework/command.js";
import { runTable } from "../../views/runs.js";
import { AUDIT_EXITS, answered, withAudit } from "./shared.js";

export const auditRuns = defineCommand({
  name: "audit runs",
  summary: "List runs, with the latest last",
  details:
    "A run is one sandbox, or one conversation of an agent that has only a hook. Give its id to the --run of audit log or audit report.",
  operands: [LOGS],
  flags: {
    agent: { ...SELECTION_FLAGS.agent, help: "only the runs in which this agent made a call" },
    since: {
      ...SELECTION_FLAGS.since,
      help: "only runs with a call from this time on: a time, a date, or how long ago",
    },
    ...AUDIT_FLAGS,
  },
  examples: [{ does: "the runs of the last day", line: "audit runs --since 1d" }],
  exits: AUDIT_EXITS,
  async run(flags, logs, out) {
    const { agent, since } = await selectionOf(flags);
    const { result, runs } = await withAudit(flags, logs, (audit) => runsOf(audit, { agent, since }));
    if (runs.length > 0 && !out.json) out.print(...runTable(runs, out.who));
    if (runs.length === 0 && !result.error) out.note("no run matches");
    return answered(result, { runs }, out);
  },
});
