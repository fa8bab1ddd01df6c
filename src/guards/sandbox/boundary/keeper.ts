/** Keeps a boundary true while its run lasts: a mount covers only the file that was there when it was made. */

import { readFileSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { quote, Refusal } from "../../../core/base/refusal.js";
import type { Repository } from "../git/repository.js";
import type { Boundary, Seal } from "./boundary.js";
import { entryAt, isIn, isInAny, wayTo } from "./paths.js";
import type { Finding } from "./survey.js";

/** More than this at once is no editor's doing, and each is a mount. */
const MOST_AT_ONCE = 200;

function identityOf(path: string): string | undefined {
  const entry = entryAt(path);
  return entry && `${entry.ino} ${entry.birthtimeMs}`;
}

export class Keeper {
  /** The file that each mount stands on. */
  private readonly sealed = new Map<string, string | undefined>();
  /** The links on the way to the guard's files. No mount can hold one in place. */
  private readonly guardLinks: ReadonlyMap<string, string | undefined>;
  private readonly appeared = new Map<string, Finding["kind"]>();
  private readonly indexTime: number | undefined;
  private readonly startedAt = Date.now();

  /** `seal` rejects unless every mount is made. */
  constructor(
    private readonly boundary: Boundary,
    private readonly repository: Repository,
    private readonly seal: (seals: readonly Seal[]) => Promise<void>,
  ) {
    const { mounts, launchFiles, guard } = boundary;
    for (const path of [...mounts.with("hidden"), ...mounts.with("read"), ...launchFiles])
      this.sealed.set(path, identityOf(path));
    const links = [...guard.fixed, ...guard.closed].flatMap((path) => wayTo(path).links);
    this.guardLinks = new Map(links.map(({ path }) => [path, identityOf(path)]));
    this.indexTime = this.indexChanged();
  }

  /** Seals what has appeared or was replaced. It rejects if it cannot, and the run must then end. */
  async mend(): Promise<void> {
    const findings = this.news();
    if (findings.length === 0) return;
    const moved = findings.find(
      ({ path }) => this.guardLinks.has(path) && this.guardLinks.get(path) !== identityOf(path),
    );
    if (moved) throw new Refusal("off_limits", `the link ${quote(moved.path)} is part of the guard, and was replaced`);
    if (findings.length > MOST_AT_ONCE) {
      const example = quote(findings[0]?.path ?? "");
      throw new Refusal("too_large", `${findings.length} denied files appeared at once, such as ${example}`, {
        hint: "if they are no secrets, add their folder to the deny rule after except",
      });
    }
    const { seals } = await this.boundary.sealsFor(findings);
    const identities = seals.map(({ path }) => identityOf(path));
    await this.seal(seals);
    for (const [at, { path }] of seals.entries()) this.sealed.set(path, identities[at]);
  }

  /** What the user should know once the program has ended. */
  async lastWords(): Promise<string[]> {
    this.news();
    const nested = this.indexChanged() === this.indexTime ? [] : await this.repository.nested();
    for (const path of nested.map((folder) => join(folder, ".git")))
      if ((entryAt(path)?.birthtimeMs ?? 0) >= this.startedAt && !this.appeared.has(join(path, "config")))
        this.appeared.set(entryAt(path)?.isDirectory() ? join(path, "config") : path, "launch");
    return [...this.appeared].flatMap(([path, kind]) => {
      if (!entryAt(path) || kind === "denied" || this.isPlainWorktree(path)) return [];
      return kind === "launch"
        ? `${quote(path)} is new, and git, a shell, an editor or an agent may run what it says; read it before you work there`
        : `${quote(path)} appeared during the run, though the token denies writing it`;
    });
  }

  /** The findings that call for a mount. A new file that runs by itself is left as it is, and named at the end. */
  private news(): Finding[] {
    return this.boundary.changes().filter(({ path, kind }) => {
      const wasSealed = this.sealed.has(path);
      if (wasSealed && this.sealed.get(path) === identityOf(path)) return false;
      if (kind === "launch" && path === join(this.repository.gitFolder ?? "", "commondir")) {
        // Git would read the project's config from wherever this file says.
        renameSync(path, `${path}.refused`);
        this.appeared.set(`${path}.refused`, kind);
        return false;
      }
      if (!wasSealed || entryAt(path)?.isSymbolicLink()) this.appeared.set(path, kind);
      return kind !== "launch" || wasSealed;
    });
  }

  /** Whether this is one of the two files by which `git worktree add` points at the project's own repository. */
  private isPlainWorktree(path: string): boolean {
    const { gitFolder } = this.repository;
    const entry = entryAt(path);
    if (!gitFolder || !entry?.isFile() || entry.size > 4096) return false;
    const target = wayTo(resolve(dirname(path), readFileSync(path, "utf8").replace(/^gitdir: |\n$/g, ""))).real;
    if (path.endsWith("/commondir")) return target === gitFolder && isIn(path, join(gitFolder, "worktrees"));
    return path.endsWith("/.git") && isInAny(target, [join(gitFolder, "worktrees")]);
  }

  private indexChanged(): number | undefined {
    return this.repository.indexFile ? entryAt(this.repository.indexFile)?.ctimeMs : undefined;
  }
}
