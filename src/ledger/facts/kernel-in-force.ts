/** Which kernel is in force. Once a ledger holds a freeze, no gate on it acts except under one. */

import { Refusal, within } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import { describeTerm, isInTerm, type Term } from "../../core/crypto/terms.js";
import { parseJson } from "../../core/json/parse.js";
import { type Kernel, kernelHash, readKernel } from "../../core/kernel/policy.js";
import { FACT, type Frozen } from "./keys.js";
import type { FactSheet } from "./sheet.js";

/** Reads the gate's own copy of its policy, given the file that the freeze names. Undefined if it keeps none. */
export type KernelCopy = (file: string | null) => Promise<Kernel | undefined>;

const hint = "a root must freeze it, with trustchain kernel freeze";
const unusable = (message: string): Refusal => new Refusal("kernel_unusable", message, { hint, topic: "unfrozen" });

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

export interface Freezes {
  /** The recorder's own latest freeze. */
  readonly own: Frozen | undefined;
  /** The ledger's latest, whichever recorder it is for. */
  readonly latest: Frozen | undefined;
}

async function freezeOf(recorder: Did, sheet: FactSheet): Promise<Frozen | undefined> {
  const frozen = await sheet.read(FACT.kernel(recorder));
  if (!frozen || frozen.recordedAt !== undefined) return frozen;
  return { ...frozen, recordedAt: await sheet.timeOf(frozen.record) };
}

export async function freezesFor(recorder: Did | undefined, sheet: FactSheet): Promise<Freezes> {
  const last = await sheet.read(FACT.latestFreeze);
  if (!last) return { own: undefined, latest: undefined };
  const own = recorder === undefined ? undefined : await freezeOf(recorder, sheet);
  return { own, latest: await freezeOf(last.recorder, sheet) };
}

/** Throws if a recorder has no freeze in a ledger that has any. A gate cannot escape the kernel by changing its key. */
export function checkFrozenFor(recorder: Did, { own, latest }: Freezes): void {
  if (latest && !own)
    throw unusable(`this ledger's gates work under a kernel, and none is frozen for recorder ${recorder}`);
}

/** Throws if a freeze was recorded outside the term of the root that signed it. */
export function checkFrozenInTerm({ by, recordedAt }: Frozen, terms: readonly Term[] | undefined): void {
  if (!isInTerm(terms, "root", by, recordedAt))
    throw unusable(
      `this gate's kernel was last frozen by ${by} outside its term: it ${describeTerm(terms, "root", by)}`,
    );
}

export interface KernelChecks {
  /** A gate's roots. One of them must have signed the freeze, and it must have been recorded in that root's term. */
  readonly roots?: readonly Did[];
  readonly terms?: readonly Term[];
  readonly copy?: KernelCopy;
}

/** The recorder's kernel, or else the ledger's latest. Throws unless the gate's own copy, if it keeps one, is the same. */
export async function kernelInForce(
  { own, latest }: Freezes,
  { roots, terms, copy }: KernelChecks = {},
): Promise<Kernel | undefined> {
  const frozen = own ?? latest;
  if (frozen && roots && !roots.includes(frozen.by))
    throw unusable(`this gate's kernel was last frozen by ${frozen.by}, which is not one of its roots`);
  if (frozen) checkFrozenInTerm(frozen, terms);
  // Another recorder's freeze names a file on another machine, so only a copy that was kept here is compared with it.
  const kept = await copy?.(own?.file ?? null).catch((error: unknown) => {
    throw error instanceof Refusal ? unusable(`this gate's kernel cannot be read: ${error.message}`) : error;
  });
  if (kept && !frozen) throw unusable("this gate's kernel was never frozen");
  if (kept && kernelHash(kept) !== frozen?.hash)
    throw unusable(
      own
        ? "this gate's kernel was changed after it was frozen"
        : "this kernel was never frozen for this recorder, and differs from the ledger's latest",
    );
  return frozen && policyOf(frozen);
}
