/** Stores the signed records of a custody log, and the facts that follow from them, in SQLite or PostgreSQL. */

export { checkFrozenInTerm } from "./facts/kernel-in-force.js";
export type { Ledger } from "./ledger.js";
export { beliefsOf } from "./records/action.js";
export { RUN_ID, WENT_AHEAD } from "./records/kinds.js";
export { isRedacted } from "./records/record.js";
export { createLedger, openLedger, placeOf } from "./stores/index.js";
export { databaseUrl } from "./stores/location.js";
export { parseCheckpoint } from "./tree/checkpoint.js";
