import { formatTime } from "../../core/base/time.js";
import { inForce, PAUSE, type Pause } from "../../core/statements/pause.js";
import { FACT } from "../../ledger/facts/keys.js";
import type { Ledger } from "../../ledger/ledger.js";
import { Recorder } from "../../ledger/recorder.js";
import { addStatement } from "../../ledger/records/entries.js";
import { checkIsRoot, knownRoots } from "../../oversight/known-roots.js";
import { recorderFor, withLedger } from "../flags/ledger.js";
import { AGENT, PAUSE_FLAGS, subjectOf } from "../flags/pause.js";
import { signerOf } from "../flags/signer.js";
import { defineCommand, usage } from "../framework/command.js";
import { type Given, toggle } from "../framework/flag.js";
import type { Output } from "../io/output.js";
import { columns } from "../io/terminal.js";

async function list(flags: Given<typeof PAUSE_FLAGS>, ledger: Ledger, out: Output): Promise<number> {
  const recorded = [...(await ledger.factsUnder(FACT.paused(""))).values()].flatMap((text): Pause[] =>
    JSON.parse(text),
  );
  const roots = await knownRoots(flags, ledger);
  if (!flags.root && roots.some((root) => inForce(recorded, [root]).length > inForce(recorded, roots).length))
    out.warn("a gate that lacks the root who resumed is still paused; give that gate's --root to see what holds there");
  const pauses = inForce(recorded, roots).map(({ id, subject, by, at, reason = null }) => ({
    id,
    subject,
    by,
    at: formatTime(at),
    reason,
  }));
  out.result({ pauses }, () =>
    columns(
      pauses.map(({ subject, by, at, reason }) => [
        subject ? out.who.full(subject) : "every gate",
        `by ${out.who.short(by)}`,
        at,
        reason ?? "",
      ]),
    ),
  );
  if (pauses.length === 0) out.note("nothing is paused");
  return 0;
}

export const pause = defineCommand({
  name: "pause",
  summary: "Stop an agent and its descendants, or every call, until a root resumes",
  details:
    "It takes effect on the next call at every gate of the ledger, and does not end a call that is under way. A root may pause and so may the gate's recorder, which signs if no --key is given.",
  operands: [AGENT],
  flags: { ...PAUSE_FLAGS, list: toggle("pause nothing; list the pauses in force") },
  examples: [
    { does: "stop one agent", line: "pause coder --reason 'odd traffic'" },
    { does: "stop everything", line: "pause --key root" },
  ],
  exits: { 0: "paused", 1: "the key is neither a root nor the recorder" },
  run: (flags, [agent], out) =>
    withLedger(flags, async (ledger) => {
      if (flags.list && agent !== undefined) throw usage("--list takes no agent");
      if (flags.list) return list(flags, ledger, out);
      const [subject, recorder] = [await subjectOf(agent), await recorderFor(flags, ledger)];
      const signer = flags.key ? await signerOf(flags) : recorder;
      if (signer.did !== recorder.did)
        checkIsRoot(signer.did, await knownRoots(flags, ledger), "only a root or the recorder may pause");
      const signed = PAUSE.sign(signer, { subject, reason: flags.reason }, Date.now());
      const record = await new Recorder(ledger, recorder).transact((transaction) =>
        addStatement(transaction, "pause", signed),
      );
      out.result({ pause_id: signed.id, subject, record });
      out.note(
        `paused ${subject ? `${out.who.full(subject)}, and every agent below it` : `every gate of ${ledger.place}`}`,
      );
      return 0;
    }),
});
