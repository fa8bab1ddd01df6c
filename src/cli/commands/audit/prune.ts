import { type Pruned, pruneLedger } from "../../../audit/retention/index.js";
import { quote, usage } from "../../../core/index.js";
import { FAIL_ON_FLAG, FOLDER, OWN_AUDIT_FLAGS } from "../../flags/audit.js";
import { GATE_FLAGS } from "../../flags/gate.js";
import { withGateToRecord } from "../../flags/ledger.js";
import { SIGNER_FLAGS, signerOf } from "../../flags/signer.js";
import { PAST } from "../../flags/values.js";
import { defineCommand } from "../../framework/command.js";
import { one, type Value } from "../../framework/flag.js";
import { ledgerJson, receiptLines, receiptOf, type Where } from "../../views/recorded.js";
import { auditOptionsOf, noteGaps, progress } from "./shared.js";

const { audited: _audited, ...TRUST_FLAGS } = OWN_AUDIT_FLAGS;

const BEFORE: Value<number> = {
  ...PAST,
  parse(given) {
    // Whoever keeps records for "6m" means months, and would see nearly all of them go.
    if (/^\d+(?:m|mo|y)(?: ago)?$/i.test(given))
      throw usage(`give months and years as days, such as 180d, and minutes as seconds, not ${quote(given)}`);
    return given === "now" ? Date.now() : PAST.parse(given);
  },
};

function doneLines({ moved, resumed, waiting }: Pruned, ledger: Where): string[] {
  return [
    ...(resumed ? ["finished a prune that had been stopped"] : []),
    ...(moved
      ? [
          `moved records ${moved.first} to ${moved.last} to ${moved.file}`,
          ...receiptLines(receiptOf(ledger, moved.record)),
        ]
      : ["no record is old enough to move"]),
    ...(waiting > 0 ? [`${waiting} archived call(s) still wait for a human, so the ledger keeps them too`] : []),
  ];
}

export const auditPrune = defineCommand({
  name: "audit prune",
  summary: "As a root, move old records to an archive",
  details:
    "With --gate, it runs on the root's own machine, and the archive stays there. It audits the ledger first, and removes nothing until the archive is on the disk and has been read back. A SQLite ledger's file is then written anew, and gates wait for that. All that was spent, revoked, paused or frozen stays so. If it is stopped, run it again.",
  flags: {
    before: one(BEFORE, "move the records before this: a time, a date, how long ago, or now"),
    ...SIGNER_FLAGS,
    ...TRUST_FLAGS,
    archive: one(FOLDER, "the folder to move them to"),
    recorder: { ...TRUST_FLAGS.recorder, help: "a recorder to trust; the first one signs (default: the home's)" },
    ...FAIL_ON_FLAG,
    ...GATE_FLAGS,
  },
  examples: [{ does: "keep 90 days in the ledger", line: "audit prune --before 90d --archive archive --key root" }],
  exits: {
    0: "the records were moved, or none is old enough",
    1: "the key is not a root, or the ledger fails its audit; nothing was moved",
  },
  async run(flags, _operands, out) {
    const { before, archive } = flags;
    if (before === undefined || archive === undefined)
      throw usage(`--${before === undefined ? "before" : "archive"} is required`);
    if (before > Date.now()) throw usage("--before is in the future", "to move every record, give --before now");
    const root = await signerOf(flags);
    return withGateToRecord({ ...flags, recorder: flags.gate ? undefined : flags.recorder?.[0] }, async (gate) => {
      const { ledger } = gate;
      const audit = { ...(await auditOptionsOf(flags, { ledger })), onProgress: progress() };
      const pruned = await pruneLedger(gate, root, { before, archive, audit });
      const result = { ...pruned, ...ledgerJson(ledger) };
      if (pruned.audit.error) return out.fail(pruned.audit.error, result, "nothing was moved");
      for (const file of pruned.unused)
        out.warn(`no prune of this ledger names ${file}; a stopped run may have left it`);
      out.result(result);
      out.note(...doneLines(pruned, ledger));
      if (pruned.moved && ledger.place.startsWith("postgres"))
        out.warn("PostgreSQL keeps the old rows in its files until VACUUM FULL, and in its write-ahead log");
      noteGaps(pruned.audit.not_checked, out);
      return 0;
    });
  },
});
