/** The hook command inside a run. Its flags name files that are not there, so it only hands the event to the run. */

import { join } from "node:path";
import { AGENTS } from "../../../guards/hooks/index.js";
import { runAttached, SignalRelay } from "../../../system/index.js";
import { runFolder } from "../../flags/in-run.js";
import { BLOCK } from "./answer.js";

/** Undefined outside a run, and for a command line that is not one agent's hook. It rejects if the script is missing. */
export function relayToRun(argv: readonly string[]): Promise<void> | undefined {
  const folder = runFolder();
  const agent = AGENTS.find(({ name }) => name === argv[1]);
  if (!folder || !agent || argv.includes("--help") || argv.includes("-h")) return undefined;
  return runAttached([join(folder, "hook"), agent.name], {}, process.stdout, new SignalRelay()).then(({ status }) => {
    process.exitCode = status === 0 ? 0 : BLOCK;
  });
}
