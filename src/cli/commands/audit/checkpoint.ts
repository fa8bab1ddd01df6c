import { verifierKey } from "../../../core/index.js";
import { GATE_FLAGS, READER_FLAGS } from "../../flags/gate.js";
import { RECORDER_FLAGS, withGateToRecord } from "../../flags/ledger.js";
import { OUTPUT_FLAG } from "../../flags/signer.js";
import { defineCommand } from "../../framework/command.js";
import { deliver } from "../../io/save.js";

export const auditCheckpoint = defineCommand({
  name: "audit checkpoint",
  summary: "Sign the ledger's size and tree root",
  details:
    "It writes a C2SP tlog-checkpoint signed note. Keep it where the gate cannot reach: an audit given it then notices a cut tail, or a history rewritten with the recorder's own key.",
  flags: { ...RECORDER_FLAGS, ...GATE_FLAGS, key: READER_FLAGS.key, ...OUTPUT_FLAG },
  examples: [{ does: "today's checkpoint", line: "audit checkpoint -o monday.checkpoint" }],
  exits: { 0: "the checkpoint was written" },
  run: (flags, _operands, out) =>
    withGateToRecord(flags, async (gate) => {
      const { ledger, recorder } = gate;
      const { checkpoint, ...head } = await gate.checkpoint();
      const key = verifierKey(ledger.id, recorder.publicKey);
      await deliver(flags.output, out, checkpoint);
      out.result({ ledger: ledger.id, size: head.size, tree_root: head.root, verifier_key: key, checkpoint });
      out.note(
        `signed a checkpoint of ${head.size} record(s); keep it beyond this gate's reach`,
        `verifier key: ${key}`,
      );
      return 0;
    }),
});
