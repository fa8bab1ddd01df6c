/** Runs one program in a sandbox that is made from its token. The run is on record before the program starts. */

import { realpathSync } from "node:fs";
import type { FilterRequestCallback } from "@anthropic-ai/sandbox-runtime";
import { clip } from "../../core/base/refusal.js";
import { shellWord } from "../../core/base/shell-word.js";
import type { JsonObject } from "../../core/json/value.js";
import { invokeUnder, soleAudience } from "../../core/mint/mint.js";
import { markImitations, masksOf } from "../../core/secrets/keyed.js";
import { maskSecrets } from "../../core/secrets/mask.js";
import type { Chain } from "../../core/token/chain.js";
import type { Attempt } from "../../gate/gatekeeper.js";
import { type Guarded, runGuarded } from "../../gate/step.js";
import type { TokenStanding } from "../../gate/token-standing.js";
import { runsFolder } from "../../system/home.js";
import { make } from "./boundary/stand-ins.js";
import { inheritedVariables } from "./environment.js";
import type { Finished, RunOptions } from "./options.js";
import { perform } from "./perform.js";
import { type Plan, planRun, rightsIn } from "./plan.js";
import { findPrograms } from "./process/programs.js";
import { RunFolders } from "./process/run-folders.js";
import { Runtime } from "./process/runtime.js";
import { hasFolder } from "./process/start.js";
import { type BoundarySummary, summaryOf } from "./summary.js";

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

/** No rule reads the line that starts a run. It is masked before it is cut short, since half a token is of no known kind. */
async function maskedLine({ command, signer }: RunOptions): Promise<string> {
  const line = command.map(shellWord).join(" ");
  const hasSecret = maskSecrets(line, { secret: () => "" }, "command") !== line;
  const secret = hasSecret ? await masksOf(signer) : String;
  return maskSecrets(line, { secret, between: markImitations }, "command");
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
  const command = clip(await maskedLine(options), 16_384);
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
    if (process.env.https_proxy || process.env.HTTPS_PROXY)
      warn("the sandbox does not use HTTPS_PROXY: if only that proxy reaches out, HTTPS from inside fails with a 502");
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
