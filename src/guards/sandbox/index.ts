/** Runs a program in a sandbox that is made from its token. Its files are mounts, and its requests are calls at the gate. */

export { type Activity, ActivityWatch, type StoppedCall } from "./activity.js";

export type { Asker, Converse, RunOptions } from "./options.js";
export { sandboxFault } from "./process/programs.js";
export type { Dialogue } from "./process/terminal.js";
export { dryRun, runSandboxed } from "./run.js";
export { type BoundarySummary, requestRules } from "./summary.js";
