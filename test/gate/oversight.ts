/** A ledger with a gate on it, and the means to put statements, freezes and forgeries in its log. */
import { FREEZE, kernelHash } from "../../src/core/kernel/policy.js";
import { PAUSE, RESUME } from "../../src/core/statements/pause.js";
import { Recorder } from "../../src/ledger/recorder.js";
import { addFreeze, addStatement } from "../../src/ledger/records/entries.js";
import { NOW, root } from "../support/core.js";
import { auditLog, gateOn, linesOf, newLedger, recorder, rewritten } from "../support/custody.js";

export const pauseOf = (subject, by = root) => PAUSE.sign(by, { subject }, NOW);
export const resumeOf = ({ id, payload: { subject } }, by = root) => RESUME.sign(by, { subject, pauses: [id] }, NOW);

/** The messages of an audit's `wrongly-allowed` findings. */
export async function wronglyAllowed(lines, options?) {
  const { findings } = await auditLog(lines, options);
  return findings.filter(({ type }) => type === "wrongly-allowed").map(({ message }) => message);
}

export async function site(kernel?, options = {}) {
  const ledger = await newLedger();
  const write = (job) => new Recorder(ledger, recorder, () => NOW).transact(job);
  let serial = 0;
  const freeze = (kernel, fields = {}, by = root) => {
    const terms = { policy: kernelHash(kernel), ledger: ledger.id, recorder: recorder.publicKey, serial: ++serial };
    return write((draft) => addFreeze(draft, FREEZE.sign(by, { ...terms, ...fields }, NOW), kernel, "kernel.yaml"));
  };
  if (kernel) await freeze(kernel);
  return {
    ledger,
    freeze,
    gate: gateOn(ledger, options),
    async record(...statements) {
      for (const each of statements) await write((draft) => addStatement(draft, each.payload.type.split("/")[0], each));
    },
    /** What an audit holds against the log as it is. */
    audited: async () => wronglyAllowed(await linesOf(ledger)),
    /** What it holds against the log once the recorder has made its last record say that the call went ahead. */
    async forged(fields = {}) {
      const lines = await linesOf(ledger);
      return wronglyAllowed(rewritten(lines, lines.length, { fields: { verdict: "allowed", ...fields } }));
    },
  };
}
