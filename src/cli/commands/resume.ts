import { type AnySigner, type Did, usage } from "../../core/index.js";
import { placeOf } from "../../ledger/index.js";
import { isStrangerTo, openPauses, resumeCalls, signResume } from "../../oversight/index.js";
import { homeLedger } from "../../system/index.js";
import { withGateToRecord, withLedgerIfAny } from "../flags/ledger.js";
import { AGENT, carryLines, checkGoesSomewhere, PAUSE_FLAGS, subjectOf } from "../flags/pause.js";
import { signerOf } from "../flags/signer.js";
import { ID } from "../flags/values.js";
import { defineCommand } from "../framework/command.js";
import { type Given, many } from "../framework/flag.js";
import type { Output } from "../io/output.js";
import { deliverRecorded } from "../io/save.js";
import { type Receipt, receiptOf, UNRECORDED } from "../views/recorded.js";

const FLAGS = {
  ...PAUSE_FLAGS,
  pause: many(ID, "end this pause, by the id that pause --list gives at the gate (default: those in the ledger)"),
};

type ResumeFlags = Given<typeof FLAGS>;

interface Resumed {
  readonly statement: Awaited<ReturnType<typeof signResume>>;
  readonly receipt: Receipt;
}

async function recordResume(
  flags: ResumeFlags,
  root: AnySigner,
  subject: Did | null,
  out: Output,
): Promise<Resumed | undefined> {
  return withGateToRecord(flags, async (gate) => {
    const { ledger } = gate;
    const resumed = await resumeCalls(gate, root, { subject, reason: flags.reason, pauses: flags.pause });
    if (!resumed) return undefined;
    if (await isStrangerTo(ledger, root.did))
      out.warn(`no gate of this ledger has trusted ${out.who.short(root.did)} so far, so the pause may still hold`);
    const left = await openPauses(ledger, root.did, subject);
    if (left.length > 0) out.warn(`it is still paused, by ${left.join(", ")}`);
    return { statement: resumed.statement, receipt: receiptOf(ledger, resumed.record) };
  });
}

/** Away from the gate, the ledger may be missing, or may not hold the pauses that are named. */
function resumeToCarry(
  flags: ResumeFlags,
  root: AnySigner,
  subject: Did | null,
  out: Output,
): Promise<Resumed | undefined> {
  return withLedgerIfAny(flags, async (ledger) => {
    const open = ledger ? await openPauses(ledger, root.did, subject) : [];
    const pauses = flags.pause ?? open;
    if (!flags.noRecord && pauses.some((id) => open.includes(id))) return recordResume(flags, root, subject, out);
    if (pauses.length === 0) return undefined;
    return { statement: await signResume(root, { subject, pauses, reason: flags.reason }), receipt: UNRECORDED };
  });
}

export const resume = defineCommand({
  name: "resume",
  summary: "As a root, end a pause",
  details:
    "A gate honours it only if the key is one of that gate's roots. Resuming the gates leaves a paused agent paused. A resume names the pauses that it ends, so it cannot end a later one.",
  operands: [AGENT],
  flags: FLAGS,
  examples: [
    { does: "let one agent go on", line: "resume coder --key root" },
    { does: "away from the gate, end a pause that was made here", line: "resume coder --key root -o resume.json" },
  ],
  exits: { 0: "resumed", 1: "the key is not a root" },
  async run(flags, [agent], out) {
    checkGoesSomewhere(flags);
    const subject = await subjectOf(agent);
    const root = await signerOf(flags);
    const name = subject ? out.who.full(subject) : "the gate as a whole";
    const { statement, receipt } = await deliverRecorded(flags.output, out, async () => {
      const resumed = await (flags.output === undefined ? recordResume : resumeToCarry)(flags, root, subject, out);
      if (resumed) return resumed;
      throw usage(
        `${name} is not paused${flags.pause ? " by that pause" : ""} in the ledger at ${flags.gate ?? placeOf(flags.ledger ?? homeLedger())}`,
        "trustchain pause --list shows what is; to end a pause at another gate, give its id with --pause, and -o",
      );
    });
    out.result({ subject, pauses: statement.payload.pauses, ...receipt, resume: statement.wire });
    out.note(
      receipt.place ? `resumed ${name}, at the gates of the ledger at ${receipt.place}` : `signed a resume of ${name}`,
      ...carryLines(flags),
    );
    return 0;
  },
});
