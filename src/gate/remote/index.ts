/** What the command line may use of this folder. */

export { remoteClerk } from "./clerk.js";
export { type ConnectionOptions, GateConnection } from "./connection.js";
export { RemoteGate, stopOf } from "./gate.js";
export { remoteLedger } from "./ledger.js";
export { PROTOCOL } from "./protocol.js";
export { remoteRequests } from "./requests.js";
