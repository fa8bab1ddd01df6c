/** Secrets that git tracks. Hiding one would hide nothing, since the repository's history holds it too. */

import { join } from "node:path";
import { Arguments } from "../core/caveats/arguments.js";
import { decidingEntry, type Entries, testsOn } from "../core/caveats/entries.js";
import { gitSays } from "./machine/found.js";
import type { Project } from "./project.js";

export async function trackedSecrets({ folder }: Project, { deny }: Entries): Promise<string[]> {
  const isDenied = (name: string): boolean =>
    decidingEntry({ deny }, "read", testsOn(new Arguments({ path: join(folder, name) }))) !== undefined;
  const names = (await gitSays(folder, "ls-files", "-z")).split("\0").filter((name) => name && isDenied(name));
  return names.map(
    (name) =>
      `git tracks ${name}, so it cannot be hidden; if it holds a secret, change the secret and untrack the file`,
  );
}
