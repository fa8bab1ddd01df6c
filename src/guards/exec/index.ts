/** What the command line may use of this folder. */

export * from "./guard.js";
export * from "./template.js";
