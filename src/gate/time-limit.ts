/** A timer cannot interrupt work that never yields, and an agent runs the tool if its hook takes too long. */

import { createContext, runInContext } from "node:vm";
import { Refusal } from "../core/base/refusal.js";

/** Makes a runner whose pieces of work share this many milliseconds. It stops the one that passes them with a refusal. */
export function timeLimit(milliseconds: number): <T>(work: () => T) => T {
  const context = createContext();
  let left = milliseconds;
  const late = (): Refusal =>
    new Refusal("too_large", "the call names more than the hook can check in time", { hint: "split it up" });
  return (work) => {
    if (left <= 0) throw late();
    const start = performance.now();
    try {
      return runInContext("work()", Object.assign(context, { work }), { timeout: Math.ceil(left) });
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? late() : error;
    } finally {
      left -= performance.now() - start;
    }
  };
}
