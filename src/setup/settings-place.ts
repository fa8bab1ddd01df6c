/** Where an agent's settings really are, since the file or its folder may be a link. */

import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { exists } from "../system/files.js";
import { RealPaths } from "../system/real-path.js";
import { flagValue, type HookLine } from "./hook-line.js";
import { isSetUp, type Project, projectAt } from "./project.js";

/** Where a path leads, even if its last parts are not there yet. */
export const realPlace = (path: string): string => new RealPaths().of(path)[0] ?? path;

export const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

const OWN_FILE = "give this project a settings file of its own, in place of the link";

/** Refuses a file that holds another project's hook. A hook names one project's token, so two cannot share it. */
export function checkUnshared(project: Project, line: HookLine | undefined): Refusal | undefined {
  const token = flagValue(line, "--token");
  const other = token && projectAt(dirname(dirname(token)), project.agent);
  if (!other || other.tokenFile !== token || !isSetUp(other) || realPlace(other.folder) === project.folder)
    return undefined;
  if (realPlace(other.settingsFile) !== realPlace(project.settingsFile)) return undefined;
  return usage(`${project.settingsFile} is shared with ${other.folder}, and holds that project's hook`, OWN_FILE);
}

/** Refuses a link through which the hook would reach no file, or every project. */
export function checkSettingsPlace({ agent, settingsFile }: Project): void {
  const dangling = [dirname(settingsFile), settingsFile].find((path) => isLink(path) && !exists(path));
  if (dangling)
    throw usage(
      `${dangling} is a link to ${realPlace(dangling)}, which is not there`,
      "create that, or remove the link",
    );
  const real = realPlace(settingsFile);
  const own = [join(homedir(), agent.settings.file), ...agent.setup.userFiles()];
  if (own.some((path) => realPlace(path) === real))
    throw usage(`${settingsFile} leads to your own settings, ${real}, so every project would get this hook`, OWN_FILE);
}
