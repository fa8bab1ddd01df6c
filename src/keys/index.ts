/** What the command line may use of this folder. */

export * from "./create.js";
export * from "./export.js";
export * from "./find.js";
export * from "./formats.js";
export * from "./store.js";
