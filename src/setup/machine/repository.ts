/** Reading the project's own repository at its remotes, and the git folder that a linked worktree shares. */

import { basename, dirname, join, resolve } from "node:path";
import type { GrantEntry } from "../../core/caveats/entries.js";
import { webForm } from "../../guards/sandbox/git/remotes.js";
import type { Project } from "../project.js";
import { type Found, folderUrl, gitSays, readsFrom, realOf, requests, SANDBOXED, textOf, under } from "./found.js";

/** Each prefix ends in a slash, so that `app` does not cover `app-secrets`. */
function readsOf(remote: string): GrantEntry[] {
  const url = folderUrl(webForm(remote) ?? "")?.replace(/(?:\.git)?\/$/, "");
  if (!url) return [];
  const { host, pathname } = new URL(url);
  if (pathname === "/") return [];
  const overGit = [`${url}/`, `${url}.git/`].map(readsFrom);
  if (host !== "github.com" || pathname.split("/").length !== 3) return overGit;
  const api = `https://api.github.com/repos${pathname}`;
  return [...overGit, readsFrom(`${api}/`), requests("writes=false", `url=${JSON.stringify(api)}`)];
}

/** The project's `.git` file is only a claim. It counts if the repository that it names points back. */
function sharedGitFolder(project: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(textOf(join(project, ".git")))?.[1];
  const own = named && realOf(resolve(project, named));
  if (!own || basename(dirname(own)) !== "worktrees") return undefined;
  const pointedAt = (file: string): string | undefined => realOf(resolve(own, textOf(join(own, file)).trim()));
  const shared = dirname(dirname(own));
  return pointedAt("gitdir") === join(project, ".git") && pointedAt("commondir") === shared ? shared : undefined;
}

export async function repository({ folder }: Project): Promise<Found> {
  const remotes = [...(await gitSays(folder, "remote", "-v")).matchAll(/\t(\S+) \(/g)].map(([, url = ""]) => url);
  const reads = new Map(remotes.flatMap(readsOf).map((entry) => [String(entry.where), entry]));
  const shared = sharedGitFolder(folder);
  const files = shared ? [{ actions: ["read", "write"], where: [SANDBOXED, under([shared])] }] : [];
  return { allow: [...reads.values(), ...files] };
}
