/** The program's own home. It lasts between runs, and the program may have left anything in it. */

import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import type { Provisions } from "../../agents/provisions.js";
import { entryAt, foldersAbove, isIn, isInAny, type SymbolicLink, wayTo } from "./boundary/paths.js";
import type { FileRights } from "./boundary/rights.js";

/** A mount of one path at another. */
export interface Bind {
  readonly source: string;
  readonly path: string;
  readonly isWritable: boolean;
}

/** Where the home is if the token shares the real one. */
const ELSEWHERE = "/run/home";

const LARGEST_FILE = 2 ** 24;

export class PrivateHome {
  /** `HOME` inside. Toolchains look for themselves under the usual path, so it is that one where it can be. */
  readonly path: string;
  /** Where that really is, if it is reached through `links`. */
  readonly real: string;
  readonly links: readonly SymbolicLink[];

  /** `store` is where it lies outside. */
  constructor(
    readonly store: string,
    read: FileRights,
  ) {
    const { real, links } = wayTo(homedir() || "/");
    const isFree =
      !read.allowsAllIn(real) && /^\/(?!(?:usr|bin|sbin|dev|proc|sys|etc)(?:\/|$)|(?:tmp|var|run)$)./.test(real);
    const isUsable = isFree && entryAt(real)?.isDirectory();
    this.path = isUsable ? homedir() : ELSEWHERE;
    this.real = isUsable ? real : ELSEWHERE;
    this.links = isUsable ? links : [];
  }

  /** Whether the home holds something at this path of the sandbox. */
  has(path: string): boolean {
    return isIn(path, this.real) && entryAt(this.outside(path)) !== undefined;
  }

  /**
   * Writes the provisions, and makes a place for each mount and link that lies in the home. `fixedFolder` gets the files
   * that the program may not change. `mounted` are the real paths that are mounted at their own places.
   */
  prepare(
    provisions: Provisions,
    mounted: readonly string[],
    links: readonly SymbolicLink[],
    fixedFolder: string,
  ): Bind[] {
    mkdirSync(this.store, { recursive: true, mode: 0o700 });
    const binds: Bind[] = [{ source: this.store, path: this.real, isWritable: true }];
    const isOurs = (path: string): boolean => isIn(path, this.real) && !isInAny(path, mounted);
    for (const path of mounted.filter((one) => isIn(one, this.real) && !isInAny(join(one, ".."), mounted)))
      this.make(path, entryAt(path)?.isDirectory() ? "folder" : "file");

    const shown = (provisions.shown ?? []).map(({ real, path }) => ({
      path: join(this.real, path),
      target: wayTo(real).real,
    }));
    for (const { path, target } of [...links, ...shown.filter((link) => entryAt(link.target))]) {
      if (isOurs(path) && !mounted.some((one) => isIn(one, path))) symlinkSync(target, this.make(path, "nothing"));
    }
    for (const [at, file] of (provisions.files ?? []).entries()) {
      const path = join(this.real, file.path);
      if (!isOurs(path)) continue;
      const stored = this.make(path, "file");
      const size = entryAt(stored)?.size ?? 0;
      const text = file.text(size > 0 && size < LARGEST_FILE ? readFileSync(stored, "utf8") : undefined);
      const source = file.isFixed ? join(fixedFolder, `home-file-${at}`) : this.make(path, "nothing");
      writeFileSync(source, text, { mode: 0o600, flag: "wx" });
      if (file.isFixed) binds.push({ source, path, isWritable: false });
      // A folder that is a mount cannot be moved aside, or swapped for a link under the feet of the next run.
      for (const folder of this.foldersTo(path))
        binds.push({ source: this.outside(folder), path: folder, isWritable: true });
    }
    return binds;
  }

  private outside(path: string): string {
    return join(this.store, relative(this.real, path));
  }

  private foldersTo(path: string): string[] {
    return foldersAbove(path)
      .filter((folder) => isIn(folder, this.real) && folder !== this.real)
      .reverse();
  }

  /** Sees that this path holds that, and gives where it lies outside. It follows no link that the program left. */
  private make(path: string, kind: "folder" | "file" | "nothing"): string {
    for (const folder of this.foldersTo(path)) this.makeOne(this.outside(folder), "folder");
    this.makeOne(this.outside(path), kind);
    return this.outside(path);
  }

  private makeOne(stored: string, kind: "folder" | "file" | "nothing"): void {
    const entry = entryAt(stored);
    if ((kind === "folder" && entry?.isDirectory()) || (kind === "file" && entry?.isFile())) return;
    rmSync(stored, { recursive: true, force: true });
    if (kind === "folder") mkdirSync(stored, { mode: 0o700 });
    if (kind === "file") writeFileSync(stored, "", { mode: 0o600, flag: "wx" });
  }
}
