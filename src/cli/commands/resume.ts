import { usage } from "../../core/index.js";
import { isStrangerTo, resumeCalls } from "../../oversight/index.js";
import { withAccess } from "../flags/ledger.js";
import { AGENT, PAUSE_FLAGS, subjectOf } from "../flags/pause.js";
import { signerOf } from "../flags/signer.js";
import { defineCommand } from "../framework/command.js";

export const resume = defineCommand({
  name: "resume",
  summary: "As a root, end a pause",
  details:
    "A gate honours it only if the key is one of that gate's roots. Resuming the gates leaves a paused agent paused.",
  operands: [AGENT],
  flags: PAUSE_FLAGS,
  examples: [{ does: "let one agent go on", line: "resume coder --key root" }],
  exits: { 0: "resumed", 1: "the key is not a root" },
  run: (flags, [agent], out) =>
    withAccess(flags, async (access) => {
      const [subject, root] = [await subjectOf(agent), await signerOf(flags)];
      const name = subject ? out.who.full(subject) : "the gate as a whole";
      const resumed = await resumeCalls(access, root, { subject, reason: flags.reason });
      if (!resumed) throw usage(`${name} is not paused`, "trustchain pause --list shows what is");
      out.result({ subject, pauses: resumed.statement.payload.pauses, record: resumed.record });
      if (await isStrangerTo(access.ledger, root.did))
        out.warn(`no gate of this ledger has trusted ${out.who.short(root.did)} so far, so the pause may still hold`);
      out.note(`resumed ${name}`);
      return 0;
    }),
});
