/** Runs a program in a sandbox that is made from its token. Its files are mounts, and its requests are calls at the gate. */

export { sandboxFault } from "./process/programs.js";
export { dryRun, type RunOptions, runSandboxed } from "./run.js";
export { type BoundarySummary, requestRules } from "./summary.js";
