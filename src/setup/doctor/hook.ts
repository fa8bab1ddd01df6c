/** Whether the hook is installed, blocks what it must, and lets ordinary work pass. */

import { OR_BLOCK } from "../../agents/agent.js";
import { attempt, caught, Refusal } from "../../core/base/refusal.js";
import { fingerprint } from "../../core/json/write.js";
import { loadIdentity } from "../../keys/find.js";
import { RECORDER } from "../../keys/store.js";
import { freezesFor, kernelInForce } from "../../ledger/facts/kernel-in-force.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { flagTexts, flagValue, type HookLine, runsOnly, timeoutOf, writeHookLine } from "../hook-line.js";
import { initCommand, type Project, runCommand } from "../project.js";
import { savedSetup } from "../saved.js";
import { shortfall } from "../settings.js";
import { hooksTurnedOff } from "../switches.js";
import { unreadProject } from "../token.js";
import { askGateOf, broken, type Diagnosis, fine, type InstalledSetup } from "./diagnosis.js";
import { inRun } from "./in-run.js";
import { forbiddenUse, ordinaryUses, probe, probeOrdinary, type ToolCall } from "./probe.js";
import { type FrozenKernel, onScratchLedger } from "./scratch-ledger.js";

/** A run takes its options from the home, so flags that are only on the line have no effect there. */
function unsaved(project: Project, line: HookLine): string | undefined {
  const saved = savedSetup(project)?.flags;
  if (!saved) return "the home has no options for a run in this project";
  const isSame = fingerprint({ key: saved.key, ...flagTexts(line, project.folder) }) === fingerprint(saved);
  return isSame ? undefined : "the hook's line has other flags than those that init saved for a run";
}

export function installed({ project, settings, hook, hasSandbox }: InstalledSetup): Diagnosis {
  const { agent, settingsFile } = project;
  const off = hooksTurnedOff(project);
  if (off) return broken(off, "take that out, or correct the file");
  // The lines of different events may have different flags.
  const fault =
    shortfall(settings, agent, undefined, timeoutOf(hook.line, agent)) ??
    (hook.command.endsWith(OR_BLOCK) ? undefined : `the hook's line does not end in: ${OR_BLOCK}`) ??
    (hasSandbox ? unsaved(project, hook.line) : undefined);
  return fault ? broken(fault, initCommand(project)) : fine(`the hook is in ${settingsFile}`);
}

export function notRun({ project, hook, program }: InstalledSetup): Diagnosis | undefined {
  if (runsOnly(hook.command, program, project.agent)) return undefined;
  return broken(
    "the hook's line was not run, since it is not just this Node and this trustchain with literal flags",
    initCommand(project),
  );
}

/** The line as the agent runs it: inside a run with the same flags, if it has a sandbox. */
function asAgentRuns(setup: InstalledSetup, line: HookLine, command: string): string {
  return setup.hasSandbox ? inRun(setup, line, command) : command;
}

export async function blocksOutside(setup: InstalledSetup): Promise<Diagnosis> {
  const { project, hook } = setup;
  const refused = notRun(setup);
  if (refused) return refused;
  const [use] = ordinaryUses(project) as [ToolCall];
  const { status } = await onScratchLedger(hook.line, { root: setup.token().root, kernel: undefined }, (line) =>
    probe(project, writeHookLine(line, project.agent), use),
  );
  return status === 2
    ? fine(`the agent is blocked unless it is started with: ${runCommand(project)}`)
    : broken(
        "a command was let through outside the sandbox",
        `give each entry in ${project.grantFile} the rule sandboxed=true`,
      );
}

export async function blocks(setup: InstalledSetup): Promise<Diagnosis> {
  const { project, hook } = setup;
  const refused = notRun(setup);
  if (refused) return refused;
  if (hook.line.flags.includes("--observe"))
    return broken(
      "the hook only observes, and lets refused calls run",
      `remove --observe from ${project.settingsFile}`,
    );
  const use = forbiddenUse(project, attempt(setup.token));
  const command = asAgentRuns(setup, hook.line, hook.command);
  const { status, said } = await probe(project, command, use);
  if (status === 2 && /trustchain-doctor" is not|argument "\w+" (?:may not be|is missing)|"write" is not/.test(said))
    return fine("a call that the token does not allow was blocked");
  if (status === 0) await probe(project, command, use, project.agent.events.after);
  return status === 2
    ? broken(`the hook blocks, but for another reason: ${said}`, `correct that, or run ${initCommand(project)}`)
    : broken(`the hook exited ${status}, so a refused call would run. ${said}`.trim(), initCommand(project));
}

/** A served gate shows its kernel only to those who may read its log. */
async function kernelOf(setup: InstalledSetup): Promise<FrozenKernel | undefined> {
  const { project, hook } = setup;
  const text = flagValue(hook.line, "--recorder") ?? RECORDER;
  const recorder = await caught(loadIdentity({ text, folder: project.folder }));
  const did = recorder instanceof Refusal ? undefined : recorder.did;
  return askGateOf(setup, async ({ ownLedger: ledger }) => {
    const freezes = ledger && (await freezesFor(did, new FactSheet(ledger)));
    const policy = freezes && (await kernelInForce(freezes));
    return policy && { policy, file: freezes?.own?.file ?? undefined };
  });
}

export async function allows(setup: InstalledSetup): Promise<Diagnosis> {
  const { project, hook } = setup;
  const { status, said } = notRun(setup)
    ? { status: -1, said: "the hook was not run" }
    : await onScratchLedger(hook.line, { root: setup.token().root, kernel: await kernelOf(setup) }, (line) =>
        probeOrdinary(project, asAgentRuns(setup, line, writeHookLine(line, project.agent))),
      );
  if (status !== 0)
    return broken(`no ordinary call passed: ${said}`, `check ${project.grantFile}, and run ${initCommand(project)}`);
  const elsewhere = unreadProject(project, setup.token());
  return elsewhere
    ? broken(elsewhere, `then run ${initCommand(project)}`)
    : fine(`an ordinary call passed${setup.gate ? " the token; the gate's kernel was not tried" : ""}`);
}
