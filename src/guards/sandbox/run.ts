/** Runs one program in a sandbox that is made from its token. The run is on record before the program starts. */

import { realpathSync, renameSync, writeFileSync } from "node:fs";
import type { FilterRequestCallback } from "@anthropic-ai/sandbox-runtime";
import { clip, Refusal } from "../../core/base/refusal.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { invokeUnder, soleAudience } from "../../core/mint/mint.js";
import type { Chain } from "../../core/token/chain.js";
import type { Attempt, Gatekeeper } from "../../gate/gatekeeper.js";
import { type Guarded, runGuarded, type Warn } from "../../gate/step.js";
import type { TokenStanding } from "../../gate/token-standing.js";
import { runsFolder } from "../../system/home.js";
import type { Ended } from "../../system/process/foreground.js";
import { shellWord } from "../../system/shell-word.js";
import { Keeper } from "./boundary/keeper.js";
import { make } from "./boundary/stand-ins.js";
import { inheritedVariables } from "./environment.js";
import { GitInside } from "./git/inside.js";
import type { HookAnswerer } from "./inside/protocol.js";
import { serveInside } from "./inside/server.js";
import { explainPushes, loopbackOf, requestFilter } from "./network/index.js";
import { checkoutAt, type Plan, type PlanOptions, planRun, rightsIn } from "./plan.js";
import { findProgram, findPrograms, type Programs } from "./process/programs.js";
import { RunFolders } from "./process/run-folders.js";
import { Runtime } from "./process/runtime.js";
import type { Sandbox } from "./process/sandbox.js";
import { Signals } from "./process/signals.js";
import { hasFolder, startSandbox, tokenCopy } from "./process/start.js";
import { Terminal } from "./process/terminal.js";
import type { Running } from "./running.js";
import { type BoundarySummary, kindOf, summaryOf } from "./summary.js";
import { Supervisor } from "./supervisor.js";
import { Tenure } from "./tenure.js";

export interface RunOptions extends PlanOptions {
  readonly gate: Gatekeeper;
  standing(chain: Chain, signer: AnySigner): Promise<TokenStanding>;
  answered(records: readonly number[], until: number, signal?: AbortSignal): Promise<boolean>;
  readonly signer: AnySigner;
  /** The token as its file has it now. */
  token(): Chain;
  readonly audience?: string;
  readonly observe?: boolean;
  /** How long a call may wait for a human, in milliseconds. */
  readonly wait: number;
  hooks(running: Running): Promise<HookAnswerer>;
  /** Where the program's output goes. */
  readonly stdout: NodeJS.WriteStream & { fd: number };
  readonly warn: Warn;
}

export interface Finished extends Ended {
  readonly id: string;
  /** Why the run ended its program, if it did. */
  readonly stop: Refusal | undefined;
  /** What the user should look at, such as a new file that git would run. */
  readonly findings: readonly string[];
}

async function planFor(options: RunOptions, chain: Chain, { deny }: TokenStanding): Promise<Plan> {
  const inherited = inheritedVariables(options.env ?? []);
  return planRun(options, chain.leaf.delegate, rightsIn(realpathSync(process.cwd()), { chain, deny }), inherited);
}

/** The boundary that a run would have. It starts and records nothing. */
export async function dryRun(options: RunOptions): Promise<{ boundary: BoundarySummary; notes: readonly string[] }> {
  const chain = options.token();
  const standing = await options.standing(chain, options.signer);
  if (standing.stop) throw standing.stop;
  const plan = await planFor(options, chain, standing);
  await plan.boundary.draw().finally(() => plan.boundary.close());
  const boundary = summaryOf(plan);
  return {
    boundary: { ...boundary, read_only: [...boundary.read_only, ...plan.boundary.standIns.map(({ path }) => path)] },
    notes: plan.boundary.notes,
  };
}

/** A record keeps the start of a long list. */
const MOST_RECORDED = 100;

async function attemptFor(options: RunOptions, chain: Chain, plan?: Plan): Promise<Attempt> {
  const shortened = (paths: readonly string[]): string[] =>
    paths.length > MOST_RECORDED
      ? [...paths.slice(0, MOST_RECORDED), `and ${paths.length - MOST_RECORDED} more`]
      : [...paths];
  const { write = [], read = [], read_only = [], hidden = [], credentials = [] } = plan ? summaryOf(plan) : {};
  const boundary = {
    write: shortened(write),
    read: shortened(read),
    read_only: shortened(read_only),
    hidden: shortened(hidden),
    credentials,
  };
  const command = clip(options.command.map(shellWord).join(" "), 16_384);
  const args: JsonObject = { command, cwd: process.cwd(), boundary };
  const audience = options.audience ?? soleAudience(chain);
  const proof = await invokeUnder(options.signer, chain, { action: "run", args, audience, now: Date.now() });
  return { proof, call: { action: "run", args }, via: "run" };
}

