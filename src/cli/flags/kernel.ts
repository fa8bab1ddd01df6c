/** The flag that says where a gate's own copy of its kernel is. */

import { type Refusal, usage } from "../../core/index.js";
import type { ConsultOptions } from "../../gate/index.js";
import { listKeys, RECORDER } from "../../keys/index.js";
import { kernelCopyAt } from "../../oversight/index.js";
import type { Operand } from "../framework/command.js";
import { type Given, one, setting } from "../framework/flag.js";
import { findIdentity } from "./keys.js";
import type { RECORDER_FLAGS } from "./ledger.js";
import { FILE } from "./values.js";

export const KERNEL_FLAG = {
  kernel: setting(one(FILE, "this gate's kernel (default: the file that was frozen, or the home's kernel.yaml)")),
};

type KernelFlags = Given<typeof KERNEL_FLAG & typeof RECORDER_FLAGS>;

/** For a command that records nothing, and so needs no secret key and makes none. */
export async function consultOptionsOf(flags: KernelFlags): Promise<Pick<ConsultOptions, "recorder" | "kernelCopy">> {
  const { did } =
    (flags.recorder ? await findIdentity(flags.recorder) : listKeys().find(({ name }) => name === RECORDER)) ?? {};
  return { recorder: did ?? undefined, kernelCopy: kernelCopyAt(flags.kernel) };
}

export const KERNEL_FILE: Operand = {
  syntax: "[file]",
  help: "the kernel (default: the file that was frozen, or the home's)",
  completes: "file",
};

export const kernelNeedsLedger = (): Refusal =>
  usage("a kernel is in force only in the ledger where it was frozen", "give --ledger");
