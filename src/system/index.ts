/** What the command line may use of this folder. */

export * from "./child-env.js";
export * from "./files.js";
export * from "./hash-input.js";
export * from "./home.js";
export * from "./http-access.js";
export * from "./listen.js";
export * from "./process/foreground.js";
export * from "./save.js";
export * from "./settings-text.js";
export * from "./shell-word.js";
export * from "./watched.js";
