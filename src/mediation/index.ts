/** What the command line may use of this folder. */
export * from "./assess.js";
export * from "./findings.js";
export * from "./material.js";
export * from "./model.js";
export * from "./prompt.js";
