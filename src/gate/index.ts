/** Admits a call, lets it act, and records both in a ledger. It also holds a call that waits for a human. */

export { explainToModel } from "./advice.js";
export { type ConsultOptions, consultBelief, consultProof, consultToken } from "./dry-run.js";
export { withSpellings } from "./folder-spellings.js";
export { Gate } from "./gate.js";
export type { Gatekeeper, Refused } from "./gatekeeper.js";
export type { GateOptions } from "./options.js";
export type { TokenStanding } from "./token-standing.js";
export type { HeldCall } from "./waiting.js";
export { admitAndWait, type Wait } from "./waiting.js";
