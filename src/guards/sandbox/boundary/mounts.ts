/** What the program may do with each part of the disk. The nearest entry above a path decides. */

import { depthOf, foldersAbove } from "./paths.js";

export type Access = "hidden" | "read" | "write";

const RANK: Readonly<Record<Access, number>> = { hidden: 0, read: 1, write: 2 };

export class Mounts {
  private readonly entries = new Map<string, Access>();

  /** All that no entry covers is hidden. */
  accessTo(path: string): Access {
    const nearest = [path, ...foldersAbove(path)].find((place) => this.entries.has(place));
    return this.entries.get(nearest ?? path) ?? "hidden";
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  widen(path: string, access: Access): void {
    if (RANK[access] > RANK[this.accessTo(path)]) this.entries.set(path, access);
  }

  narrow(path: string, access: Access): void {
    if (RANK[access] < RANK[this.accessTo(path)]) this.entries.set(path, access);
  }

  /** Outer ones first. */
  list(): [path: string, access: Access][] {
    return [...this.entries].sort(([a], [b]) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1));
  }

  with(access: Access): string[] {
    return this.list().flatMap(([path, given]) => (given === access ? path : []));
  }
}
