import { LIMITS } from "../../../core/base/limits.js";
import { within } from "../../../core/base/refusal.js";
import { openStatement, type Signed, statementShape, typeOf, unknownType } from "../../../core/crypto/statement.js";
import { splitLines } from "../../../core/json/lines.js";
import { parseJson } from "../../../core/json/parse.js";
import { shaped } from "../../../core/json/shape.js";
import { REVOCATION } from "../../../core/statements/revocation.js";
import { SEAL } from "../../../core/statements/revocation-list.js";
import type { Transaction } from "../../../ledger/recorder.js";
import { addStatement, STATEMENT_TYPES, type StatementKind } from "../../../ledger/records/entries.js";
import { nameOf, readText } from "../../../system/files.js";
import { RECORDER_FLAGS, transact } from "../../flags/ledger.js";
import { defineCommand } from "../../framework/command.js";

/** A seal is about one file, and means nothing in a ledger. */
function statementsIn(line: string): [StatementKind, Signed][] {
  const signed = openStatement(shaped(statementShape, parseJson(line), "statement"), "it");
  if (typeOf(signed) === SEAL.type) return [];
  const [kind, type] = Object.entries(STATEMENT_TYPES).find(([, { type }]) => type === typeOf(signed)) ?? [];
  if (!type) throw unknownType(typeOf(signed));
  type.read(signed);
  return [[kind as StatementKind, signed]];
}

export const auditAdd = defineCommand({
  name: "audit add",
  summary: "Record revocations, approvals or assessments that were signed elsewhere",
  details: "Each then counts at every gate of the ledger, where its signer has the standing. All go in, or none does.",
  operands: [{ syntax: "<file>", help: "a statement, a list of them, or - for stdin", completes: "file" }],
  flags: RECORDER_FLAGS,
  examples: [{ does: "bring in what an offline root revoked", line: "audit add revoked.jsonl" }],
  exits: { 0: "they were recorded", 1: "one is malformed or was altered; nothing was recorded" },
  async run(flags, [path = ""], out) {
    const statements = splitLines(await readText(path), LIMITS.bytes).flatMap(({ line, text }) =>
      within(`${nameOf(path)}, line ${line}`, () => statementsIn(text)),
    );
    const addAll = async (transaction: Transaction): Promise<number[]> => {
      const added: number[] = [];
      for (const [kind, signed] of statements) added.push(await addStatement(transaction, kind, signed));
      return added;
    };
    const revocations = statements.flatMap(([kind, signed]) => (kind === "revocation" ? REVOCATION.read(signed) : []));
    const records = await transact(flags, addAll, revocations);
    out.result({ records });
    out.note(`recorded ${records.length} statement(s)`);
    return 0;
  },
});
