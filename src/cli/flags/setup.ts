/** What `init` and `doctor` share. */

import { quote, usage } from "../../core/index.js";
import { GateConnection } from "../../gate/remote/index.js";
import { AGENTS, type Agent } from "../../guards/hooks/index.js";
import type { DoctorOptions } from "../../setup/index.js";
import { type Given, longName } from "../framework/flag.js";
import { readFlags } from "../framework/program.js";
import { connectionOptionsOf, GATE_FLAGS, type GateFlags } from "./gate.js";
import { findRoots } from "./keys.js";
import { findRecorder, LEDGER_FLAG, type RECORDER_FLAGS } from "./ledger.js";
import { PROGRAM } from "./program.js";

export const AGENT_NAMES = AGENTS.map(({ name }) => name);

export function agentNamed(name: string): Agent {
  const agent = AGENTS.find((one) => one.name === name);
  if (!agent) throw usage(`there is no agent called ${quote(name)}`, `choose from ${AGENT_NAMES.join(", ")}`);
  return agent;
}

/** Reads the hook's flags and then the settings, as the hook itself does. */
const gateOf: DoctorOptions["gateOf"] = async (onLine) => {
  const texts = ["ledger", "gate", "gateKey", "trust", "config"].flatMap((name): [string, string[]][] => {
    const text = onLine(longName(name));
    return text === undefined ? [] : [[name, [text]]];
  });
  const flags: GateFlags = await readFlags({ name: "hook", flags: { ...LEDGER_FLAG, ...GATE_FLAGS } }, new Map(texts));
  return flags.gate ? new GateConnection(await connectionOptionsOf(flags)) : undefined;
};

export function setupOptions(flags: Given<typeof RECORDER_FLAGS>): DoctorOptions {
  return {
    program: PROGRAM,
    gateOf,
    ledger: flags.ledger,
    recorderOf: (key) => findRecorder({ ...flags, recorder: key ?? flags.recorder }),
    knownRoots: () => findRoots(),
  };
}
