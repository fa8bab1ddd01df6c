/** A gate's own copy of its kernel, on disk. */

import type { Kernel } from "../core/kernel/policy.js";
import type { KernelCopy } from "../ledger/facts/kernel-in-force.js";
import { homeHas, homeKernel } from "../system/home.js";
import { watched } from "../system/watched.js";
import { parseKernelFile } from "./kernel-file.js";

/** The file that was named, or else the one that was frozen, or else the home's if it has one. */
export function kernelPath(named: string | undefined, frozenFile: string | null | undefined): string | undefined {
  return named ?? frozenFile ?? (homeHas(homeKernel) ? homeKernel() : undefined);
}

/** For a gate's `kernelCopy` option. The file is read again whenever it changes. */
export function kernelCopyAt(named?: string): KernelCopy {
  const readers = new Map<string, () => Promise<Kernel>>();
  return async (file) => {
    const path = kernelPath(named, file);
    if (path === undefined) return undefined;
    if (!readers.has(path))
      readers.set(
        path,
        watched(path, (text) => parseKernelFile(path, text)),
      );
    return readers.get(path)?.();
  };
}
