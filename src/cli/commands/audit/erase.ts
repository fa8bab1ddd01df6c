import { type Copies, eraseRecord, type Holders } from "../../../audit/retention/index.js";
import { quote, Refusal, usage, within } from "../../../core/index.js";
import { FOLDER } from "../../flags/audit.js";
import { GATE_FLAGS } from "../../flags/gate.js";
import { RECORDER_FLAGS, withGateToRecord } from "../../flags/ledger.js";
import { SIGNER_FLAGS, signerOf } from "../../flags/signer.js";
import { COUNT, text } from "../../flags/values.js";
import { LEDGER_ROOT } from "../../flags/verifier.js";
import { defineCommand } from "../../framework/command.js";
import { one } from "../../framework/flag.js";
import { receiptLines, receiptOf } from "../../views/recorded.js";

const SHOWN = 20;

function listed({ count, records }: Holders): string {
  return `record(s) ${records.slice(0, SHOWN).join(", ")}${count > SHOWN ? ` and ${count - SHOWN} more` : ""}`;
}

function copyWarnings({ same, values }: Copies): string[] {
  return [
    ...(same.count > 0 ? [`the same arguments are still in ${listed(same)}; erase each of them too`] : []),
    ...values.flatMap(({ argument, erasable, signed }) => {
      const what = argument === null ? "its message" : `the value of ${quote(argument)}`;
      return [
        ...(erasable.count > 0 ? [`${what} is also in ${listed(erasable)}`] : []),
        ...(signed.count > 0 ? [`${what} is signed into ${listed(signed)}, and cannot be erased there`] : []),
      ];
    }),
  ];
}

export const auditErase = defineCommand({
  name: "audit erase",
  summary: "As a root, drop a record's arguments and messages for good",
  details:
    "The root's word is recorded, so the audit still passes and checkpoints still match. It names the other records that hold the same arguments. A SQLite ledger's file is written anew, and gates wait for that. Backups and earlier exports keep what they had.",
  operands: [{ syntax: "<number>", help: "the record's number, as audit log gives it" }],
  flags: {
    ...SIGNER_FLAGS,
    reason: one(text("text"), "why; it stays on record, so leave the secret out"),
    archive: one(FOLDER, "the folder of a pruned ledger's archives: erase there too, and search it for copies"),
    root: LEDGER_ROOT,
    ...RECORDER_FLAGS,
    ...GATE_FLAGS,
  },
  examples: [{ does: "a call held a password", line: "audit erase 3 --key root --reason 'it held a password'" }],
  exits: {
    0: "it is erased",
    1: "the key is not a root",
    2: "wrong usage, or the bytes may still be on the disk: run it again",
  },
  async run(flags, [number = ""], out) {
    const seq = within("the record's number", () => COUNT.parse(number));
    const { reason } = flags;
    if (!reason) throw usage("--reason is required", "say why; it stays on record, so leave the secret out");
    const root = await signerOf(flags);
    return withGateToRecord(flags, async (gate) => {
      const erased = await eraseRecord(gate, root, { seq, reason, archive: flags.archive });
      const { record, scrubbed, unfinished, copies, searchedFrom, file, strays } = erased;
      const receipt = receiptOf(gate.ledger, record);
      const result = { erased: seq, ...receipt, scrubbed, copies, searched_from: searchedFrom, file, strays };
      for (const warning of copyWarnings(copies)) out.warn(warning);
      if (searchedFrom > 1)
        out.warn(`the archives, before record ${searchedFrom}, were not searched for copies (give --archive)`);
      if (unfinished) {
        const message = `record ${seq} is erased, but its bytes may still be on the disk: ${unfinished}`;
        return out.fail(new Refusal("ledger_unavailable", message, { hint: "run this again to finish" }), result);
      }
      if (scrubbed === false)
        out.warn("PostgreSQL keeps the old row in its files until VACUUM FULL, and in its write-ahead log");
      out.result(result);
      out.note(
        `erased the arguments and messages of record ${seq}; backups and earlier exports still hold them`,
        ...(file ? [`wrote ${file} anew; erase from each copy of it in the same way`] : []),
        ...strays.map((stray) => `wrote ${stray} anew too; no prune names it, so a stopped one may have left it`),
        ...receiptLines(receipt),
      );
      return 0;
    });
  },
});
