/** What each check is given, and what it answers. */

import type { JsonObject } from "../../core/json/value.js";
import type { Chain } from "../../core/token/chain.js";
import type { GateHandle } from "../../gate/handle/handle.js";
import type { GateConnection } from "../../gate/remote/connection.js";
import type { TrustFile } from "../../keys/trust-file.js";
import { askGate, type GateDefaults } from "../hook-gate.js";
import { flagValue } from "../hook-line.js";
import type { InstallOptions } from "../options.js";
import type { Project } from "../project.js";
import type { InstalledHook } from "../settings.js";

export interface Diagnosis {
  /** A warning does not make a set-up unhealthy. */
  readonly status: "ok" | "warning" | "failed";
  readonly message: string;
  readonly mend?: string;
}

export interface DoctorOptions extends GateDefaults, Pick<InstallOptions, "program"> {
  /** The served gate of a hook that has these flags, whether they name it or a setting does. */
  gateOf(onLine: (flag: string) => string | undefined): Promise<GateConnection | undefined>;
}

export interface InstalledSetup extends DoctorOptions {
  readonly project: Project;
  readonly settings: JsonObject;
  readonly hook: InstalledHook;
  /** Whether the hook was set up for `trustchain run`. */
  readonly hasSandbox: boolean;
  /** Undefined if the hook uses a ledger. */
  readonly gate: GateConnection | undefined;
  /** Throws if the token that the hook names cannot be read. */
  token(): Chain;
  /** The trust file that the hook names, if it names one. */
  trust(): Promise<TrustFile | undefined>;
}

/** Asks the hook's gate. Gives undefined if that is the home's ledger, and the home has none. */
export function askGateOf<T>(
  setup: InstalledSetup,
  question: (gate: GateHandle) => Promise<T>,
): Promise<T | undefined> {
  return askGate({ gate: setup.gate, ledger: flagValue(setup.hook.line, "--ledger") }, setup, question);
}

export const fine = (message: string): Diagnosis => ({ status: "ok", message });
export const risky = (message: string, mend: string): Diagnosis => ({ status: "warning", message, mend });
export const broken = (message: string, mend: string): Diagnosis => ({ status: "failed", message, mend });
