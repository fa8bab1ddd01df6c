/** The checks of a set-up. To add one, write it and list it in `checksFor`. */

import { resolve } from "node:path";
import { OR_BLOCK } from "../../agents/agent.js";
import { attempt, caught, Refusal } from "../../core/base/refusal.js";
import { formatDuration } from "../../core/base/time.js";
import { toRefusal, usage } from "../../core/base/usage.js";
import type { JsonObject } from "../../core/json/value.js";
import type { Chain } from "../../core/token/chain.js";
import { rightsOf } from "../../core/token/rights.js";
import { loadIdentity } from "../../keys/find.js";
import { loadSigner } from "../../keys/load-signer.js";
import { hasSignerCommand, pathsOf, RECORDER, signingKeyOf } from "../../keys/store.js";
import { keysWith, type TrustFile, watchTrust } from "../../keys/trust-file.js";
import { heldByAgent } from "../../keys/whereabouts.js";
import { freezesFor, kernelInForce } from "../../ledger/facts/kernel-in-force.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { ledgerWarningsFor } from "../../oversight/token-warnings.js";
import type { GateConnection } from "../../remote/connection.js";
import { hooksTurnedOff } from "../agent-notes.js";
import { grantAsSaved } from "../grant.js";
import { flagValue, type HookLine, homeVariablesIn, runsOnly, timeoutOf } from "../hook-line.js";
import type { InstallOptions } from "../install.js";
import { initCommand, type Project } from "../project.js";
import { recordAt, whySpentAt } from "../served.js";
import { type InstalledHook, installedHook, readAgentSettings, shortfall } from "../settings.js";
import { isMadeFrom, tokenAt, unreadProject, whySpent } from "../token.js";
import { PROBE_TOOL, probe, probeOrdinary } from "./probe.js";
import { type FrozenKernel, onScratchLedger } from "./scratch-ledger.js";

export interface Diagnosis {
  /** A warning does not make a set-up unhealthy. */
  readonly status: "ok" | "warning" | "failed";
  readonly message: string;
  readonly mend?: string;
}

export interface DoctorOptions extends Pick<InstallOptions, "program" | "withLedger"> {
  /** The served gate of a hook that has these flags, whether they name it or a setting does. */
  gateOf(onLine: (flag: string) => string | undefined): Promise<GateConnection | undefined>;
}

interface Patient extends DoctorOptions {
  readonly project: Project;
  readonly settings: JsonObject;
  readonly hook: InstalledHook;
  /** Undefined if the hook uses a ledger. */
  readonly gate: GateConnection | undefined;
  /** Throws if the token that the hook names cannot be read. */
  token(): Chain;
  /** The trust file that the hook names, if it names one. */
  trust(): Promise<TrustFile | undefined>;
}

const fine = (message: string): Diagnosis => ({ status: "ok", message });
const risky = (message: string, mend: string): Diagnosis => ({ status: "warning", message, mend });
const broken = (message: string, mend: string): Diagnosis => ({ status: "failed", message, mend });

function installed({ project, settings, hook }: Patient): Diagnosis {
  const { agent, settingsFile } = project;
  const off = hooksTurnedOff(project);
  if (off) return broken(off, "remove that setting");
  // The lines of different events may have different flags.
  const fault =
    shortfall(settings, agent, undefined, timeoutOf(hook.line, agent)) ??
    (hook.command.endsWith(OR_BLOCK) ? undefined : `the hook's line does not end in: ${OR_BLOCK}`);
  return fault ? broken(fault, initCommand(project)) : fine(`the hook is in ${settingsFile}`);
}

function notRun({ project, hook, program }: Patient): Diagnosis | undefined {
  if (runsOnly(hook.command, program, project.agent)) return undefined;
  return broken(
    "the hook's line was not run, since it is not just this Node and this trustchain with literal flags",
    initCommand(project),
  );
}

async function blocks(patient: Patient): Promise<Diagnosis> {
  const { project, hook } = patient;
  const refused = notRun(patient);
  if (refused) return refused;
  if (hook.line.flags.includes("--observe"))
    return broken(
      "the hook only observes, and lets refused calls run",
      `remove --observe from ${project.settingsFile}`,
    );
  const { status, said } = await probe(project, hook.command, [PROBE_TOOL, {}]);
  if (status === 2 && said.includes(`"${PROBE_TOOL}" is not`))
    return fine("a call that the token does not allow was blocked");
  if (status === 0) await probe(project, hook.command, [PROBE_TOOL, {}], project.agent.events.after);
  return status === 2
    ? broken(`the hook blocks, but for another reason: ${said}`, `correct that, or run ${initCommand(project)}`)
    : broken(`the hook exited ${status}, so a refused call would run. ${said}`.trim(), initCommand(project));
}

/** A served gate shows its kernel only to those who may read its log. */
async function kernelOf({ project, hook, gate, withLedger }: Patient): Promise<FrozenKernel | undefined> {
  if (gate) return undefined;
  const text = flagValue(hook.line, "--recorder") ?? RECORDER;
  const recorder = await caught(loadIdentity({ text, folder: project.folder }));
  const did = recorder instanceof Refusal ? undefined : recorder.did;
  return withLedger(flagValue(hook.line, "--ledger"), async (ledger) => {
    const freezes = ledger && (await freezesFor(did, new FactSheet(ledger)));
    const policy = freezes && (await kernelInForce(freezes));
    return policy && { policy, file: freezes?.own?.file ?? undefined };
  });
}

