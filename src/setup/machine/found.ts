/** What one part of a machine comes to, and the ways to look for it. */

import { readFileSync, realpathSync } from "node:fs";
import type { GrantEntry } from "../../core/caveats/entries.js";
import { folderItem } from "../../grants/places.js";
import { isIn } from "../../guards/sandbox/boundary/paths.js";
import { outputOf } from "../../system/process/output.js";
import { toText } from "../../system/text.js";

export type Found = {
  readonly allow: GrantEntry[];
  readonly deny?: GrantEntry[];
  /** What a program inside needs in order to use it. Neither ever holds a secret. */
  readonly env?: Record<string, string>;
  /** Texts, by their paths from the private home. */
  readonly files?: Record<string, string>;
};

export const SANDBOXED = "sandboxed=true";

export const under = (paths: readonly string[]): string => `path under ${paths.map(folderItem).join(", ")}`;

export const requests = (...rules: string[]): GrantEntry => ({ actions: ["fetch"], where: [SANDBOXED, ...rules] });

export const readsFrom = (prefix: string): GrantEntry =>
  requests("writes=false", `url prefix ${JSON.stringify(prefix)}`);

/** A web URL with a closing slash, and with no password, query or fragment. */
export function folderUrl(text: string): string | undefined {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  return `${origin}${pathname.replace(/\/*$/, "/")}`;
}

/** What cannot be read is not granted, so each of these gives nothing for it. */
function unless<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const realOf = (path: string): string | undefined => unless(() => realpathSync.native(path));
export const textOf = (file: string): string => unless(() => toText(readFileSync(file))) ?? "";

/** What a program prints, or nothing if it is not installed or fails. */
export async function printedBy(
  command: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv = process.env,
): Promise<string> {
  return (await outputOf(command, { cwd, env })) ?? "";
}

/** A repository's config may name a program for git to run while it reads the index. */
export const gitSays = (folder: string, ...words: string[]): Promise<string> =>
  printedBy(["git", "-c", "core.fsmonitor=false", ...words], folder, outsideOf(folder));

/** The environment with no folder of the project on PATH, since the agent may have written programs there. */
export function outsideOf(project: string): NodeJS.ProcessEnv {
  return { ...process.env, PATH: pathFolders(project).join(":") };
}

export function pathFolders(project: string): string[] {
  const isOutside = (folder: string): boolean => !isIn(folder, project) && !isIn(realOf(folder) ?? project, project);
  return (process.env.PATH ?? "").split(":").filter((folder) => folder.startsWith("/") && isOutside(folder));
}
