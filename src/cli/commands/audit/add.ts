import { usage } from "../../../core/index.js";
import { type Carried, parseStatements } from "../../../oversight/index.js";
import { nameOf, readText } from "../../../system/index.js";
import { GATE_FLAGS } from "../../flags/gate.js";
import { RECORDER_FLAGS, withGateToRecord } from "../../flags/ledger.js";
import { LEDGER_ROOT } from "../../flags/verifier.js";
import { defineCommand } from "../../framework/command.js";
import { ledgerJson } from "../../views/recorded.js";

const VERDICTS = { in_force: "is in force, but", none: "has no effect here:", unknown: "may have no effect here:" };

function summary(statements: readonly Carried[], place: string): string {
  const count = (test: (statement: Carried) => boolean): number => statements.filter(test).length;
  const counts = [
    [count(({ effect, record }) => effect === "in_force" && record !== null), "recorded and in force"],
    [count(({ effect, record }) => effect === "in_force" && record === null), "there already"],
    [count(({ effect }) => effect === "none"), "with no effect"],
    [count(({ effect }) => effect === "unknown"), "of unknown effect"],
  ] as const;
  const parts = counts.filter(([number]) => number > 0).map(([number, words]) => `${number} statement(s) ${words}`);
  return `the ledger at ${place}: ${parts.join(", ") || "unchanged"}`;
}

export const auditAdd = defineCommand({
  name: "audit add",
  summary: "Record revocations, approvals, assessments, pauses or resumes that were signed elsewhere",
  details:
    "Each then counts at every gate of the ledger, where its signer has the standing. It warns of each one that has no effect, and says why. One that the ledger has already adds no record.",
  operands: [{ syntax: "<file>", help: "a statement, a list of them, or - for stdin", completes: "file" }],
  flags: { root: LEDGER_ROOT, ...RECORDER_FLAGS, ...GATE_FLAGS },
  examples: [{ does: "bring in what an offline root revoked", line: "audit add revoked.jsonl" }],
  exits: {
    0: "the ledger is up to date with the file; a warning names each statement that has no effect",
    1: "one is malformed, was altered, or is a pause by a key that may not pause; nothing was recorded",
  },
  async run(flags, [path = ""], out) {
    const text = await readText(path);
    if (text.trim() === "") throw usage(`${nameOf(path)} is empty, which is how a failed download leaves a list`);
    const signed = parseStatements(text, nameOf(path));
    return withGateToRecord(flags, async (gate) => {
      const statements = await gate.carry(signed);
      if (statements.length === 0) out.warn(`${nameOf(path)} holds no statement to record`);
      for (const { kind, id, effect, why } of statements) {
        if (why) out.warn(`${kind} ${id.slice(0, 12)} ${VERDICTS[effect]} ${out.who.within(why)}`);
      }
      const records = statements.flatMap(({ record }) => record ?? []);
      out.result({ records, statements, ...ledgerJson(gate.ledger) });
      out.note(summary(statements, gate.ledger.place));
      return 0;
    });
  },
});
