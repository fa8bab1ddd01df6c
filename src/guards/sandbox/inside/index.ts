/** Lets `hook`, `invoke` and `mcp sign` work inside a run, by asking the run. It does not load the sandbox runtime. */

export { type Running, toldInside } from "../running.js";
export { signInRun } from "./client.js";
export type { HookAnswer, HookAnswerer } from "./protocol.js";
