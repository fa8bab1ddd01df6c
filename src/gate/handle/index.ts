/** Opens a gate, local or served, as one handle: it decides calls, records what people sign, and lists the calls that wait. */

export type { GateHandle, GateLocation, GatePolicy, GateUses, GuardHandle } from "./handle.js";
export { closing, openGate, openGateForGuard } from "./open.js";
export { protectedFiles } from "./protected-files.js";
