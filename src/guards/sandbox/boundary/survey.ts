/** Walks the folders that a run shares, finds the files to hide or to protect, and goes on watching for more. */

import { type Dirent, type FSWatcher, readdirSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { IN_GIT_FOLDER, isGitFolder, isLaunchFile, UNSEARCHED } from "./launch-files.js";
import { entryAt, foldersAbove, isIn } from "./paths.js";
import type { FileRights } from "./rights.js";

/** A `denied` file may not be read, a `read-only` one may not be written, and a `launch` file runs by itself later. */
export interface Finding {
  readonly path: string;
  readonly kind: "denied" | "read-only" | "launch";
}

export interface Terrain {
  readonly read: FileRights;
  readonly write: FileRights;
  /** Places to hide or to protect whatever the token says, whether or not they exist yet. */
  readonly marks: ReadonlyMap<string, Finding["kind"]>;
  readonly writable: ReadonlySet<string>;
}

/** What is known of a folder when the walk enters it. */
interface Ground {
  readonly isWritable: boolean;
  /** Whether a rule may match all that it holds, because of its own name or that of a folder above. */
  readonly isSuspect: boolean;
  readonly seeksLaunchFiles: boolean;
}

interface Folder extends Ground {
  isGit: boolean;
  /** Undefined if the system would not watch it. It is then read again each time. */
  readonly watcher: FSWatcher | undefined;
  readonly below: Set<string>;
}

/** Linux drops events without a word once 16,384 are waiting. So after this many at once, all is read again. */
const FLOOD = 8000;

export class Survey {
  private readonly folders = new Map<string, Folder>();
  private readonly roots: string[] = [];
  private readonly unwatched = new Set<string>();
  private readonly aboveMarks: ReadonlySet<string>;
  private changed = new Set<string>();
  private events = 0;

  constructor(private readonly terrain: Terrain) {
    this.aboveMarks = new Set([...terrain.marks.keys(), ...terrain.writable].flatMap(foldersAbove));
  }

  /** Surveys a shared file or folder, unless it was met below another. */
  add(root: string): Finding[] {
    if (this.folders.has(root)) return [];
    this.roots.push(root);
    return this.fromRoot(root);
  }

  /** What is found at the paths that were made or replaced since the last time. */
  changes(): Finding[] {
    const isFlooded = this.events > FLOOD;
    const paths = [...this.changed, ...[...this.unwatched].flatMap((folder) => this.newsIn(folder))];
    this.changed = new Set();
    this.events = 0;
    if (isFlooded) return this.roots.flatMap((root) => this.fromRoot(root));
    const found = paths.flatMap((path) => {
      const folder = this.folders.get(dirname(path));
      const entry = entryAt(path);
      this.forget(path);
      return folder && entry ? [...this.ifNowGit(dirname(path), folder, path), ...this.visit(path, entry, folder)] : [];
    });
    return found;
  }

  close(): void {
    for (const root of this.roots) this.forget(root);
  }

  private fromRoot(root: string): Finding[] {
    const { read, write } = this.terrain;
    const isSuspect = dirname(root)
      .split("/")
      .some((name) => read.isSuspect(name) || write.isSuspect(name));
    const entry = entryAt(root);
    this.forget(root);
    return entry ? this.visit(root, entry, { isWritable: false, isSuspect, seeksLaunchFiles: true }) : [];
  }

  private visit(
    path: string,
    entry: Pick<Dirent, "isDirectory">,
    above: Ground & Partial<Pick<Folder, "isGit" | "below">>,
  ): Finding[] {
    const { read, write, marks, writable } = this.terrain;
    const name = basename(path);
    const isSuspect = above.isSuspect || read.isSuspect(name) || write.isSuspect(name);
    const mark = marks.get(path);
    if (mark === "denied" || (isSuspect && !read.allows(path))) return [{ path, kind: "denied" }];

    const isFolder = entry.isDirectory();
    const isLaunch = above.isGit
      ? IN_GIT_FOLDER.includes(name)
      : above.seeksLaunchFiles && isLaunchFile(dirname(path), name, isFolder);
    const wouldBeWritable = above.isWritable || writable.has(path);
    const kind = mark ?? (isLaunch ? "launch" : isSuspect && !write.allows(path) ? "read-only" : undefined);
    const found: Finding[] = wouldBeWritable && kind ? [{ path, kind }] : [];
    if (!isFolder) return found;

    const isUnsearched = (above.isGit ? UNSEARCHED.inGitFolder : UNSEARCHED.anywhere).includes(name);
    const isWritable = wouldBeWritable && !kind;
    const ground = { isWritable, isSuspect, seeksLaunchFiles: above.seeksLaunchFiles && !isUnsearched };
    // A branch may be called anything, and git's own files hold no secret by their names.
    if (above.isGit && isUnsearched && !isSuspect && !this.aboveMarks.has(path)) return found;
    const isWorthWalking =
      this.aboveMarks.has(path) ||
      (isWritable && (ground.seeksLaunchFiles || write.mayTakeOutIn(path))) ||
      read.mayTakeOutIn(path);
    if (!isWorthWalking) return found;
    above.below?.add(path);
    return [...found, ...this.enter(path, ground)];
  }

  private enter(path: string, ground: Ground): Finding[] {
    // The watch comes first, so that no file can slip in between the two.
    const folder: Folder = { ...ground, isGit: false, watcher: this.watch(path), below: new Set() };
    this.folders.set(path, folder);
    let entries: Dirent[];
    try {
      entries = readdirSync(path, { withFileTypes: true });
    } catch (error) {
      // Nobody can tell what it holds, and the program may be able to open it later.
      return (error as NodeJS.ErrnoException).code === "ENOENT" ? [] : [{ path, kind: "denied" }];
    }
    folder.isGit = isGitFolder(entries.map(({ name }) => name));
    // Most of a toolchain is files that no rule could concern.
    const isPlain = !ground.isWritable && !ground.isSuspect && !this.aboveMarks.has(path);
    const worthVisiting = entries.filter(
      (entry) => !isPlain || entry.isDirectory() || this.terrain.read.isSuspect(entry.name),
    );
    return worthVisiting.flatMap((entry) => this.visit(`${path}/${entry.name}`, entry, folder));
  }

  private watch(path: string): FSWatcher | undefined {
    try {
      const watcher = watch(path, { persistent: false }, (event, name) => {
        this.events++;
        if (event === "rename" && name) this.changed.add(join(path, name));
      });
      return watcher.on("error", () => this.unwatched.add(path));
    } catch {
      this.unwatched.add(path);
      return undefined;
    }
  }

  /** The entries of a folder that has no watch, but for the folders that are followed already. */
  private newsIn(folder: string): string[] {
    try {
      return readdirSync(folder)
        .map((name) => join(folder, name))
        .filter((path) => !this.folders.has(path));
    } catch {
      return [folder];
    }
  }

  /** A folder becomes git's when its last telling file arrives, and its config may have come before that. */
  private ifNowGit(path: string, folder: Folder, arrived: string): Finding[] {
    if (folder.isGit || !["HEAD", "objects", "commondir"].includes(basename(arrived))) return [];
    folder.isGit = isGitFolder(["HEAD", "objects", "commondir"].filter((name) => entryAt(join(path, name))));
    const held = folder.isGit && folder.isWritable ? IN_GIT_FOLDER.map((name) => join(path, name)) : [];
    return held.filter(entryAt).map((file) => ({ path: file, kind: "launch" }));
  }

  private forget(path: string): void {
    const folder = this.folders.get(path);
    if (!folder) return;
    folder.watcher?.close();
    this.folders.delete(path);
    this.unwatched.delete(path);
    for (const below of folder.below) if (isIn(below, path)) this.forget(below);
  }
}
