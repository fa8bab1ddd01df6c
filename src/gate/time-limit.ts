/** A timer cannot interrupt work that never yields, and an agent runs the tool if its hook takes too long. */

import { type Context, createContext, runInContext } from "node:vm";
import { Refusal } from "../core/base/refusal.js";

/** Runs work that does not wait for anything. It may stop it at any point, and then throws a refusal. */
export type InTime = <T>(work: () => T) => T;

let context: Context | undefined;

const tooMuch = (): Refusal =>
  new Refusal("too_large", "the call names more than can be checked in time", { hint: "split it up" });

/** Makes a runner whose pieces of work share this many milliseconds. It stops the one that passes them. */
export function timeLimit(milliseconds: number, late: () => Refusal = tooMuch): InTime {
  let left = milliseconds;
  return (work) => {
    if (left <= 0) throw late();
    context ??= createContext();
    const start = performance.now();
    try {
      return runInContext("work()", Object.assign(context, { work }), { timeout: Math.ceil(left) });
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? late() : error;
    } finally {
      context.work = undefined;
      left -= performance.now() - start;
    }
  };
}
