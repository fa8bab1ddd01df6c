import { inForce, RESUME } from "../../core/statements/pause.js";
import { pausesOf } from "../../ledger/facts/facts.js";
import { Recorder } from "../../ledger/recorder.js";
import { addStatement } from "../../ledger/records/entries.js";
import { checkIsRoot, isStrangerTo, knownRoots } from "../../oversight/known-roots.js";
import { recorderFor, withLedger } from "../flags/ledger.js";
import { AGENT, PAUSE_FLAGS, subjectOf } from "../flags/pause.js";
import { signerOf } from "../flags/signer.js";
import { defineCommand, usage } from "../framework/command.js";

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
    withLedger(flags, async (ledger) => {
      const [subject, root] = [await subjectOf(agent), await signerOf(flags)];
      const name = subject ? out.who.full(subject) : "the gate as a whole";
      checkIsRoot(root.did, await knownRoots(flags, ledger), "only a root may resume");
      const result = await new Recorder(ledger, await recorderFor(flags, ledger)).transact(async (transaction) => {
        const open = inForce(await pausesOf(subject ? [subject] : [], transaction.facts), [root.did]);
        const pauses = open.filter((pause) => pause.subject === subject).map(({ id }) => id);
        if (pauses.length === 0) throw usage(`${name} is not paused`, "trustchain pause --list shows what is");
        const signed = RESUME.sign(root, { subject, pauses, reason: flags.reason }, transaction.now);
        return { pauses, record: await addStatement(transaction, "resume", signed) };
      });
      out.result({ subject, ...result });
      if (await isStrangerTo(ledger, root.did))
        out.warn(`no gate of this ledger has trusted ${out.who.short(root.did)} so far, so the pause may still hold`);
      out.note(`resumed ${name}`);
      return 0;
    }),
});
