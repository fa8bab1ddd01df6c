/**
 * Keeps the hook's file out of git, since it holds this machine's paths. The entry goes in the repository's own list of
 * exclusions, which is never committed, so it changes nothing for a teammate.
 */

import { dirname, relative, resolve } from "node:path";
import { exists } from "../system/files.js";
import { type Change, writing } from "./change.js";
import { gitSays } from "./machine/found.js";
import { type Project, textIfAny } from "./project.js";
import { realPlace } from "./settings-place.js";

interface InRepository {
  readonly top: string;
  /** The settings file, from `top`. */
  readonly name: string;
  readonly excludeFile: string;
}

/** The repository in which the file really is, which may be one of dotfiles. */
async function repositoryOf({ settingsFile }: Project): Promise<InRepository | undefined> {
  const real = realPlace(settingsFile);
  const folder = exists(dirname(real)) ? dirname(real) : dirname(dirname(real));
  const said = await gitSays(folder, "rev-parse", "--show-toplevel", "--git-path", "info/exclude");
  const [top, excludeFile] = said.split("\n");
  return top && excludeFile ? { top, name: relative(top, real), excludeFile: resolve(folder, excludeFile) } : undefined;
}

/** Worktrees share the list, so each set-up has an entry of its own. */
const entryFor = ({ holder }: Project, { name }: InRepository): string =>
  `# trustchain: the hook of ${holder}\n/${name.replace(/[\\*?[ ]/g, "\\$&")}\n`;

const isTracked = async ({ top, name }: InRepository): Promise<boolean> =>
  (await gitSays(top, "--literal-pathspecs", "ls-files", "--", name)) !== "";

export async function excluding(project: Project): Promise<Change | undefined> {
  const repository = await repositoryOf(project);
  if (!repository || (await isTracked(repository))) return undefined;
  const { top, name, excludeFile } = repository;
  const text = textIfAny(excludeFile) ?? "";
  const entry = entryFor(project, repository);
  const rule = await gitSays(top, "check-ignore", "--verbose", "--", name);
  if (text.includes(entry) || (rule && !rule.includes("info/exclude:"))) return undefined;
  return writing(excludeFile, `keeps ${name} out of git`, text.replace(/[^\n]$/, "$&\n") + entry);
}

export async function unexcluding(project: Project): Promise<Change | undefined> {
  const repository = await repositoryOf(project);
  if (!repository) return undefined;
  const text = textIfAny(repository.excludeFile);
  const entry = entryFor(project, repository);
  if (!text?.includes(entry)) return undefined;
  return writing(repository.excludeFile, `lets git see ${repository.name} again`, text.replace(entry, ""));
}

/** Says so if a commit could still take the hook along. What git tracks is the user's choice, and is left as it is. */
export async function gitWarning(project: Project): Promise<string | undefined> {
  const repository = await repositoryOf(project);
  if (!repository) return undefined;
  const { top, name } = repository;
  const harm = "and the hook in it works only on this machine";
  if (await isTracked(repository))
    return `git tracks ${name} in ${top}, ${harm}; leave the hook out of your commits, or untrack the file`;
  const isIgnored = (await gitSays(top, "check-ignore", "--", name)) !== "";
  return isIgnored ? undefined : `git does not ignore ${name} in ${top}, ${harm}; leave it out of your commits`;
}
