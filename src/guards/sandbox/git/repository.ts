/**
 * This folder lets git work inside a sandbox.
 *
 * What a run needs to know of the project's repository. The git commands here run none of its programs.
 */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { outputOf } from "../../../system/process/output.js";
import { entryAt, isIn } from "../boundary/paths.js";

/** Gives git's output, or undefined if it fails or is not installed. */
export function git(folder: string, ...words: string[]): Promise<string | undefined> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name)));
  return outputOf(["git", "-c", "core.fsmonitor=false", "-C", folder, ...words], { env });
}

export interface GitSetting {
  readonly name: string;
  readonly value: string;
  /** The file that it comes from. */
  readonly file: string;
  /** False if it comes from the repository, which a program may have made. */
  readonly isUsers: boolean;
}

/** Reads what `git config --list --null --show-scope --show-origin` prints. */
export function settingsIn(listing: string, folder: string): GitSetting[] {
  return [...listing.matchAll(/(\w+)\0(?:file:)?([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)].map(
    ([, scope, file = "", name = "", value = ""]) => ({
      name,
      value,
      file: resolve(folder, file),
      isUsers: scope === "global" || scope === "system",
    }),
  );
}

const expanded = (path: string, from: string): string => resolve(from, path.replace(/^~(?=\/|$)/, homedir()));

export interface TrackedFile {
  readonly path: string;
  /** Whether git holds the very bytes that the file has now. */
  readonly isUnchanged: boolean;
}

export class Repository {
  private constructor(
    /** The top of the working tree, and git's own folder. Undefined outside a repository. */
    readonly top: string | undefined,
    readonly gitFolder: string | undefined,
    readonly indexFile: string | undefined,
    readonly settings: readonly GitSetting[],
  ) {}

  static async at(folder: string): Promise<Repository> {
    const [places, listing] = await Promise.all([
      git(folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-path", "index"),
      git(folder, "config", "--list", "--null", "--show-scope", "--show-origin"),
    ]);
    const [top, gitFolder, indexFile] = places?.split("\n") ?? [];
    return new Repository(top, gitFolder, indexFile, settingsIn(listing ?? "", top ?? folder));
  }

  setting(name: string): string | undefined {
    return this.settings.findLast((setting) => setting.name === name)?.value;
  }

  /** The user's own list of files for git to pass over. */
  get excludesFile(): string {
    const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
    const named = this.settings.findLast(({ name, isUsers }) => isUsers && name === "core.excludesfile");
    return expanded(named?.value ?? usual, homedir());
  }

  /** The files that say which programs git runs here, whether or not they exist. */
  get launchFiles(): string[] {
    const { top, gitFolder, settings } = this;
    if (!top || !gitFolder) return [];
    const included = settings.filter(({ name }) => /^include(?:if\..*)?\.path$/s.test(name));
    const hooks = this.setting("core.hookspath");
    return [
      join(gitFolder, "config"),
      join(gitFolder, "hooks"),
      ...(hooks ? [expanded(hooks, top)] : []),
      ...included.map(({ value, file }) => expanded(value, dirname(file))),
    ];
  }

  /** The files that git tracks at or below these paths. */
  async tracked(paths: readonly string[]): Promise<TrackedFile[]> {
    const { top } = this;
    const within = top === undefined ? [] : paths.filter((path) => isIn(path, top));
    if (top === undefined || within.length === 0) return [];
    const names = within.map((path) => `:(literal)${relative(top, path) || "."}`);
    const listing = (await git(top, "ls-files", "--stage", "-z", "--", ...names)) ?? "";
    return [...listing.matchAll(/100\d{3} (\w+) \d\t([^\0]*)\0/g)].map(([, id = "", name = ""]) => {
      const path = join(top, name);
      // The program can write the index, so a name there is no proof that the secret is in the repository.
      return { path, isUnchanged: objectId(path, id.length === 40 ? "sha1" : "sha256") === id };
    });
  }

  /** The repositories that the index names inside this one. Git enters them by itself, and obeys their config. */
  async nested(): Promise<string[]> {
    const { top } = this;
    const listing = top ? ((await git(top, "ls-files", "--stage", "-z")) ?? "") : "";
    return [...listing.matchAll(/(?<![^\0])160000 \w+ \d\t([^\0]*)\0/g)].map(([, name = ""]) => join(top ?? "", name));
  }
}

const LARGEST_SECRET = 2 ** 24;

function objectId(path: string, algorithm: string): string | undefined {
  const entry = entryAt(path);
  if (!entry?.isFile() || entry.size > LARGEST_SECRET) return undefined;
  const bytes = readFileSync(path);
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
