/** What the command line may use of this folder. */

export * from "./check/audit.js";
export * from "./check/findings.js";
export * from "./check/log-audit.js";
export * from "./check/log-file.js";
export * from "./check/source.js";
export * from "./check/tally.js";
export * from "./evidence/evidence-check.js";
export * from "./evidence/export.js";
export * from "./evidence/transfer.js";
export * from "./queries/exposure.js";
export * from "./queries/listing.js";
export * from "./queries/record-detail.js";
export * from "./queries/rows.js";
export * from "./queries/trace.js";
