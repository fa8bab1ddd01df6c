/** What the command line may use of this folder. */

export type { Copies, Holders } from "./copies.js";
export { eraseRecord } from "./erase.js";
export { type Pruned, pruneLedger } from "./prune.js";
