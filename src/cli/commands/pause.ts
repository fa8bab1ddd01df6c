import { formatTime, usage } from "../../core/index.js";
import type { Ledger } from "../../ledger/index.js";
import { pauseCalls, pausesInForce } from "../../oversight/index.js";
import { findRoots } from "../flags/keys.js";
import { withAccess, withLedger } from "../flags/ledger.js";
import { AGENT, PAUSE_FLAGS, subjectOf } from "../flags/pause.js";
import { signerOf } from "../flags/signer.js";
import { defineCommand } from "../framework/command.js";
import { type Given, toggle } from "../framework/flag.js";
import type { Output } from "../io/output.js";
import { columns } from "../io/terminal.js";

async function list(flags: Given<typeof PAUSE_FLAGS>, ledger: Ledger, out: Output): Promise<number> {
  const inEffect = await pausesInForce({ ledger, roots: await findRoots(flags.root) });
  if (!flags.root && inEffect.disputed)
    out.warn("a gate that lacks the root who resumed is still paused; give that gate's --root to see what holds there");
  const pauses = inEffect.pauses.map(({ id, subject, by, at, reason = null }) => ({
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
  run(flags, [agent], out) {
    if (flags.list && agent !== undefined) throw usage("--list takes no agent");
    if (flags.list) return withLedger(flags, (ledger) => list(flags, ledger, out));
    return withAccess(flags, async (access) => {
      const [subject, signer] = [await subjectOf(agent), flags.key ? await signerOf(flags) : access.recorder];
      const { statement, record } = await pauseCalls(access, signer, { subject, reason: flags.reason });
      out.result({ pause_id: statement.id, subject, record });
      out.note(
        `paused ${subject ? `${out.who.full(subject)}, and every agent below it` : `every gate of ${access.ledger.place}`}`,
      );
      return 0;
    });
  },
});
