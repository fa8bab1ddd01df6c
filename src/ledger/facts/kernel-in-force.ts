/** Which kernel is in force. Once a ledger holds a freeze, no gate on it acts except under one. */

import { Refusal, within } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { type Kernel, kernelHash, readKernel } from "../../core/kernel/policy.js";
import { FACT, type Frozen } from "./keys.js";
import type { FactSheet } from "./sheet.js";

/** Reads the gate's own copy of its policy, given the file that the freeze names. Undefined if it keeps none. */
export type KernelCopy = (file: string | null) => Promise<Kernel | undefined>;

const hint = "a root must freeze it: trustchain kernel freeze FILE --key ROOT";
const unusable = (message: string): Refusal => new Refusal("kernel_unusable", message, { hint });

let lastRead: { readonly policy: string; readonly kernel: Kernel } | undefined;

function policyOf({ policy }: Frozen): Kernel {
  if (lastRead?.policy !== policy) {
    lastRead = {
      policy,
      kernel: within("the ledger is damaged", () => readKernel(parseJson(policy)), "ledger_unavailable"),
    };
  }
  return lastRead.kernel;
}

/** The policy that was frozen. Throws unless the gate's own copy, where it keeps one, is the same. */
export async function frozenKernel(frozen: Frozen | undefined, copy?: KernelCopy): Promise<Kernel | undefined> {
  const own = await copy?.(frozen?.file ?? null).catch((error: unknown) => {
    throw error instanceof Refusal ? unusable(`this gate's kernel cannot be read: ${error.message}`) : error;
  });
  if (own && !frozen) throw unusable("this gate's kernel was never frozen");
  if (own && kernelHash(own) !== frozen?.hash) throw unusable("this gate's kernel was changed after it was frozen");
  return frozen && policyOf(frozen);
}

/** A recorder's freeze. Throws if it lacks one in a ledger that has any: a fresh key must not shed the kernel. */
export async function freezeOf(recorder: Did, sheet: FactSheet): Promise<Frozen | undefined> {
  const frozen = await sheet.read(FACT.kernel(recorder));
  if (frozen || !(await sheet.read(FACT.latestFreeze))) return frozen;
  throw unusable(`this ledger's gates work under a kernel, and none is frozen for recorder ${recorder}`);
}

/** The kernel that a gate with these roots works under. */
export function kernelUnder(
  frozen: Frozen | undefined,
  roots: readonly Did[],
  copy?: KernelCopy,
): Promise<Kernel | undefined> {
  if (!frozen || roots.includes(frozen.by)) return frozenKernel(frozen, copy);
  return Promise.reject(unusable(`this gate's kernel was last frozen by ${frozen.by}, which is not one of its roots`));
}
