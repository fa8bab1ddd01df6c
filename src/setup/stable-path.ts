/** Naming a program so that the name outlives an upgrade. */

import { basename, isAbsolute, join } from "node:path";
import { isIn } from "../guards/sandbox/boundary/paths.js";
import { pathFolders, realOf } from "./machine/found.js";

/** These links are made for one shell, and go with it. */
const PASSING = /\/fnm_multishells?[/_]/;

/**
 * Homebrew and others keep each release in a folder of its own, behind a link that they move. This gives that link, if
 * it started this process or is on PATH. One in the project is passed over, since the agent could change it.
 */
export function stablePath(program: string, project: string): string {
  const started = process.argv0;
  const onPath = pathFolders(project).map((folder) => join(folder, basename(program)));
  const names = isAbsolute(started) && started !== program && !isIn(started, project) ? [...onPath, started] : onPath;
  const real = realOf(program);
  return names.find((name) => !PASSING.test(name) && realOf(name) === real) ?? program;
}
