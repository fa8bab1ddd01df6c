/**
 * This folder works out from a token which files a sandbox may read and write.
 *
 * The files of a run: what the token shares, less what it denies and what no token may give.
 */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../../core/base/shell-word.js";
import type { Repository } from "../git/repository.js";
import { isInLaunchFile } from "./launch-files.js";
import { type Access, Mounts } from "./mounts.js";
import { depthOf, entryAt, isIn, isInAny, outermost, type SymbolicLink, wayTo } from "./paths.js";
import { FileRights } from "./rights.js";
import { rootsOf } from "./roots.js";
import { deniedPaths, type StandIn } from "./stand-ins.js";
import { type Finding, Survey } from "./survey.js";
import { SYSTEM_SECRETS, systemPaths } from "./system.js";
import type { TokenRights } from "./token-rights.js";

/** What holds whatever the token says. All paths are absolute. */
export interface Guard {
  /** Neither read nor written, such as trustchain's home. */
  readonly secret: readonly string[];
  /** Not written, such as the token. */
  readonly fixed: readonly string[];
  /** Folders of an agent's settings. Only the folders that they hold already stay writable. */
  readonly closed: readonly string[];
  /** Read like the system's programs, such as trustchain itself. */
  readonly programs: readonly string[];
  /** Read unless a `deny` matches, such as an agent's skills. */
  readonly shown: readonly string[];
}

export interface Seal {
  readonly path: string;
  readonly access: Exclude<Access, "write">;
}

const realOf = (path: string): string => wayTo(path).real;
const NO_LIMIT = new FileRights([], []);
const MOST_TRACKED = 200;

function foldersIn(folder: string): string[] {
  const entries = entryAt(folder)?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}

export class Boundary {
  readonly mounts = new Mounts();
  readonly notes: string[];
  /** The links that lead to what is shared. */
  readonly links: SymbolicLink[];
  /** The real paths that come from the token. */
  readonly shared: readonly string[];
  /** The real paths that come from the system and the guard. */
  readonly provided: string[] = [];
  /** Paths that the program could make, and may not. They must exist before `draw`. */
  readonly standIns: readonly StandIn[];
  /** The files that run by themselves, as they were at the start. */
  readonly launchFiles = new Set<string>();
  /** Denied files that stay readable, since git holds the same bytes. */
  readonly tracked: string[] = [];
  private readonly marks = new Map<string, Finding["kind"]>();
  private readonly writable: ReadonlySet<string>;
  private readonly surveys: Survey[] = [];

  constructor(
    readonly rights: TokenRights,
    readonly guard: Guard,
    private readonly repository: Repository,
  ) {
    const { read, write } = rights;
    this.notes = [...rights.notes];
    this.links = [...rights.links];
    const note = (message: string): void => void (this.notes.includes(message) || this.notes.push(message));
    const secret = [...guard.secret, ...SYSTEM_SECRETS].map(realOf);
    const fixed = [...guard.fixed, ...repository.launchFiles].map(realOf);
    const closed = guard.closed.map(realOf);
    const readable = rootsOf([read], note).filter((root) => !isInAny(root, secret));
    const granted = rootsOf([read, write], note).filter((root) => !isInAny(root, secret));
    const reopened = closed.flatMap(foldersIn).filter((folder) => isInAny(folder, granted) && write.allows(folder));
    this.writable = new Set([...granted, ...reopened].filter((root) => !isInAny(root, fixed) && !isInLaunchFile(root)));
    this.shared = [...new Set([...readable, ...granted, ...reopened])].sort((a, b) => depthOf(a) - depthOf(b));
    for (const root of rootsOf([write], () => undefined).filter((one) => !isInAny(one, [...granted, ...secret])))
      note(
        `the token allows writing ${root} but not reading all of it, and the sandbox gives no writing without reading`,
      );

    const guardLinks = [...guard.fixed, ...guard.closed].flatMap((path) => wayTo(path).links.map((link) => link.path));
    for (const path of [...fixed, ...closed, ...guardLinks]) this.marks.set(path, "read-only");
    for (const path of secret) this.marks.set(path, "denied");
    const ofGit = repository.launchFiles.map((path) => ({
      path: realOf(path),
      isFolder: /(?:hooks|husky|_)$/.test(path),
    }));
    // The folder of trustchain's settings need not exist, and a root could be added there.
    const ofGuard = guard.secret
      .filter((path) => !/-(?:wal|shm)$/.test(path))
      .map((path) => ({ path: realOf(path), isFolder: true }));
    this.standIns = [...ofGuard, ...ofGit, ...deniedPaths(read), ...deniedPaths(write)].filter(
      ({ path }) => !entryAt(path) && isInAny(path, [...this.writable]),
    );
  }

