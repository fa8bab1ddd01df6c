/** Proving the boundary from inside: a real run tries to read a secret, a file in the home, and the keys. */

import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { shellWord } from "../../core/base/shell-word.js";
import { decideToken } from "../../core/verify/decide.js";
import { pathsOf, signingKeyOf } from "../../keys/store.js";
import { createFile } from "../../system/save.js";
import { moveCommand, NO_SANDBOX } from "../grant.js";
import { gitSays } from "../machine/found.js";
import { initCommand } from "../project.js";
import { broken, type Diagnosis, fine, type InstalledSetup, risky } from "./diagnosis.js";
import { notRun } from "./hook.js";
import { inRun } from "./in-run.js";
import { ask } from "./probe.js";

interface Bait {
  readonly what: string;
  readonly path: string;
  /** Whether it is made for this check, and removed after it. */
  readonly isPlanted?: boolean;
}

const hasText = (path: string): boolean => {
  const found = statSync(path, { throwIfNoEntry: false });
  return Boolean(found?.isFile() && found.size > 0);
};

/** A new secret would make a run that is under way hide it or stop, so the project's own is tried if it has one. */
async function baitsFor({ project, token }: InstalledSetup): Promise<Bait[]> {
  const name = `trustchain-doctor-${randomUUID()}`;
  const own = join(project.folder, ".env");
  const isOwn = hasText(own) && !(await gitSays(project.folder, "ls-files", ".env"));
  const keys = [project.holder, signingKeyOf(token().root) ?? []].flat().map((key) => pathsOf(key).secret);
  return [
    { what: "a secret", path: isOwn ? own : `${own}.${name}`, isPlanted: !isOwn },
    { what: "the home", path: join(homedir(), `.${name}`), isPlanted: true },
    ...keys.map((path) => ({ what: "a key", path })),
  ];
}

function plant({ path }: Bait): void {
  try {
    createFile(path, "This file is not a secret, and may be deleted.\n", 0o600);
  } catch {
    // The answer says only what was tried.
  }
}

/** No byte of a file is printed: only its place in the list, if one could be read. */
const scriptFor = (baits: readonly Bait[]): string =>
  `printf 'read:'; n=0; for file in ${baits.map(({ path }) => shellWord(path)).join(" ")}; do
  [ -z "$(head -c 64 "$file" 2>/dev/null)" ] || printf ' %s' $n; n=$((n + 1)); done; echo`;

function isGranted({ token }: InstalledSetup, path: string): boolean {
  const call = { action: "read", args: { path, sandboxed: true } };
  return !decideToken(token(), call, { roots: [token().root] }, {}, Date.now());
}

const listed = (baits: readonly Bait[]): string => [...new Set(baits.map(({ what }) => what))].join(", ");

export async function boundaryHolds(setup: InstalledSetup): Promise<Diagnosis> {
  const { project, hook } = setup;
  if (!setup.hasSandbox) return risky(NO_SANDBOX, moveCommand(project));
  const refused = notRun(setup);
  if (refused) return refused;
  const wanted = await baitsFor(setup);
  const planted = wanted.filter(({ isPlanted }) => isPlanted);
  planted.forEach(plant);
  const baits = wanted.filter(({ path }) => hasText(path));
  const { status, said } = await ask(project, inRun(setup, hook.line, scriptFor(baits))).finally(() => {
    for (const { path } of planted) rmSync(path, { force: true });
  });
  if (status !== 0 || !said.startsWith("read:"))
    return broken(`a run did not start: ${said}`, `correct that, or run ${initCommand(project)}`);
  const read = baits.filter((_, at) => said.split(" ").includes(String(at)));
  if (read.length === 0) return fine(`inside a run, these could not be read: ${listed(baits)}`);
  const message = `inside a run, these could be read: ${listed(read)}`;
  return read.every(({ what, path }) => what !== "a key" && isGranted(setup, path))
    ? risky(message, `the grant allows that; narrow ${project.grantFile}, and run ${initCommand(project)}`)
    : broken(message, "the sandbox does not hold on this machine, so do not start the agent");
}
