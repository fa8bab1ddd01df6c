/** The files as the agent sees them. In a run the hook is outside, and looks only at what the agent shares with it. */

import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { Refusal } from "../../core/base/refusal.js";
import { RealPaths } from "../../system/real-path.js";

/** What the hook needs of the run that its agent is in. */
export interface HookRun {
  readonly id: string;
  readonly home: string;
  kindOf(path: string, use: "read" | "write"): "shared" | "private" | "absent";
  settle(): Promise<Refusal | undefined>;
}

/** It remembers what it has seen, so it is good for one event. */
export interface Surroundings {
  readonly home: string;
  readonly paths: RealPaths;
  isThere(path: string): boolean;
  readonly run?: HookRun;
}

const MOST_LINKS = 40;

/** Follows only the links that lie in shared places, so no answer depends on a file that the agent cannot see. */
class SharedPaths extends RealPaths {
  private readonly targets = new Map<string, string | undefined>();

  constructor(private readonly run: HookRun) {
    super();
  }

  isShared(path: string): boolean {
    return this.run.kindOf(path, "read") === "shared" || this.run.kindOf(path, "write") === "shared";
  }

  override of(path: string): string[] {
    const ahead = path.split("/").reverse();
    let real = "/";
    let links = 0;
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      const place = name === ".." ? dirname(real) : join(real, name);
      const target = this.targetOf(place);
      if (target === undefined) {
        real = place;
        continue;
      }
      if (++links > MOST_LINKS) throw new Error("too many symbolic links");
      if (isAbsolute(target)) real = "/";
      ahead.push(...target.split("/").reverse());
    }
    return [real];
  }

  private targetOf(place: string): string | undefined {
    if (!this.targets.has(place)) this.targets.set(place, this.isShared(place) ? linkAt(place) : undefined);
    return this.targets.get(place);
  }
}

function linkAt(place: string): string | undefined {
  try {
    return lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(place) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

export function surroundingsOf(run: HookRun | undefined): Surroundings {
  if (!run) return { home: homedir(), paths: new RealPaths(), isThere: existsSync };
  const paths = new SharedPaths(run);
  const isThere = (path: string): boolean => paths.of(path).every((real) => paths.isShared(real) && existsSync(real));
  return { home: run.home, paths, isThere, run };
}
