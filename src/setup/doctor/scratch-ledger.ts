/** A throwaway ledger for the hook to try a call on, so that the call spends nothing and leaves nothing waiting. */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shellWord } from "../../core/base/shell-word.js";
import { type Did, generateSeed, signerFromSeed } from "../../core/crypto/identity.js";
import { FREEZE, type Kernel, kernelHash, kernelText } from "../../core/kernel/policy.js";
import { secretPem } from "../../keys/export.js";
import { createLedger, openLedger } from "../../ledger/stores/index.js";
import { freezeKernel } from "../../oversight/freeze.js";
import { flagValue, type HookLine, withFlags } from "../hook-line.js";

/** A kernel in force, and the file of the gate's own copy if its freeze names one. */
export interface FrozenKernel {
  readonly policy: Kernel;
  readonly file?: string;
}

/** It stands in where there is no kernel to try, so that the hook does not look for one in the home. */
const EMPTY: Kernel = { version: 1 };

export interface Conditions {
  /** The root to trust if the line names none, as it need not for a served gate. */
  readonly root: Did;
  readonly kernel: FrozenKernel | undefined;
}

/** Runs `work` with the line turned to that ledger. A throwaway key is its recorder, and the root that freezes its kernel. */
export async function onScratchLedger<T>(
  line: HookLine,
  { root, kernel }: Conditions,
  work: (line: HookLine) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "trustchain-doctor-"));
  try {
    const place = join(folder, "ledger.db");
    const empty = join(folder, "kernel.json");
    const keyFile = join(folder, "key.pem");
    const seed = generateSeed();
    const key = signerFromSeed(seed);
    writeFileSync(keyFile, secretPem(seed), { mode: 0o600 });
    writeFileSync(empty, kernelText(EMPTY));
    await createLedger(place);
    const ledger = await openLedger(place);
    // This kernel is already in force, so it is signed without the checks on a new one.
    const frozen = kernel ?? { policy: EMPTY };
    const terms = { policy: kernelHash(frozen.policy), ledger: ledger.id, recorder: key.publicKey, serial: 1 };
    await freezeKernel(
      { ledger, recorder: key, roots: [key.did] },
      FREEZE.sign(key, terms, Date.now()),
      frozen,
    ).finally(() => ledger.close());
    const { start, flags } = withFlags(line, {
      "--gate": null,
      "--gate-key": null,
      "--ledger": place,
      "--recorder": keyFile,
      "--kernel": kernel ? undefined : empty,
      "--wait": flagValue(line, "--wait") && "1ms",
    });
    const roots = (flagValue(line, "--root") ?? flagValue(line, "--trust")) ? [key.did] : [key.did, root];
    return await work({ start, flags: [...flags, ...roots.flatMap((did) => ["--root", shellWord(did)])] });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
