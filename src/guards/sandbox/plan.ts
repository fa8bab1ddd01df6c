/** All that a run will give its program, worked out before anything is started or written. */

import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agents/agent.js";
import { AGENTS } from "../../agents/index.js";
import type { Provisions } from "../../agents/provisions.js";
import { usage } from "../../core/base/usage.js";
import { sha256 } from "../../core/crypto/hash.js";
import { readBytes } from "../../system/files.js";
import { runsFolder } from "../../system/home.js";
import { Boundary } from "./boundary/boundary.js";
import { entryAt, foldersAbove, isIn, wayTo } from "./boundary/paths.js";
import { type Authority, type TokenRights, tokenRights } from "./boundary/token-rights.js";
import { remotesOf } from "./git/remotes.js";
import { Repository } from "./git/repository.js";
import { PrivateHome } from "./home.js";
import { gitLogins, namedCredentials } from "./network/index.js";
import { findProgram, pathWithout } from "./process/programs.js";
import { checkGitConfig, npmLoginsIn } from "./written-logins.js";

export interface PlanOptions {
  readonly command: readonly string[];
  /** The folder that `init` set up. Otherwise the project is the checkout, or else the current folder. */
  readonly project?: string;
  readonly agent?: Agent;
  /** The files of the guard: those that may not be read, and those that may not be written. */
  readonly secret: readonly string[];
  readonly fixed: readonly string[];
  /** The folder of trustchain's own package. */
  readonly installation: string;
  /** Each is `NAME` or `NAME=VALUE`. */
  readonly env?: readonly string[];
  /** Each is `NAME=HOST,...`. */
  readonly credentials?: readonly string[];
  readonly provisions?: Provisions;
}

export interface Plan {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly boundary: Boundary;
  readonly repository: Repository;
  readonly home: PrivateHome;
  readonly provisions: Required<Provisions>;
}

export const checkoutAt = (cwd: string): string | undefined =>
  [cwd, ...foldersAbove(cwd)].find((folder) => entryAt(join(folder, ".git")));

/** Works out the token's rights, and from then on keeps this process from running a program that a sandbox could write. */
export function rightsIn(cwd: string, authority: Authority): TokenRights {
  const rights = tokenRights(authority, checkoutAt(cwd));
  process.env.PATH = pathWithout((folder) => rights.write.allowsAllIn(folder) && !/^\/(?:usr\/)?s?bin$/.test(folder));
  return rights;
}

/** Trustchain's own files. In a project's `node_modules`, any package there may be one that it loads. */
function filesOf(installation: string): string[] {
  const packages = foldersAbove(installation).findLast((folder) => folder.endsWith("/node_modules"));
  const own = ["bin", "dist", "package.json", "node_modules"].map((name) => join(installation, name));
  return packages ? [packages] : own;
}

function merged(all: readonly Provisions[]): Required<Provisions> {
  return {
    env: Object.assign({}, ...all.map(({ env }) => env)),
    credentials: all.flatMap(({ credentials = [] }) => credentials),
    files: all.flatMap(({ files = [] }) => files),
    shown: all.flatMap(({ shown = [] }) => shown),
    ownFolders: all.flatMap(({ ownFolders = [] }) => ownFolders),
    git: all.flatMap(({ git = [] }) => git),
  };
}

/** `inherited` are the variables, as they were before `rightsIn` changed `PATH`. */
export async function planRun(
  options: PlanOptions,
  holder: string,
  rights: TokenRights,
  inherited: Record<string, string>,
): Promise<Plan> {
  const { agent } = options;
  const cwd = realpathSync(process.cwd());
  const project = options.project ?? checkoutAt(cwd) ?? cwd;
  const home = new PrivateHome(join(runsFolder(), "homes", sha256(`${holder} ${project}`).slice(0, 32)), rights.read);
  const named = namedCredentials(options.credentials ?? []);
  const twice = options.env?.find((text) => Object.hasOwn(named.env ?? {}, text.replace(/=.*/s, "")));
  if (twice) throw usage(`${twice.replace(/=.*/s, "")} is a credential, so its real value cannot be passed in too`);
  const [repository, ofAgent = {}] = await Promise.all([
    Repository.at(cwd),
    agent?.sandbox.provide({ project, home: home.path }),
  ]);
  if (repository.gitFolder && rights.read.allows(join(repository.gitFolder, "config"))) checkGitConfig(repository);
  const remotes = remotesOf(repository);
  const asked = Object.entries(inherited).filter(([name]) => options.env?.some((text) => text.split("=")[0] === name));
  const provisions = merged([
    { env: inherited },
    gitLogins(remotes.map(({ url }) => url)),
    options.provisions ?? {},
    ofAgent,
    named,
    { env: Object.fromEntries(asked) },
  ]);

  const own = filesOf(options.installation).filter(entryAt);
  const socat = findProgram("socat");
  const settings = agent && join(project, agent.settings.file);
  // An agent that cannot read its settings would run with no hook.
  const hook = settings && readsHook(settings) ? [settings] : [];
  const guard = {
    secret: [...options.secret, ...npmLoginsIn(project).filter((file) => rights.read.allows(file))],
    fixed: [...options.fixed, ...own, process.execPath],
    closed: AGENTS.map((one) => dirname(join(project, one.settings.file))).filter(entryAt),
    programs: [...own, process.execPath, ...hook, ...(socat ? [socat, join(dirname(socat), "../lib")] : [])],
    shown: provisions.shown.map(({ real }) => real),
  };
  const boundary = new Boundary(rights, guard, repository);
  if (own.some((path) => path.endsWith("/node_modules") && isIn(path, project) && rights.write.allowsAllIn(path)))
    boundary.notes.push(
      "trustchain itself runs from this project's node_modules, so that folder is read-only; install trustchain elsewhere to change that",
    );
  const isAgent = agent?.sandbox.program === options.command[0]?.split("/").at(-1);
  const command = agent && isAgent ? agent.sandbox.command(options.command) : options.command;
  return { command, cwd, boundary, repository, home, provisions };
}

/** A link there could lead to any file, so only one that holds our hook is shown for its own sake. */
function readsHook(settings: string): boolean {
  return entryAt(wayTo(settings).real)?.isFile() === true && readBytes(settings).includes("TRUSTCHAIN_RUN");
}
