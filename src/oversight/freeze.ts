/** Putting a kernel in force at a gate, and who may. */

import { closedOptions } from "../core/base/options.js";
import { Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import type { AnySigner, Did } from "../core/crypto/identity.js";
import { FREEZE, type Freeze, type Kernel, kernelHash } from "../core/kernel/policy.js";
import { freezesFor } from "../ledger/facts/kernel-in-force.js";
import type { Frozen } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { readText } from "../system/files.js";
import { type Clerk, clerkOf } from "./clerk.js";
import { kernelPath } from "./kernel-copy.js";
import { checkKernelMeant, parseKernelFile } from "./kernel-file.js";
import type { Recorded } from "./pause.js";
import type { LedgerAccess } from "./recording.js";

export interface KernelState {
  readonly file: string;
  readonly policy: Kernel;
  /** The recorder's latest freeze. */
  readonly frozen: Frozen | undefined;
  /** The highest in the ledger, or 0 if it has no freeze. */
  readonly serial: number;
}

/** Reads a gate's kernel file, and what its ledger has frozen. With no `path`, it finds the file as the gate would. */
export async function kernelState(path: string | undefined, ledger?: Ledger, recorder?: Did): Promise<KernelState> {
  const { own, latest } = ledger ? await freezesFor(recorder, new FactSheet(ledger)) : {};
  const file = kernelPath(path, own?.file);
  if (file === undefined || file === "-") throw usage("name the kernel's file", "trustchain kernel init writes one");
  return { file, policy: await parseKernelFile(file, await readText(file)), frozen: own, serial: latest?.serial ?? 0 };
}

/** Signs that this recorder, given as its hex public key, works in this ledger under this policy. */
export async function signFreeze(
  root: AnySigner,
  policy: Kernel,
  terms: Omit<Freeze["payload"], "type" | "policy">,
): Promise<Freeze> {
  checkKernelMeant(policy);
  return FREEZE.sign(root, { ...terms, policy: kernelHash(policy) }, Date.now());
}

const checkOptions = closedOptions<{ policy: Kernel; file?: string }>("the freeze's options", {
  policy: "any",
  file: "any",
});

/**
 * Puts a kernel in force, on the word of a root: its key, or a freeze that it signed elsewhere. `file` is where the
 * gate keeps its own copy, if it does.
 */
export async function freezeKernel(
  access: LedgerAccess | Clerk,
  root: AnySigner | Freeze,
  options: { policy: Kernel; file?: string },
): Promise<Recorded<Freeze>> {
  checkOptions(options);
  const { policy, file } = options;
  const { ledger, recorder } = access;
  const sign = async (signer: AnySigner): Promise<Freeze> => {
    const { latest } = await freezesFor(recorder.did, new FactSheet(ledger));
    return signFreeze(signer, policy, {
      ledger: ledger.id,
      recorder: recorder.publicKey,
      serial: (latest?.serial ?? 0) + 1,
    });
  };
  const statement = "wire" in root ? root : await sign(root);
  if (statement.payload.recorder !== recorder.publicKey)
    throw new Refusal("not_authorised", "the freeze is for another recorder");
  return { statement, record: await clerkOf(access).storeFreeze(statement, policy, file) };
}
