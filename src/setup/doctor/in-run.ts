/** Starting the real `trustchain run`, with the options of a hook's line. */

import { shellWord } from "../../core/base/shell-word.js";
import { pathsOf } from "../../keys/store.js";
import { flagValue, type HookLine, withFlags } from "../hook-line.js";
import type { InstalledSetup } from "./diagnosis.js";

/** A shell command that runs `script` inside a run. Nothing in it waits for a human. */
export function inRun({ project, program }: InstalledSetup, line: HookLine, script: string): string {
  const key = flagValue(line, "--key") ?? pathsOf(project.holder).secret;
  const { flags } = withFlags(line, { "--grant": null, "--timeout": null, "--wait": null, "--key": key });
  return [...program.map(shellWord), "run", ...flags, "--", "/bin/sh", "-c", shellWord(script)].join(" ");
}
