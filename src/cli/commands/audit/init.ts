import { verifierKey } from "../../../core/index.js";
import { createLedger } from "../../../ledger/index.js";
import { homeLedger } from "../../../system/index.js";
import { findRecorder, RECORDER_FLAGS, withLedger } from "../../flags/ledger.js";
import { defineCommand } from "../../framework/command.js";
import { columns } from "../../io/terminal.js";

export const auditInit = defineCommand({
  name: "audit init",
  summary: "Create an empty ledger",
  details:
    "A gate never creates its own: a typo or a fresh machine would reset every nonce and budget. A ledger that exists is left as it is.",
  flags: RECORDER_FLAGS,
  examples: [
    { does: "for a gate on this machine", line: "audit init" },
    { does: "for a fleet", line: "audit init --ledger postgres://gate@db.example.com/custody" },
  ],
  exits: { 0: "the ledger is there" },
  async run(flags, _operands, out) {
    const { did, publicKey } = await findRecorder(flags);
    const created = await createLedger(flags.ledger ?? homeLedger());
    const { id, place } = await withLedger(flags, async (ledger) => ledger);
    const recorder = { recorder_did: did, recorder_key: publicKey, verifier_key: verifierKey(id, publicKey) };
    out.result({ created, ledger: id, place, ...recorder }, () =>
      columns([
        ["ledger", id],
        ["recorder", publicKey],
      ]),
    );
    out.note(created ? `created ${place}` : `${place} was there already, and is unchanged`);
    return 0;
  },
});
