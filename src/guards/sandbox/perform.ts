/** A run from its admission to its end: it starts the program, answers it, and watches over it. */

import { renameSync, writeFileSync } from "node:fs";
import type { FilterRequestCallback } from "@anthropic-ai/sandbox-runtime";
import { Refusal } from "../../core/base/refusal.js";
import { writeJson } from "../../core/json/write.js";
import type { Chain } from "../../core/token/chain.js";
import type { TokenStanding } from "../../gate/token-standing.js";
import type { Ended } from "../../system/process/foreground.js";
import { Keeper } from "./boundary/keeper.js";
import { GitInside } from "./git/inside.js";
import { serveInside } from "./inside/server.js";
import { explainPushes, loopbackOf, requestFilter } from "./network/index.js";
import type { Finished, RunOptions } from "./options.js";
import { checkoutAt, type Plan } from "./plan.js";
import { findProgram, type Programs } from "./process/programs.js";
import type { RunFolders } from "./process/run-folders.js";
import type { Runtime } from "./process/runtime.js";
import type { Sandbox } from "./process/sandbox.js";
import { Signals } from "./process/signals.js";
import { startSandbox, tokenCopy } from "./process/start.js";
import { Terminal } from "./process/terminal.js";
import type { Running } from "./running.js";
import { kindOf } from "./summary.js";
import { Supervisor } from "./supervisor.js";
import { Tenure } from "./tenure.js";

interface Stage {
  readonly options: RunOptions;
  readonly plan: Plan;
  readonly programs: Programs;
  readonly folders: RunFolders;
  readonly runtime: Runtime;
  readonly standIns: readonly string[];
  readonly standing: TokenStanding;
}

export async function perform(
  stage: Stage,
  chain: Chain,
  id: string,
  serve: (filter: FilterRequestCallback) => void,
): Promise<Finished> {
  const { options, plan, programs, folders, runtime } = stage;
  const { gate, signer, wait } = options;
  const terminal = await Terminal.find(options.stdout);
  const warn = (message: string): void =>
    terminal ? terminal.whenUncovered(() => options.warn(message)) : options.warn(message);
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
    clerk: options.clerk,
    signer,
    chain: () => tenure.chain,
    audience: options.audience,
    observe: options.observe ?? false,
    wait,
    whileWaiting: { onHeld: (call) => asker?.add(call), tokenId: () => tenure.chain.leaf.id },
    settle: () => supervisor.settle(),
    standing: async () => (await standing(tenure.chain)).stop,
    denials: async () => (await standing(tenure.chain)).deny,
    home: plan.home.path,
    kindOf: (path, use) => kindOf(plan, path, use),
    warn,
  };
  const onRefusedPush = findProgram("git") ? explainPushes(folders.shown) : undefined;
  const requests = requestFilter(running, provisions.credentials, onRefusedPush);
  const asker = options.asker?.(async (signal, work) => terminal?.converse(signal, work), running);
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
    await asker?.close();
    await supervisor.close();
    await terminal?.detach(supervisor.stop !== undefined);
    await Promise.all([requests.finish(), inside.close()]);
  }
  const findings = [...(await keeper.lastWords()), ...new Set(boundary.notes)];
  await git.keepUpstreams();
  return { ...ended, id, stop: supervisor.stop, findings };
}
