/** Serves a gate over HTTP, so that guards, approvers and auditors on other machines share one ledger. */

export { type ServeOptions, serveGate } from "./serve.js";
