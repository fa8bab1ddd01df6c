/** Works out what a set-up is to be, and refuses one that cannot work. It changes nothing. */

import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { approvalFor } from "../agents/agent.js";
import { parseDuration } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import type { Caveat } from "../core/caveats/index.js";
import { grantFrom, readGrantFile } from "../grants/file.js";
import type { TrustFile } from "../keys/trust-file.js";
import { watchTrust } from "../keys/trust-file.js";
import { type Destination, destinationOf } from "./destination.js";
import type { ChosenGrant } from "./grant.js";
import { chooseGrant } from "./grant.js";
import { flagValue, type HookLine, startFor, timeoutOf, withFlags, writeHookLine } from "./hook-line.js";
import type { Issued } from "./issued.js";
import { callsGoTo, tokensOf } from "./issued.js";
import type { InstallOptions } from "./options.js";
import type { Project } from "./project.js";
import type { Settings } from "./settings.js";
import { installedHook, readAgentSettings, withHook } from "./settings.js";
import { checkSettingsPlace, checkUnshared, isLink } from "./settings-place.js";
import type { Signing } from "./signing.js";
import { hasKey, signingFor } from "./signing.js";
import { stablePath } from "./stable-path.js";
import { caveatsFrom } from "./token.js";

export interface Draft extends ChosenGrant {
  readonly project: Project;
  readonly options: InstallOptions;
  readonly settings: Settings;
  /** The hook's line in those settings. */
  readonly installed: HookLine | undefined;
  /** That line, unless it came with a checkout, in which case its flags are dropped. */
  readonly old: HookLine | undefined;
  /** How long the agent waits for the hook, in milliseconds. */
  readonly timeout: number;
  readonly trust: TrustFile | undefined;
  readonly caveats: readonly Caveat[];
  readonly destination: Destination;
  readonly signing: Signing;
  /** The tokens that this set-up has had. */
  readonly issued: readonly Issued[];
  /** The id of the one that stays in use: until a root elsewhere has signed its successor, it is all that the agent has. */
  readonly stays: string | undefined;
  /** The hook's new line. It takes the root's key, since that may be made only once the user has agreed. */
  lineUnder(rootKey: string | undefined): HookLine;
}

function checkFolder({ folder, tokenFile }: Project): void {
  if (folder === dirname(folder) || folder === resolve(homedir()))
    throw usage(`${folder} is not a project`, "run this in the project's own folder");
  const link = [dirname(tokenFile), tokenFile].find(isLink);
  if (link) throw usage(`${link} is a symbolic link, so the token would be written somewhere else`, "remove it");
}

async function checkSubGrant({ agent }: Project, path: string): Promise<void> {
  if (!agent.setup.namesSubAgents)
    throw usage(`${agent.name} does not tell a hook which calls are a sub-agent's, so --sub would limit nothing`);
  const file = await readGrantFile(path);
  if (file.machine.length > 0) await grantFrom(file, Date.now());
}

/** The time that the agent must give the hook beyond its wait for a human. */
const BESIDES_WAITING = 30_000;

/** How long a run on a terminal holds a call, unless it is told otherwise. */
const RUN_WAIT = 300_000;

export async function draftFor(project: Project, options: InstallOptions): Promise<Draft> {
  const { agent, holder, grantFile, tokenFile } = project;
  checkFolder(project);
  checkSettingsPlace(project);
  const settings = readAgentSettings(project);
  const installed = installedHook(settings.value, agent, agent.events.before)?.line;
  const shared = checkUnshared(project, installed);
  if (shared) throw shared;
  const chosen = await chooseGrant(project, options);
  const { grant, hasSandbox } = chosen;
  // A run takes its options from the home, so none may get there from settings that came with a checkout.
  const isStranger = hasSandbox && !hasKey(holder);
  const old = isStranger ? undefined : installed;
  const wait = options.wait ?? parseDuration(flagValue(old, "--wait") ?? "") ?? (hasSandbox ? RUN_WAIT : 0);
  const timeout = Math.max(timeoutOf(old, agent), wait + BESIDES_WAITING);
  if (old?.flags.includes("--auto-approve")) approvalFor(agent);
  if (options.sub) await checkSubGrant(project, options.sub);
  const trustPath = options.trust ? resolve(options.trust) : flagValue(old, "--trust");
  const trust = trustPath === undefined ? undefined : await watchTrust(resolve(project.folder, trustPath))();
  const caveats = await caveatsFrom(grant, Date.now(), trust);
  const destination = await destinationOf(project, old, options, trust);
  const { gate } = destination;
  const signing = await signingFor(project, grant, destination, trust, options);
  const [node = "", ...script] = options.program;
  const program = [stablePath(node, project.folder), ...script];

  const lineUnder = (rootKey: string | undefined): HookLine => {
    const flags = {
      "--token": tokenFile,
      "--grant": grantFile,
      // A root that the trust file lists is trusted only for as long as the file says so. A gate has its own.
      "--root": signing.isListed || (gate && !(trust && rootKey)) ? null : (rootKey ?? ""),
      "--trust": options.trust && trustPath,
      "--timeout": `${timeout / 1000}s`,
      "--wait": options.wait === undefined ? undefined : `${options.wait}ms`.replace(/000ms$/, "s"),
      "--sub": options.sub && resolve(options.sub),
      ...destination.flags,
    };
    return withFlags({ start: startFor(program, agent, hasSandbox), flags: old?.flags ?? [] }, flags);
  };
  const line = lineUnder(signing.rootKey);
  // This refuses settings that cannot take the hook, before anything is changed.
  withHook(settings.text, agent, writeHookLine(line, agent), timeout);

  const issued = await tokensOf(project, (old ? [old, line] : [line]).map(callsGoTo), options);
  const stays = signing.signer ? undefined : signing.held?.leaf.id;
  return {
    ...chosen,
    project,
    options,
    settings,
    installed,
    old,
    timeout,
    trust,
    caveats,
    destination,
    signing,
    issued,
    stays,
    lineUnder,
  };
}
