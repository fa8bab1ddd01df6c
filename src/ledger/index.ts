/** What the command line may use of this folder. */
export * from "./ledger.js";
export * from "./records/record.js";
export * from "./stores/index.js";
export * from "./stores/location.js";
export * from "./tree/checkpoint.js";
