/** Files that git, a shell, an editor or an agent runs by itself, later and outside the sandbox. */

import { basename, dirname, isAbsolute, join } from "node:path";
import { AGENTS } from "../../../agents/index.js";
import { entryAt, foldersAbove } from "./paths.js";

const OF_GIT = [".gitconfig", ".config/git", ".husky", ".githooks", ".pre-commit-config.yaml", ".ssh"];
const OF_HOOK_MANAGERS = ["lefthook", ".lefthook", "lefthook-local"].flatMap((name) => [`${name}.yml`, `${name}.yaml`]);
const OF_SHELLS = [
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".envrc", ".ripgreprc"],
  ...[".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout", ".config/fish", ".config/systemd", ".config/autostart"],
];
const OF_EDITORS = [".vscode", ".idea"];

/** In a folder that git keeps a repository in. */
export const IN_GIT_FOLDER = ["config", "config.worktree", "commondir", "hooks"];

/** Git knows its own folder by what it holds, whatever its name. */
export const isGitFolder = (names: readonly string[]): boolean =>
  names.includes("HEAD") && (names.includes("objects") || names.includes("commondir"));

/** Large, and holding nothing that runs by itself. */
export const UNSEARCHED = {
  anywhere: ["node_modules", "site-packages"],
  inGitFolder: ["objects", "refs", "logs", "lfs"],
};

const ofAgents = AGENTS.flatMap(({ settings, sandbox }) => [...settings.guarded(), ...sandbox.launchFiles]);

const ENDINGS = [...OF_GIT, ...OF_HOOK_MANAGERS, ...OF_SHELLS, ...OF_EDITORS, ".trustchain", ...ofAgents].map((path) =>
  isAbsolute(path) ? path : `/${path}`,
);
const LAST_NAMES = new Set(ENDINGS.map((ending) => ending.slice(ending.lastIndexOf("/") + 1)));

/** Whether this entry of a folder is such a file, or a folder of them. A `.git` file says where a repository is. */
export function isLaunchFile(folder: string, name: string, isFolder: boolean): boolean {
  if (name === ".git") return !isFolder;
  return LAST_NAMES.has(name) && ENDINGS.some((ending) => `${folder}/${name}`.endsWith(ending));
}

/** Whether a path is such a file, or lies in a folder of them. */
export function isInLaunchFile(path: string): boolean {
  return [path, ...foldersAbove(path)].some((place) => {
    const folder = dirname(place);
    const name = basename(place);
    const isGits = IN_GIT_FOLDER.includes(name) && entryAt(join(folder, "HEAD")) !== undefined;
    return isGits || isLaunchFile(folder, name, entryAt(place)?.isDirectory() ?? true);
  });
}
