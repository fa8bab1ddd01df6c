/** What `init` keeps of a set-up in the home. A run takes its options from here, and never from the project's files. */

import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Agent } from "../agents/agent.js";
import { AGENTS } from "../agents/index.js";
import type { Provisions } from "../agents/provisions.js";
import type { Did } from "../core/crypto/identity.js";
import { HookMemory } from "../guards/hooks/memory.js";
import { signingKeyOf } from "../keys/store.js";
import { hookFolder, ifHome } from "../system/home.js";
import type { Machine } from "./machine/index.js";
import { provisionsOf } from "./machine/provisions.js";
import { findProject, type Project, projectAt } from "./project.js";

export type SavedSetup = {
  readonly folder: string;
  readonly machine: Machine;
  /** The hook's flags and the holder's key, by their names in camel case. Undefined if the set-up has no sandbox. */
  readonly flags?: Record<string, string[]>;
};

const setupsFolder = (): string => join(hookFolder(), "setups");
const setups = (): HookMemory<SavedSetup> => new HookMemory(setupsFolder());

export const savedFile = ({ holder }: Project): string => join(setupsFolder(), holder);

export function savedSetup({ holder, folder }: Project): SavedSetup | undefined {
  const saved = ifHome(() => setups().get(holder));
  return saved?.folder === folder ? saved : undefined;
}

export function saveSetup({ holder }: Project, setup: SavedSetup): void {
  setups().remove(holder);
  setups().add(holder, setup);
}

/** The set-up whose agent has this key. One with no sandbox is found only from inside its project. */
export function projectHeldBy(did: Did): Project | undefined {
  const holder = signingKeyOf(did);
  if (!holder) return undefined;
  const folder = setups().get(holder)?.folder ?? realpathSync(process.cwd());
  return AGENTS.map((agent) => findProject(folder, agent)).find((project) => project.holder === holder);
}

export interface SavedRun {
  readonly agent: Agent;
  readonly folder: string;
  /** The grant file, which a refusal tells the user to edit. */
  readonly grant: string | undefined;
  /** Texts for `readFlags`. `timeout` is how long the agent's settings let the hook run. */
  readonly flags: Map<string, string[]>;
  /** The guard's files, which the program may not change. */
  readonly fixed: string[];
  readonly provisions: Provisions;
}

/** The nearest set-up from `cwd` upwards whose agent is `program`, or else the nearest of any agent. */
export function savedRun(cwd: string, program: string): SavedRun | undefined {
  const projects: Project[] = [];
  for (let folder = realpathSync(cwd); folder !== dirname(folder); folder = dirname(folder))
    projects.push(...AGENTS.map((agent) => projectAt(folder, agent)).filter((one) => savedSetup(one)?.flags));
  const project = projects.find(({ agent }) => agent.sandbox.program === basename(program)) ?? projects[0];
  const saved = project && savedSetup(project);
  if (!project || !saved) return undefined;
  const { grant, ...flags } = saved.flags ?? {};
  return {
    agent: project.agent,
    folder: project.folder,
    grant: grant?.[0],
    flags: new Map(Object.entries(flags)),
    fixed: [dirname(project.tokenFile), project.settingsFile],
    provisions: provisionsOf(saved.machine),
  };
}
