/** What `init` and `doctor` share. */

import { fileURLToPath } from "node:url";
import { quote, usage } from "../../core/index.js";
import { AGENTS, type Agent } from "../../guards/hooks/index.js";
import type { DoctorOptions } from "../../setup/index.js";
import { withLedgerIfAny } from "./ledger.js";

export const AGENT_NAMES = AGENTS.map(({ name }) => name);

export function agentNamed(name: string): Agent {
  const agent = AGENTS.find((one) => one.name === name);
  if (!agent) throw usage(`there is no agent called ${quote(name)}`, `choose from ${AGENT_NAMES.join(", ")}`);
  return agent;
}

export function setupOptions(flags: { ledger?: string }): DoctorOptions {
  return {
    // This code runs from the bundle in dist/cli.
    program: [process.execPath, fileURLToPath(new URL("../../bin/trustchain.js", import.meta.url))],
    withLedger: (place, work) => withLedgerIfAny({ ledger: place ?? flags.ledger }, work),
  };
}
