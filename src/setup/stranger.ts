/** What a project's grant gives on the word of whoever wrote the checkout, and not of its user. */

import { basename } from "node:path";
import { caught, Refusal } from "../core/base/refusal.js";
import { diffSides } from "../grants/compared.js";
import { type GrantFile, grantFileFrom } from "../grants/file.js";
import { settled } from "../grants/machine.js";
import { OWN_FOLDER } from "../grants/places.js";
import { identityWith } from "../keys/trusted-names.js";
import { originals } from "./change.js";
import type { Draft } from "./draft.js";
import { gitSays } from "./machine/found.js";
import { entriesOf, scanMachine } from "./machine/index.js";
import type { Project } from "./project.js";
import { starterGrant } from "./starter.js";
import { isMadeFrom } from "./token.js";

export interface Gains {
  /** What the grant was compared with, in words. */
  readonly over: string;
  readonly lines: readonly string[];
}

/** The grant as git has it, or undefined if git does not track it. It is empty during a conflict. */
async function trackedText({ folder, grantFile }: Project): Promise<string | undefined> {
  const path = `./${OWN_FOLDER}/${basename(grantFile)}`;
  return (await gitSays(folder, "ls-files", "--", path)) ? gitSays(folder, "cat-file", "blob", `:${path}`) : undefined;
}

/** Reads another text of the grant as `init` would sign it now. */
async function asSigned({ project, machine }: Draft, text: string): Promise<GrantFile> {
  const file = await grantFileFrom(text, project.grantFile);
  const unscanned = file.machine.filter((part) => !machine[part]);
  return settled(file, entriesOf({ ...(await scanMachine(project, unscanned)), ...machine }, file.machine));
}

/** A folder inside another is not taken for less, since the checkout may make it a link that leads out. */
async function gainsOver(old: GrantFile, file: GrantFile, { trust }: Draft): Promise<string[]> {
  const { gained } = await diffSides([old, file], (key) => identityWith(trust, key), { isInside: () => false });
  return gained.map(({ text }) => text);
}

/** Undefined if the grant gives nothing that its user has not agreed to or written. */
export async function strangersGains(draft: Draft): Promise<Gains | undefined> {
  const { project, options, grant, text, trust, hasSandbox } = draft;
  const { held } = draft.signing;
  const accepted = originals().get(`${project.holder}.accepted`) ?? undefined;
  if (draft.starter !== undefined || text === accepted) return undefined;
  if (held && accepted === undefined && (await isMadeFrom(held, grant, trust))) return undefined;

  // Only the user can choose to go without a sandbox.
  const starter = starterGrant(project, held ? hasSandbox : (options.sandbox ?? true));
  const agreed = accepted === undefined ? undefined : await caught(asSigned(draft, accepted));
  const known = agreed && !(agreed instanceof Refusal) ? agreed : await asSigned(draft, starter);
  let lines = await gainsOver(known, grant, draft);
  if (held && lines.length > 0) {
    // Once a project is set up, a stranger's changes come through git, and any others are the user's own.
    const tracked = await trackedText(project);
    const pulled = tracked === undefined ? known : await caught(asSigned(draft, tracked));
    const theirs = pulled instanceof Refusal ? lines : await gainsOver(known, pulled, draft);
    lines = lines.filter((line) => theirs.includes(line));
  }
  const over = known === agreed ? "the grant that you last agreed to" : "the starter";
  return lines.length > 0 ? { over, lines } : undefined;
}
