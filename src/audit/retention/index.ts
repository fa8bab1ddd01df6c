/** Erases a record's arguments, and moves old records to archives, on the word of a root. */

export type { Copies, Holders } from "./copies.js";
export { eraseRecord } from "./erase.js";
export { type Pruned, pruneLedger } from "./prune.js";
