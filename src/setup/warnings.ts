/** What stands in the way of a project's sandbox. */

import { join } from "node:path";
import { Arguments } from "../core/caveats/arguments.js";
import { decidingEntry, type Entries, testsOn } from "../core/caveats/entries.js";
import { foldersAbove } from "../guards/sandbox/boundary/paths.js";
import { sandboxFault } from "../guards/sandbox/index.js";
import { exists } from "../system/files.js";
import { gitSays } from "./machine/found.js";
import { initCommand, type Project } from "./project.js";

async function cannotStart(project: Project): Promise<string[]> {
  const fault = await sandboxFault();
  if (!fault) return [];
  const mend = [fault.hint ?? [], `if you cannot, run: ${initCommand(project)} --no-sandbox`].flat().join("; ");
  return [`the agent cannot start yet, because ${fault.message}; ${mend}`];
}

/** Hiding one would hide nothing, since the repository's history holds it too. */
async function trackedSecrets({ folder }: Project, { deny }: Entries): Promise<string[]> {
  const isDenied = (name: string): boolean =>
    decidingEntry({ deny }, "read", testsOn(new Arguments({ path: join(folder, name) }))) !== undefined;
  const names = (await gitSays(folder, "ls-files", "-z")).split("\0").filter((name) => name && isDenied(name));
  return names.map(
    (name) =>
      `git tracks ${name}, so it cannot be hidden; if it holds a secret, change the secret and untrack the file`,
  );
}

function belowRepository({ folder }: Project): string[] {
  const top = [folder, ...foldersAbove(folder)].find((above) => exists(join(above, ".git")));
  return top && top !== folder
    ? [`git will not work inside a run, because the repository starts above it, at ${top}`]
    : [];
}

export async function sandboxWarnings(project: Project, entries: Entries): Promise<string[]> {
  const [fault, tracked] = await Promise.all([cannotStart(project), trackedSecrets(project, entries)]);
  return [...fault, ...belowRepository(project), ...tracked];
}
