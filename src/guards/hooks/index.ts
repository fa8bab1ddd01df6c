/** What the command line may use of this folder. */

export type { Agent } from "../../agents/agent.js";
export { approvalFor } from "../../agents/agent.js";
export { AGENTS } from "../../agents/index.js";
export { type HookEvent, readEvent } from "./event.js";
export { type HookVerdict, handleEvent } from "./hook.js";
export type { OffLimits } from "./off-limits.js";
export type { Holder, SubGrant } from "./sub-agent.js";
export { type HookTimes, hookTimes } from "./times.js";
