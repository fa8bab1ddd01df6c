/** This folder has the `kernel` commands, which write, check and freeze a gate's own policy. */

import { FREEZE, type Freeze, usage } from "../../../core/index.js";
import { usable } from "../../../keys/index.js";
import { freezeKernel, kernelState, signFreeze } from "../../../oversight/index.js";
import { GATE_FLAGS } from "../../flags/gate.js";
import { KERNEL_FILE, KERNEL_FLAG } from "../../flags/kernel.js";
import { findIdentity } from "../../flags/keys.js";
import { provideLedger, RECORDER_FLAGS, withGateToRecord } from "../../flags/ledger.js";
import { OUTPUT_FLAG, SIGNER_FLAGS, signerOf } from "../../flags/signer.js";
import { COUNT, FILE, KEY, text } from "../../flags/values.js";
import { LEDGER_ROOT } from "../../flags/verifier.js";
import { defineCommand, excludes, required } from "../../framework/command.js";
import { type Given, one, without } from "../../framework/flag.js";
import { readValue } from "../../io/documents.js";
import { jsonLine, type Output } from "../../io/output.js";
import { deliver, deliverRecorded } from "../../io/save.js";
import { kernelLines } from "../../views/kernel.js";
import { receiptLines, receiptOf } from "../../views/recorded.js";

const FLAGS = {
  ...SIGNER_FLAGS,
  for: one(KEY, "away from the gate: sign for this recorder, with --ledger-id and --serial, and record nothing"),
  ledgerId: one(text("id"), "with --for: the ledger's id, as kernel check gives it at the gate"),
  serial: one(COUNT, "with --for: the next serial, as kernel check gives it at the gate"),
  signed: one(FILE, "at the gate: record this freeze, which a root signed with --for"),
  ...OUTPUT_FLAG,
  root: LEDGER_ROOT,
  ...KERNEL_FLAG,
  ...RECORDER_FLAGS,
  ...GATE_FLAGS,
  gate: without("for", GATE_FLAGS.gate, "that freeze is only signed here"),
};

type FreezeFlags = Given<typeof FLAGS>;

const resultOf = ({ payload, wire }: Freeze): object => ({
  hash: payload.policy,
  serial: payload.serial,
  freeze: wire,
});

async function signAway(flags: FreezeFlags, given: string | undefined, out: Output): Promise<number> {
  const ledger = required(flags, "ledgerId");
  const serial = required(flags, "serial");
  const { publicKey: recorder } = usable(await findIdentity(required(flags, "for")));
  if (!recorder) throw usage("--for needs the recorder's public key, not its DID");
  const { policy } = await kernelState(given ?? flags.kernel);
  const freeze = await signFreeze(await signerOf(flags), policy, { ledger, recorder, serial });
  await deliver(flags.output, out, jsonLine(freeze.wire));
  out.result(resultOf(freeze));
  out.note(
    "signed:",
    ...kernelLines(policy, out.who),
    "at the gate, give the kernel's file to trustchain kernel freeze, and this freeze with --signed",
  );
  return 0;
}

async function freezeHere(flags: FreezeFlags, given: string | undefined, out: Output): Promise<number> {
  const signed = flags.signed ? FREEZE.open(await readValue(flags.signed)) : await signerOf(flags);
  if (flags.gate && !(given ?? flags.kernel)) throw usage("with --gate, name the kernel's file");
  if (!flags.signed) await provideLedger(flags);
  return withGateToRecord(flags, async (gate) => {
    const { ledger, recorder } = gate;
    const { file, policy } = await kernelState(given ?? flags.kernel, gate.ownLedger, recorder.did);
    const { statement: freeze, record } = await deliverRecorded(flags.output, out, () =>
      freezeKernel(gate, signed, { policy, file }),
    );
    const receipt = receiptOf(ledger, record);
    out.result({ ...resultOf(freeze), ...receipt });
    out.note(
      `froze ${file} for ${out.who.full(recorder.did)}, with serial ${freeze.payload.serial}:`,
      ...kernelLines(policy, out.who),
      ...receiptLines(receipt),
    );
    return 0;
  });
}

export const kernelFreeze = defineCommand({
  name: "kernel freeze",
  summary: "As a root, put a kernel in force at a gate",
  details:
    "It signs the policy's hash, the ledger's id, the recorder's key and a serial, and stores the policy in the ledger. From then on the gate stops if its file changes or goes missing, and every other recorder of the ledger needs a freeze too.",
  operands: [KERNEL_FILE],
  flags: FLAGS,
  examples: [
    { does: "freeze the home's kernel", line: "kernel freeze --key root" },
    {
      does: "with the root's key kept off the gate",
      line: "kernel freeze kernel.yaml --key root --for gate.pub --ledger-id ID --serial 2 -o freeze.json",
    },
  ],
  exits: { 0: "it is frozen", 1: "the key is not a root, or the freeze is old or for something else" },
  run(flags, [given], out) {
    excludes(flags, "signed", "for", "output");
    if (!flags.for && (flags.ledgerId ?? flags.serial) !== undefined)
      throw usage("--ledger-id and --serial are for --for");
    return (flags.for ? signAway : freezeHere)(flags, given, out);
  },
});
