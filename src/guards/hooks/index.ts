/** Puts a coding agent's own tools behind the gate, one event at a time. */

export type { Agent } from "../../agents/agent.js";
export { approvalFor } from "../../agents/agent.js";
export { AGENTS } from "../../agents/index.js";
export { type HookEvent, readEvent, unreadEvent } from "./event.js";
export { type HookRefusal, type HookVerdict, handleEvent } from "./hook.js";
export { memoriesIn, memoriesInProcess } from "./memory.js";
export type { OffLimits } from "./off-limits.js";
export type { Holder, SubGrant } from "./sub-agent.js";
export { type HookTimes, hookTimes, timesInRun } from "./times.js";
