/** What the command line may use of this folder. */

export * from "./approve.js";
export * from "./freeze.js";
export * from "./inspect.js";
export * from "./kernel-copy.js";
export * from "./kernel-starter.js";
export * from "./known-roots.js";
export * from "./list-file.js";
export * from "./pause.js";
export * from "./recording.js";
export * from "./requests.js";
export * from "./revoke.js";
export * from "./token-warnings.js";
