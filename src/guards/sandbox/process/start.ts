/** From a plan to a sandbox whose program is about to start. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../../core/base/shell-word.js";
import { isIn, isInAny, outermost } from "../boundary/paths.js";
import type { GitInside } from "../git/inside.js";
import type { Loopback } from "../network/index.js";
import type { Plan } from "../plan.js";
import { optionsFor, readWrapped } from "./bubblewrap.js";
import { type Launch, writeLauncher } from "./launcher.js";
import type { Programs } from "./programs.js";
import type { RunFolders } from "./run-folders.js";
import type { Runtime } from "./runtime.js";
import { Sandbox } from "./sandbox.js";
import type { Terminal } from "./terminal.js";

export interface Start {
  readonly plan: Plan;
  readonly programs: Programs;
  readonly folders: RunFolders;
  readonly runtime: Runtime;
  readonly git: GitInside;
  readonly loopback: Loopback;
  readonly installation: string;
  readonly terminal: Terminal | undefined;
  readonly stdout: number;
  /** Is told the proxy's URL, as the program will see it. */
  publish(proxyUrl: string): void;
}

export const tokenCopy = ({ shown }: RunFolders): string => join(shown, "token");

/** Whether the sandbox has this folder, if only as the way to something that it shares. */
export function hasFolder({ boundary, home }: Plan, folder: string): boolean {
  const { mounts, shared } = boundary;
  const leadsToShared = shared.some((root) => isIn(root, folder)) && !isInAny(folder, mounts.with("hidden"));
  return mounts.accessTo(folder) !== "hidden" || leadsToShared || [home.real, "/", "/tmp"].includes(folder);
}

export async function startSandbox(start: Start): Promise<Sandbox> {
  const { plan, programs, folders, runtime, loopback, terminal, stdout } = start;
  const { boundary, home, provisions } = plan;
  const { mounts } = boundary;
  const bin = join(folders.shown, "bin");
  const own = [process.execPath, join(start.installation, "bin/trustchain.js")].map(shellWord).join(" ");
  writeFileSync(join(bin, "trustchain"), `#!/bin/sh\nexec ${own} "$@"\n`, { mode: 0o755 });

  const launcher = join(folders.shown, "launch");
  const wrapped = readWrapped(await runtime.wrap(launcher, mounts));
  start.publish(wrapped.env.HTTP_PROXY as string);
  // The runtime's bundle adds the public authorities, which no connection inside meets, and which each program would parse.
  const ofRuntime = Object.entries(wrapped.env).map(([name, value]) => [
    name,
    value === wrapped.env.SSL_CERT_FILE ? runtime.certificate : value,
  ]);
  const launch: Launch = {
    command: plan.command,
    cwd: hasFolder(plan, plan.cwd) ? plan.cwd : home.path,
    env: {
      SHELL: programs.bash,
      ...Object.fromEntries(ofRuntime),
      ...loopback.env,
      ...start.git.envBeside(provisions.env),
      ...provisions.env,
      HOME: home.path,
      PATH: `${bin}:${start.git.bin}:${provisions.env.PATH ?? "/usr/local/bin:/usr/bin:/bin"}`,
      TRUSTCHAIN_RUN: folders.shown,
      TRUSTCHAIN_TOKEN: tokenCopy(folders),
    },
    before: loopback.relay,
    terminal: terminal?.launch,
  };
  writeLauncher(launcher, launch, programs);

  const links = [...boundary.links, ...home.links];
  const mounted = outermost([...mounts.with("read"), ...mounts.with("write")]);
  const binds = home.prepare(provisions, mounted, links, folders.own);
  const options = optionsFor(wrapped, { mounts, binds, links });
  return new Sandbox({ programs, options, command: wrapped.command, launch, terminal, stdout });
}
