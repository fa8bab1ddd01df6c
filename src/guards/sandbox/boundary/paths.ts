/** Absolute paths, and the links on the way to them. */

import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { usage } from "../../../core/base/usage.js";

export const asFolder = (path: string): string => (path.endsWith("/") ? path : `${path}/`);

/** Whether `path` is `folder` or lies below it. */
export const isIn = (path: string, folder: string): boolean => asFolder(path).startsWith(asFolder(folder));

export const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isIn(path, folder));

export const depthOf = (path: string): number => asFolder(path).split("/").length;

/** Leaves out each path that lies in another. */
export function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of paths.toSorted((a, b) => depthOf(a) - depthOf(b))) if (!isInAny(path, kept)) kept.push(path);
  return kept;
}

/** Undefined where this user finds nothing. The program runs as the same user, so it finds nothing there either. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export interface SymbolicLink {
  readonly path: string;
  readonly target: string;
}

export interface Way {
  /** Its last names need not exist. */
  readonly real: string;
  readonly links: readonly SymbolicLink[];
}

const MOST_LINKS = 40;

/** Follows a path as the system would. A loop of links leads nowhere, so it ends at the link itself. */
export function wayTo(path: string): Way {
  if (!isAbsolute(path)) throw usage(`${path} is not an absolute path`);
  const links: SymbolicLink[] = [];
  const names = path.split("/");
  let real = "/";
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(real, name);
    if (links.length < MOST_LINKS && entryAt(next)?.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ path: next, target });
      names.unshift(...target.split("/"));
      if (isAbsolute(target)) real = "/";
    } else real = next;
  }
  return { real, links };
}

/** The folders above a path, nearest first. */
export function foldersAbove(path: string): string[] {
  return path === "/" ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}