  /** Works out the mounts, and starts to watch the disk. */
  async draw(): Promise<void> {
    const { read, write } = this.rights;
    const { marks, writable, mounts, guard } = this;
    const ofToken = new Survey({ read, write, marks, writable });
    this.surveys.push(ofToken);
    const findings = this.shared.flatMap((root) => ofToken.add(root));
    findings.push(...this.provide([...systemPaths(), ...guard.programs], read.anchoredDenials()));
    findings.push(...this.provide(guard.shown, new FileRights([], read.denials)));
    for (const { path, kind } of findings) if (kind === "launch") this.launchFiles.add(path);

    const { seals, tracked } = await this.sealsFor(findings);
    const steps: [string, () => void][] = [
      ...this.provided.map((path): [string, () => void] => [path, () => mounts.widen(path, "read")]),
      ...this.shared.map((path): [string, () => void] => [
        path,
        () => mounts.widen(path, writable.has(path) ? "write" : "read"),
      ]),
      ...seals.map(({ path, access }): [string, () => void] => [path, () => mounts.narrow(path, access)]),
      ...tracked.map((path): [string, () => void] => [path, () => mounts.widen(path, "read")]),
    ];
    for (const [, step] of steps.sort(([a], [b]) => depthOf(a) - depthOf(b))) step();
  }

  /** What has been made or replaced, and calls for a seal or a word, since the last time. */
  changes(): Finding[] {
    return this.surveys.flatMap((survey) => survey.changes());
  }

  /** The mounts that answer these findings. `tracked` are denied files that stay readable, since git holds their bytes. */
  async sealsFor(findings: readonly Finding[]): Promise<{ seals: Seal[]; tracked: string[] }> {
    const placed = findings.flatMap((finding) => this.withTarget(finding));
    const denied = placed.filter(({ kind }) => kind === "denied").map(({ path }) => path);
    const tracked = await this.trackedAmong(denied);
    const seals = placed.map(
      ({ path, kind }): Seal => ({ path, access: kind === "denied" && !tracked.includes(path) ? "hidden" : "read" }),
    );
    return { seals, tracked };
  }

  close(): void {
    for (const survey of this.surveys) survey.close();
  }

  /** Shares paths that need no token, unless the token shares them too. */
  private provide(paths: readonly string[], read: FileRights): Finding[] {
    const ways = paths.map(wayTo).filter(({ real }) => entryAt(real));
    this.links.push(...ways.flatMap(({ links }) => links));
    const secret = [...this.marks].flatMap(([path, kind]) => (kind === "denied" ? path : []));
    const roots = outermost(ways.map(({ real }) => real)).filter(
      (root) => !isInAny(root, [...this.shared, ...this.provided, ...secret]) && read.allows(root),
    );
    this.provided.push(...roots);
    const survey = new Survey({ read, write: NO_LIMIT, marks: this.marks, writable: new Set() });
    this.surveys.push(survey);
    return roots.flatMap((root) => survey.add(root));
  }

  /** A link cannot be mounted over, so what it leads to is. A folder of hooks may hold links to the real ones. */
  private withTarget({ path, kind }: Finding): Finding[] {
    const real = realOf(path);
    const entry = entryAt(real);
    if (!entry || (real !== path && (isIn(path, real) || !isInAny(real, this.shared)))) return [];
    const held = kind !== "denied" && entry.isDirectory() ? readdirSync(real, { withFileTypes: true }) : [];
    const targets = held.filter((one) => one.isSymbolicLink()).map(({ name }) => realOf(join(real, name)));
    const files = targets.filter((target) => entryAt(target)?.isFile() && isInAny(target, this.shared));
    return [real, ...files].map((place) => ({ path: place, kind }));
  }

  private async trackedAmong(denied: readonly string[]): Promise<string[]> {
    const { gitFolder } = this.repository;
    if (!gitFolder || !isInAny(gitFolder, this.shared) || !this.rights.read.allows(join(gitFolder, "objects")))
      return [];
    const files = await this.repository.tracked(denied.filter((path) => this.marks.get(path) !== "denied"));
    const unchanged = files.length > MOST_TRACKED ? [] : files.filter(({ isUnchanged }) => isUnchanged);
    for (const { path } of files.filter((file) => !unchanged.includes(file)).slice(0, 5))
      this.notes.push(
        `${path} is hidden though git tracks it, so git inside takes it for changed or deleted; to stop that, run: git update-index --skip-worktree ${shellWord(path)}`,
      );
    this.tracked.push(...unchanged.map(({ path }) => path));
    return unchanged.map(({ path }) => path);
  }
}