async function allows(patient: Patient): Promise<Diagnosis> {
  const { project, hook } = patient;
  const { status, said } = notRun(patient)
    ? { status: -1, said: "the hook was not run" }
    : await onScratchLedger(hook.line, { root: patient.token().root, kernel: await kernelOf(patient) }, (line) =>
        probeOrdinary(project, line),
      );
  if (status !== 0)
    return broken(`no ordinary call passed: ${said}`, `check ${project.grantFile}, and run ${initCommand(project)}`);
  const elsewhere = unreadProject(project, patient.token());
  return elsewhere
    ? risky(elsewhere, `then run ${initCommand(project)}`)
    : fine(`an ordinary call passed${patient.gate ? " the token; the gate's kernel was not tried" : ""}`);
}

async function tokenIsCurrent({ project, hook, gate, token, trust, withLedger }: Patient): Promise<Diagnosis> {
  const [chain, grantFile, renew] = [token(), flagValue(hook.line, "--grant"), initCommand(project)];
  const revoked = gate && (await whySpentAt(gate, chain));
  if (revoked) return broken(revoked, renew);
  const stop =
    !gate &&
    (await withLedger(flagValue(hook.line, "--ledger"), async (ledger) => {
      const spent = await whySpent(chain, ledger);
      if (spent) return broken(spent, renew);
      const paused = ledger && (await ledgerWarningsFor(chain, ledger)).find((text) => text.includes("will refuse"));
      return paused ? broken(paused, "lift the pause with trustchain resume") : undefined;
    }));
  if (stop) return stop;
  if (
    grantFile &&
    !(await isMadeFrom(chain, await grantAsSaved(project, resolve(project.folder, grantFile)), await trust()))
  )
    return broken(`${grantFile} has changed since the token was signed, and the old rights still apply`, renew);
  const { expiresAt } = rightsOf(chain);
  if (expiresAt === undefined) return fine("the token does not expire");
  const message = `the token expires in ${formatDuration(expiresAt - Date.now())}`;
  return expiresAt - Date.now() < (expiresAt - chain.leaf.issuedAt) / 10 ? risky(message, renew) : fine(message);
}

function ledgerTakesWrites({ project, hook, withLedger }: Patient): Promise<Diagnosis> {
  return withLedger(flagValue(hook.line, "--ledger"), async (ledger) => {
    if (!ledger) return broken("the home has no ledger", initCommand(project));
    await ledger.write((writer) => writer.head());
    return fine(`the ledger at ${ledger.place} can be written`);
  });
}

async function gateAnswers({ token }: Patient, gate: GateConnection): Promise<Diagnosis> {
  const answer = await caught(gate.ask("/v1/info"));
  if (answer instanceof Refusal)
    return broken(answer.message, answer.hint ?? "check the URL, and that the gate is running");
  await recordAt(gate, token());
  return fine(`the gate at ${gate.place} answers with its key, and knows the token's root`);
}

async function rootIsOutOfReach({ project, token, trust }: Patient): Promise<Diagnosis> {
  const [held, file] = [await heldByAgent(), await trust()];
  const listed =
    file && keysWith(file, "root").find(({ did, until = Infinity }) => held.includes(did) && Date.now() < until);
  if (listed || held.includes(token().root))
    return risky(
      `ssh-agent holds ${listed ? `the key of the root ${listed.name}` : "the root's key"}, and whoever reaches its socket can sign as the root`,
      "add the key with ssh-add -c, so that it asks you each time, or start the agent without SSH_AUTH_SOCK",
    );
  const name = signingKeyOf(token().root);
  if (name && hasSignerCommand(name))
    return risky(
      `the root signs through the command that the home has for ${name}, which the agent's programs could run too`,
      "make its key store ask you for each signature, or log out of that store",
    );
  if (!name) return fine("the root's secret key is not in the home; keep it where the agent's user cannot read it");
  let isEncrypted = false;
  const passphrase = (): Promise<string> => {
    isEncrypted = true;
    return Promise.reject(usage("it needs a passphrase"));
  };
  const loaded = await caught(loadSigner(name, { passphrase }));
  if (isEncrypted) return fine("the root's secret key is in the home, and encrypted");
  if (loaded instanceof Refusal) throw loaded;
  return risky(
    `the root's secret key is unencrypted in ${pathsOf(name).secret}, so a program that the agent runs could sign any token`,
    `make a key that has a passphrase with trustchain keygen NAME, and run ${initCommand(project)} --key NAME`,
  );
}

type Check = (patient: Patient) => Diagnosis | Promise<Diagnosis>;

const checksFor = (gate: GateConnection | undefined): Readonly<Record<string, Check>> => ({
  installed,
  blocks,
  allows,
  token: tokenIsCurrent,
  ...(gate ? { gate: (patient) => gateAnswers(patient, gate) } : { ledger: ledgerTakesWrites }),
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
    const patient = { ...options, project, settings: read.value, hook, gate, token, trust };
    const results = [];
    for (const [check, run] of Object.entries(checksFor(gate)))
      results.push({ check, ...(await Promise.resolve(patient).then(run).catch(failed)) });
    return results;
  });
}
