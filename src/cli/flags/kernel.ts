/** Where a gate's own copy of its kernel is: the flag, else the file that was frozen, else the home's. */
import type { Kernel } from "../../core/kernel/policy.js";
import type { ConsultOptions } from "../../gate/dry-run.js";
import { findIdentity } from "../../keys/find.js";
import { listKeys, RECORDER } from "../../keys/store.js";
import type { KernelCopy } from "../../ledger/facts/kernel-in-force.js";
import { exists } from "../../system/files.js";
import { homeKernel } from "../../system/home.js";
import { watched } from "../../system/watched.js";
import { type Given, one, setting } from "../framework/flag.js";
import type { RECORDER_FLAGS } from "./ledger.js";
import { FILE } from "./values.js";

export const KERNEL_FLAG = {
  kernel: setting(one(FILE, "this gate's kernel (default: the file that was frozen, or the home's kernel.yaml)")),
};

type KernelFlags = Given<typeof KERNEL_FLAG & typeof RECORDER_FLAGS>;

export function kernelPath({ kernel }: KernelFlags, frozenFile: string | null | undefined): string | undefined {
  return kernel ?? frozenFile ?? (exists(homeKernel()) ? homeKernel() : undefined);
}

export function kernelCopyOf(flags: KernelFlags): KernelCopy {
  const readers = new Map<string, () => Promise<Kernel>>();
  const parse = async (path: string, text: string): Promise<Kernel> =>
    (await import("../../oversight/kernel-file.js")).parseKernelFile(path, text);
  return async (file) => {
    const path = kernelPath(flags, file);
    if (path === undefined) return undefined;
    if (!readers.has(path))
      readers.set(
        path,
        watched(path, (text) => parse(path, text)),
      );
    return readers.get(path)?.();
  };
}

/** For a command that records nothing, and so needs no secret key and makes none. */
export async function consultOptionsOf(flags: KernelFlags): Promise<Pick<ConsultOptions, "recorder" | "kernelCopy">> {
  const { did } =
    (flags.recorder ? await findIdentity(flags.recorder) : listKeys().find(({ name }) => name === RECORDER)) ?? {};
  return { recorder: did ?? undefined, kernelCopy: kernelCopyOf(flags) };
}
