/** The grant that `init` signs: the project's own file or a starter, with this machine's parts. */

import { usage } from "../core/base/usage.js";
import { conditionsOf, type Entries } from "../core/caveats/entries.js";
import { type GrantFile, type MachinePart, parseGrantFile, readGrantFile } from "../grants/file.js";
import { settled } from "../grants/machine.js";
import { exists } from "../system/files.js";
import { originals } from "./change.js";
import { entriesOf, keeping, type Machine, partsWithMore, scanMachine } from "./machine/index.js";
import { initCommand, type Project } from "./project.js";
import { savedSetup } from "./saved.js";
import { starterGrant } from "./starter.js";

export interface GrantOptions {
  /** Undefined keeps a project as it is, and gives a new one a sandbox. */
  readonly sandbox?: boolean;
  /** Whether to look at the machine again, in place of keeping what the last token had. */
  readonly rescan?: boolean;
}

export interface ChosenGrant {
  /** As it will be signed. */
  readonly grant: GrantFile;
  /** As it is written in the project. */
  readonly text: string;
  /** The text to save as the project's grant, if a starter is to take that place. */
  readonly starter: string | undefined;
  readonly hasSandbox: boolean;
  readonly machine: Machine;
  /** The parts in which this shell has more than the token will. */
  readonly behind: readonly MachinePart[];
}

/** A grant is for the sandbox if some right of it holds only there. */
export function needsSandbox({ allow = [], ask = [] }: Entries): boolean {
  return [...allow, ...ask]
    .flatMap(conditionsOf)
    .some((rule) => rule.name === "sandboxed" && rule.rule === "equals" && rule.value === true);
}

export const NO_SANDBOX = "the agent has no sandbox here, so a command that runs can read your secrets and keys";
export const moveCommand = (project: Project): string => `${initCommand(project)} --sandbox`;

function checkUnedited(project: Project, { text }: GrantFile): void {
  const starters = [
    originals().get(`${project.holder}.grant`),
    starterGrant(project, true),
    starterGrant(project, false),
  ];
  if (starters.includes(text.replaceAll("\r\n", "\n"))) return;
  throw usage(
    `${project.grantFile} is not a starter as init wrote it, so it was not replaced`,
    "move it aside and run this again, then copy your own entries into the new starter and run init once more",
  );
}

export async function chooseGrant(project: Project, { sandbox, rescan }: GrantOptions): Promise<ChosenGrant> {
  const own = exists(project.grantFile) ? await readGrantFile(project.grantFile) : undefined;
  const hadSandbox = own && needsSandbox(own.grant.entries);
  const hasSandbox = sandbox ?? hadSandbox ?? true;
  if (!hasSandbox && sandbox === undefined && savedSetup(project)?.flags)
    throw usage(
      `${project.grantFile} no longer has the rule sandboxed=true, so the agent would lose its sandbox`,
      "put the rule back, or give --no-sandbox if you mean that",
    );
  if (hasSandbox && process.platform === "win32")
    throw usage("the sandbox does not run on Windows", `use WSL, or run: ${initCommand(project)} --no-sandbox`);
  const kept = hadSandbox === hasSandbox ? own : undefined;
  if (own && !kept) checkUnedited(project, own);
  const file =
    kept ?? (await parseGrantFile(starterGrant(project, hasSandbox), "the starter", { project: project.folder }));
  const found = await scanMachine(project, file.machine);
  const machine = rescan ? found : keeping(savedSetup(project)?.machine, found);
  const added = entriesOf(machine, file.machine);
  return {
    grant: await settled(file, added),
    text: file.text,
    starter: kept ? undefined : file.text,
    hasSandbox,
    machine,
    behind: partsWithMore(machine, found),
  };
}

/** The grant in this file, with the machine's parts as they were when `init` last ran. */
export function withSavedParts(project: Project, file: GrantFile): Promise<GrantFile> {
  return settled(file, entriesOf(savedSetup(project)?.machine, file.machine));
}
