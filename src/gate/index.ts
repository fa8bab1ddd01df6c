/** What the command line may use of this folder. */
export * from "./dry-run.js";
export * from "./gate.js";
