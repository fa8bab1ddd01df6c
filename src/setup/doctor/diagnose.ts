/**
 * This folder checks that a set-up guards its agent, and says how to mend what does not.
 *
 * The checks of a set-up. To add one, write it and list it in `checksFor`.
 */

import { resolve } from "node:path";
import { attempt, caught, Refusal } from "../../core/base/refusal.js";
import { toRefusal } from "../../core/base/usage.js";
import type { Chain } from "../../core/token/chain.js";
import { type TrustFile, watchTrust } from "../../keys/trust-file.js";
import { asksRun, flagValue, type HookLine, homeVariablesIn } from "../hook-line.js";
import { initCommand, type Project } from "../project.js";
import { savedSetup } from "../saved.js";
import { installedHook, readAgentSettings } from "../settings.js";
import { checkUnshared } from "../settings-place.js";
import { tokenAt } from "../token.js";
import { boundaryHolds } from "./boundary.js";
import { broken, type Diagnosis, type DoctorOptions, type InstalledSetup } from "./diagnosis.js";
import { allows, blocks, blocksOutside, installed } from "./hook.js";
import { rootIsOutOfReach } from "./root-key.js";
import { gateAnswers, ledgerTakesWrites, tokenIsCurrent } from "./token.js";

type Check = (setup: InstalledSetup) => Diagnosis | Promise<Diagnosis>;

const checksFor = ({ gate, hasSandbox }: InstalledSetup): Readonly<Record<string, Check>> => ({
  installed,
  sandbox: boundaryHolds,
  ...(hasSandbox && { outside: blocksOutside }),
  blocks,
  allows,
  token: tokenIsCurrent,
  ...(gate ? { gate: (setup) => gateAnswers(setup, gate) } : { ledger: ledgerTakesWrites }),
  "root key": rootIsOutOfReach,
});

/** Runs `work` with the home that the hook's line names, which need not be this shell's. */
async function inHomeOf<T>(line: HookLine, work: () => Promise<T>): Promise<T> {
  const variables = homeVariablesIn(line);
  const before = Object.keys(variables).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, variables);
  try {
    return await work();
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}

/** What no check can see. Inside a run the agent needs no such step. */
export function noteOn(project: Project): string {
  const { step } = project.agent.setup;
  return savedSetup(project)?.flags ? `To block an agent that is started without trustchain run: ${step}` : step;
}

export async function diagnose(project: Project, options: DoctorOptions): Promise<(Diagnosis & { check: string })[]> {
  const { agent, folder, settingsFile } = project;
  const failed = (error: unknown): Diagnosis => {
    const { message, hint = initCommand(project) } = toRefusal(error);
    return broken(message, hint);
  };
  const read = attempt(() => readAgentSettings(project));
  if (read instanceof Refusal) return [{ check: "installed", ...failed(read) }];
  const hook = installedHook(read.value, agent, agent.events.before);
  if (!hook) return [{ check: "installed", ...broken(`there is no hook in ${settingsFile}`, initCommand(project)) }];
  const shared = checkUnshared(project, hook.line);
  if (shared) return [{ check: "installed", ...failed(shared) }];
  const token = (): Chain => {
    const chain = tokenAt(resolve(folder, flagValue(hook.line, "--token") ?? project.tokenFile));
    if (chain instanceof Refusal) throw new Refusal(chain.code, chain.message);
    return chain;
  };
  const trustPath = flagValue(hook.line, "--trust");
  const trust = async (): Promise<TrustFile | undefined> =>
    trustPath ? watchTrust(resolve(folder, trustPath))() : undefined;
  return inHomeOf(hook.line, async () => {
    const gate = await caught(options.gateOf((flag) => flagValue(hook.line, flag)));
    if (gate instanceof Refusal) return [{ check: "installed", ...failed(gate) }];
    const hasSandbox = asksRun(hook.command, agent);
    const setup = { ...options, project, settings: read.value, hook, hasSandbox, gate, token, trust };
    const results = [];
    for (const [check, run] of Object.entries(checksFor(setup)))
      results.push({ check, ...(await Promise.resolve(setup).then(run).catch(failed)) });
    return results;
  });
}
