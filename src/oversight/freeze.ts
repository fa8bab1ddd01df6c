/** What `kernel check` and `kernel freeze` both start from: a gate's file, and what its ledger has frozen. */

import { consultOptionsOf, kernelPath } from "../cli/flags/kernel.js";
import { type Operand, usage } from "../cli/framework/command.js";
import type { Kernel } from "../core/kernel/policy.js";
import { FACT, type Frozen } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { readText } from "../system/files.js";
import { parseKernelFile } from "./kernel-file.js";

export const KERNEL_FILE: Operand = {
  syntax: "[file]",
  help: "the kernel (default: the file that was frozen, or the home's)",
  completes: "file",
};

export interface KernelState {
  readonly file: string;
  readonly policy: Kernel;
  readonly frozen: Frozen | undefined;
  /** The highest in the ledger; 0 if there is none. */
  readonly serial: number;
}

export async function kernelState(
  flags: Parameters<typeof kernelPath>[0],
  given: string | undefined,
  ledger?: Ledger,
): Promise<KernelState> {
  const sheet = ledger && new FactSheet(ledger);
  const { recorder } = sheet ? await consultOptionsOf(flags) : {};
  const frozen = recorder ? await sheet?.read(FACT.kernel(recorder)) : undefined;
  const file = given ?? kernelPath(flags, frozen?.file);
  if (file === undefined || file === "-") throw usage("name the kernel's file", "trustchain kernel init writes one");
  const policy = await parseKernelFile(file, await readText(file));
  return { file, policy, frozen, serial: (await sheet?.read(FACT.latestFreeze))?.serial ?? 0 };
}
