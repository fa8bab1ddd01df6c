/** Speaks to a served gate, and believes only the answers that the gate's key has signed. */

export { type ConnectionOptions, GateConnection } from "./connection.js";
export { remoteLedger } from "./ledger.js";
export { PROTOCOL } from "./protocol.js";
export { denyRequest, grantRequest, requestToken } from "./token-requests.js";
