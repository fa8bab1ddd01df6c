import { formatTime, type Signed, usage } from "../../core/index.js";
import type { Ledger } from "../../ledger/index.js";
import { type PauseOptions, pauseCalls, pausesInForce, signPause } from "../../oversight/index.js";
import { findRoots } from "../flags/keys.js";
import { recordMinted, withGateToRecord, withLedger } from "../flags/ledger.js";
import { AGENT, carryLines, checkGoesSomewhere, PAUSE_FLAGS, subjectOf } from "../flags/pause.js";
import { signerOf } from "../flags/signer.js";
import { defineCommand, excludes } from "../framework/command.js";
import { type Given, toggle } from "../framework/flag.js";
import { jsonLine, type Output } from "../io/output.js";
import { deliver } from "../io/save.js";
import { columns } from "../io/terminal.js";
import { ledgerJson, type Receipt, receiptOf } from "../views/recorded.js";

async function list(flags: Given<typeof PAUSE_FLAGS>, ledger: Ledger, out: Output): Promise<number> {
  const inEffect = await pausesInForce({ ledger, ...(await findRoots(flags.root)) });
  if (!flags.root && inEffect.disputed)
    out.warn("a gate that lacks the root who resumed is still paused; give that gate's --root to see what holds there");
  const pauses = inEffect.pauses.map(({ id, subject, by, at, reason = null }) => ({
    id,
    subject,
    by,
    at: formatTime(at),
    reason,
  }));
  out.result({ pauses, ...ledgerJson(ledger) }, () =>
    columns(
      pauses.map(({ id, subject, by, at, reason }) => [
        subject ? out.who.full(subject) : "every gate",
        `by ${out.who.short(by)}`,
        at,
        id,
        reason ?? "",
      ]),
    ),
  );
  if (pauses.length === 0) out.note(`nothing is paused in the ledger at ${ledger.place}`);
  return 0;
}

type Paused = { statement: Signed; receipt?: Receipt };

function pauseHere(flags: Given<typeof PAUSE_FLAGS>, options: PauseOptions): Promise<Paused> {
  return withGateToRecord(flags, async (gate) => {
    const signer = (flags.key ? undefined : gate.ownRecorder) ?? (await signerOf(flags));
    const { statement, record } = await pauseCalls(gate, signer, options);
    return { statement, receipt: receiptOf(gate.ledger, record) };
  });
}

/** It needs a key, since a gate elsewhere would not know this home's recorder. The record lets `resume` name it later. */
async function pauseToCarry(flags: Given<typeof PAUSE_FLAGS>, options: PauseOptions, out: Output): Promise<Paused> {
  const statement = await signPause(await signerOf(flags), options);
  const record = (): Promise<Receipt> => recordMinted(flags, (gate) => gate.store(statement));
  return { statement, receipt: await deliver(flags.output, out, jsonLine(statement.wire), record) };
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
    { does: "away from the gate, for audit add there", line: "pause coder --key root -o pause.json" },
  ],
  exits: { 0: "paused", 1: "the key is neither a root nor the recorder" },
  async run(flags, [agent], out) {
    excludes(flags, "list", "output", "noRecord");
    if (flags.list && agent !== undefined) throw usage("--list takes no agent");
    if (flags.list) return withLedger(flags, (ledger) => list(flags, ledger, out));
    checkGoesSomewhere(flags);
    const subject = await subjectOf(agent);
    const { statement, receipt } = await (flags.output === undefined ? pauseHere : pauseToCarry)(
      flags,
      { subject, reason: flags.reason },
      out,
    );
    const name = subject ? `${out.who.full(subject)}, and every agent below it` : "every call";
    out.result({ pause_id: statement.id, subject, ...receipt, pause: statement.wire });
    out.note(
      receipt?.place ? `paused ${name}, at the gates of the ledger at ${receipt.place}` : `signed a pause of ${name}`,
      ...carryLines(flags),
    );
    return 0;
  },
});
