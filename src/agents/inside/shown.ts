/** Which of the user's own instructions, skills and plugins an agent may read inside a run. */

import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { Provisions } from "../provisions.js";

type Shown = NonNullable<Provisions["shown"]>[number];

/** Tools that install a skill often put a link in the folder. What it names is shown where the link leads inside. */
function linkedFrom({ real, path }: Shown): Shown[] {
  if (!statSync(real).isDirectory()) return [];
  const links = readdirSync(real, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
  return links
    .map(({ name }) => {
      const target = resolve(homedir(), path, readlinkSync(join(real, name)));
      return { real: join(real, name), path: relative(homedir(), target) };
    })
    .filter((target) => isInHome(target.path) && isInstructions(target.real));
}

const isInHome = (path: string): boolean => path !== "" && !isAbsolute(path) && !path.startsWith("..");

/** The folder may lie in a project, where an agent could have left a link to a secret. */
const isInstructions = (link: string): boolean =>
  existsSync(join(link, "SKILL.md")) || (existsSync(link) && realpathSync(link).endsWith(".md"));

/** These names in an agent's real folder, each under the folder's usual name. */
export function shownFrom(folder: string, usual: string, names: readonly string[]): Shown[] {
  const named = names.map((name) => ({ real: join(folder, name), path: `${usual}/${name}` }));
  const present = named.filter(({ real }) => existsSync(real));
  return [...present, ...present.flatMap(linkedFrom)];
}

/** Skills that several agents share. */
export const sharedSkills = (): Shown[] => shownFrom(join(homedir(), ".agents"), ".agents", ["skills"]);