export async function runSandboxed(options: RunOptions): Promise<Guarded<Finished>> {
  const { gate, warn } = options;
  const chain = options.token();
  const standing = await options.standing(chain, options.signer);
  // The gate says so again, on record. A token that it does not accept is not asked what to mount.
  if (standing.stop) {
    const refused = await gate.admit({ ...(await attemptFor(options, chain)), objection: () => standing.stop });
    return refused.ok ? { ok: false, error: standing.stop } : refused;
  }
  const plan = await planFor(options, chain, standing);
  const programs = findPrograms();
  const folders = new RunFolders();
  let decide: FilterRequestCallback = async () => ({ action: "deny" });
  const starting = Runtime.start(programs, folders, runsFolder(), (request, info) => decide(request, info));
  try {
    const standIns = plan.boundary.standIns.toReversed().flatMap(make);
    folders.removeLater(standIns.toSorted((a, b) => b.length - a.length));
    const [runtime] = await Promise.all([starting, plan.boundary.draw()]);
    for (const note of plan.boundary.notes.splice(0)) warn(note);
    if (!hasFolder(plan, plan.cwd))
      warn(`the token does not allow reading ${plan.cwd}, so the program starts in its own home`);
    const stage = { options, plan, programs, folders, runtime, standIns, standing };
    return await runGuarded(
      gate,
      await attemptFor(options, chain, plan),
      {
        run: ({ invocation }) => perform(stage, chain, invocation.id, (filter) => (decide = filter)),
        conclusionOf: ({ status, signal, stop }) => ({
          status: stop ? `stopped: ${stop.code}` : signal ? `signal ${signal}` : `exit ${status}`,
        }),
        failure: { status: "not started" },
      },
      warn,
    );
  } finally {
    plan.boundary.close();
    await starting.then(
      (runtime) => runtime.stop(),
      () => undefined,
    );
    await folders.remove();
  }
}

interface Stage {
  readonly options: RunOptions;
  readonly plan: Plan;
  readonly programs: Programs;
  readonly folders: RunFolders;
  readonly runtime: Runtime;
  readonly standIns: readonly string[];
  readonly standing: TokenStanding;
}

async function perform(
  stage: Stage,
  chain: Chain,
  id: string,
  serve: (filter: FilterRequestCallback) => void,
): Promise<Finished> {
  const { options, plan, programs, folders, runtime } = stage;
  const { gate, signer, wait, warn } = options;
  const { boundary, repository, provisions } = plan;
  let sandbox: Sandbox | undefined;

  const git = new GitInside(repository, folders.shown, folders.kept);
  git.write(provisions.git, findProgram("git"));
  git.passOver([...boundary.mounts.with("hidden"), ...stage.standIns]);
  const copyToken = ({ leaf }: Chain): void => {
    writeFileSync(`${tokenCopy(folders)}.new`, writeJson(leaf.token));
    renameSync(`${tokenCopy(folders)}.new`, tokenCopy(folders));
  };
  copyToken(chain);

  const standing = (token: Chain): Promise<TokenStanding> => options.standing(token, signer);
  const tenure = new Tenure(chain, stage.standing, boundary.rights, {
    token: options.token,
    standing,
    checkout: checkoutAt(plan.cwd),
    onRenewal: copyToken,
    warn,
  });
  const keeper = new Keeper(boundary, repository, async (seals) => {
    git.passOver(seals.flatMap(({ path, access }) => (access === "hidden" ? path : [])));
    await sandbox?.seal(seals);
  });
  const supervisor = new Supervisor(keeper, tenure, () => sandbox?.kill());
  const running: Running = {
    id,
    gate,
    signer,
    chain: () => tenure.chain,
    audience: options.audience,
    observe: options.observe ?? false,
    wait,
    answered: (records, signal) => options.answered(records, Date.now() + wait, signal),
    settle: () => supervisor.settle(),
    standing: async () => (await standing(tenure.chain)).stop,
    home: plan.home.path,
    kindOf: (path, use) => kindOf(plan, path, use),
    warn,
  };
  const onRefusedPush = findProgram("git") ? explainPushes(folders.shown) : undefined;
  const requests = requestFilter(running, provisions.credentials, onRefusedPush);
  const terminal = await Terminal.find(options.stdout);
  const signals = new Signals(terminal, () => supervisor.settle().then(() => supervisor.check()));
  const inside = await serveInside(running, folders.shown, await options.hooks(running));
  serve(
    async (request, info) => inside.route(request) ?? supervisor.follow().then(() => requests.decide(request, info)),
  );

  let ended: Ended;
  try {
    const { installation, stdout } = options;
    const loopback = loopbackOf(chain, folders.shown);
    sandbox = await startSandbox({
      plan,
      programs,
      folders,
      runtime,
      git,
      loopback,
      installation,
      terminal,
      stdout: stdout.fd,
      publish: inside.publish,
    });
    await sandbox.ready();
    const stop = await supervisor.settle();
    if (stop || signals.early)
      throw stop ?? new Refusal("cancelled", `the program was not started, since ${signals.early} came first`);
    signals.sandbox = sandbox;
    supervisor.start();
    await sandbox.go(signals.programStopped);
    ended = await sandbox.ended;
  } finally {
    sandbox?.kill();
    signals.sandbox = undefined;
    await supervisor.close();
    await terminal?.detach(supervisor.stop !== undefined);
    await Promise.all([requests.finish(), inside.close()]);
  }
  const findings = [...(await keeper.lastWords()), ...new Set(boundary.notes)];
  await git.keepUpstreams();
  return { ...ended, id, stop: supervisor.stop, findings };
}
