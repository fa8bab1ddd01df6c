/** `trustchain/agent`: a program that holds a token, calls under it, and lends it to helpers and to other agents. */

export { Refusal } from "../../core/base/refusal.js";
export type { Guarded } from "../../gate/step.js";
export type { Agent, CallOptions, Handover, TaskOptions } from "./agent.js";
export type { GrantFields, HelperGrant } from "./grant.js";
export { openAgent } from "./open.js";
export type { AgentOptions } from "./options.js";
export { type AcceptOptions, acceptTask } from "./tasks.js";
