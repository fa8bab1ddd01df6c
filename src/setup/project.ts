/** Where one agent's guard lives in one project. */

import { basename, dirname, join } from "node:path";
import type { Agent } from "../agents/agent.js";
import { within } from "../core/base/refusal.js";
import { sha256 } from "../core/crypto/hash.js";
import { OWN_FOLDER } from "../grants/places.js";
import { decode, exists, readBytes } from "../system/files.js";

export interface Project {
  readonly agent: Agent;
  /** The real path. */
  readonly folder: string;
  readonly settingsFile: string;
  readonly grantFile: string;
  readonly tokenFile: string;
  /** The name of the holder's key in the home, which no other project or agent shares. */
  readonly holder: string;
}

export function projectAt(folder: string, agent: Agent): Project {
  const label = basename(folder)
    .replace(/[^\w-]+/g, "-")
    .slice(0, 24);
  return {
    agent,
    folder,
    settingsFile: join(folder, agent.settings.file),
    grantFile: join(folder, OWN_FOLDER, `${agent.name}.yaml`),
    tokenFile: join(folder, OWN_FOLDER, `${agent.name}.token`),
    holder: `${agent.name}@${label}-${sha256(folder).slice(0, 8)}`,
  };
}

export const isSetUp = ({ grantFile, tokenFile }: Project): boolean => exists(grantFile) || exists(tokenFile);

/** The nearest folder that is already set up, from `start` to the top of its repository. Otherwise it is `start`. */
export function findProject(start: string, agent: Agent): Project {
  for (let folder = start; ; folder = dirname(folder)) {
    const project = projectAt(folder, agent);
    if (isSetUp(project)) return project;
    if (folder === dirname(folder) || exists(join(folder, ".git"))) return projectAt(start, agent);
  }
}

export const textIfAny = (path: string): string | undefined =>
  exists(path) ? within(path, () => decode(readBytes(path)), "unreadable") : undefined;

export const runCommand = ({ agent }: Project): string => `trustchain run ${agent.sandbox.program}`;

export const initCommand = ({ agent }: Project): string => `trustchain init ${agent.name}`;
