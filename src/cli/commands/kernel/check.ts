import { attempt, kernelHash } from "../../../core/index.js";
import { checkFrozenInTerm } from "../../../ledger/index.js";
import { checkKernelMeant, kernelState } from "../../../oversight/index.js";
import { readTrust } from "../../config/trust.js";
import { READER_FLAGS } from "../../flags/gate.js";
import { consultOptionsOf, KERNEL_FILE, KERNEL_FLAG } from "../../flags/kernel.js";
import { findIdentity } from "../../flags/keys.js";
import { LEDGER_FLAG, RECORDER_FLAGS, withLedgerIfAny } from "../../flags/ledger.js";
import { defineCommand } from "../../framework/command.js";
import { kernelLines } from "../../views/kernel.js";

export const kernelCheck = defineCommand({
  name: "kernel check",
  summary: "Show what a kernel says, and whether it is the one that was frozen",
  operands: [KERNEL_FILE],
  flags: { ...KERNEL_FLAG, ...LEDGER_FLAG, recorder: RECORDER_FLAGS.recorder, ...READER_FLAGS },
  examples: [{ does: "will this gate act?", line: "kernel check" }],
  exits: { 0: "it is valid, and no other is frozen", 1: "it is valid, and differs from the one that was frozen" },
  run: (flags, [given], out) =>
    withLedgerIfAny(flags, async (ledger) => {
      const recorder =
        flags.gate && flags.gateKey
          ? (await findIdentity(flags.gateKey)).did
          : ledger && (await consultOptionsOf(flags)).recorder;
      const { file, policy, frozen, serial } = await kernelState(given ?? flags.kernel, ledger, recorder);
      const hash = kernelHash(policy);
      const result = {
        file,
        hash,
        policy,
        frozen: frozen?.hash === hash,
        ledger: ledger?.id ?? null,
        next_serial: serial + 1,
      };
      const slip = attempt(() => checkKernelMeant(policy));
      if (slip instanceof Error && !frozen) throw slip;
      if (slip instanceof Error) out.warn(`${slip.message}; mend it, and freeze it again`);
      if (!out.json) out.print(`${file}, with hash ${hash}:`, ...kernelLines(policy, out.who));
      if (ledger) out.note(`the next freeze of ${ledger.id} needs serial ${serial + 1}`);
      if (frozen && !result.frozen) {
        const message = `it is not the kernel that was frozen, whose hash is ${frozen.hash}`;
        return out.fail(
          { kind: "Tampered", code: "kernel_changed", message, hint: "put it back, or have a root freeze it" },
          result,
        );
      }
      if (frozen) checkFrozenInTerm(frozen, (await readTrust())?.terms);
      out.result(result);
      out.note(frozen ? `frozen by ${out.who.full(frozen.by)}, with serial ${frozen.serial}` : "it is not frozen yet");
      return 0;
    }),
});
