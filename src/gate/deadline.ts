/** Bounds the time that one decision holds the ledger's write lock. */

import { Refusal } from "../core/base/refusal.js";
import type { Json } from "../core/json/value.js";
import { isList, isObject } from "../core/json/value.js";
import type { Kernel } from "../core/kernel/policy.js";
import type { Authenticated } from "../core/statements/proof.js";
import { type InTime, timeLimit } from "./time-limit.js";

/** In milliseconds, whatever the caller's deadline. */
const LONGEST_DECISION = 2000;

/** The size of the arguments times that of the rules. Below this a decision is brief, and a watchdog would cost more. */
const SMALL = 2 ** 20;

export const outOfTime = (): Refusal =>
  new Refusal("timed_out", "the call could not be decided in time", { hint: "if it is large, split it up" });

export const isPast = (deadline: number | undefined): boolean => deadline !== undefined && !(Date.now() < deadline);

function sizeOf(value: Json | undefined): number {
  if (typeof value === "string") return value.length + 1;
  if (isList(value)) return value.reduce((sum: number, item) => sum + sizeOf(item), 1);
  return isObject(value) ? Object.entries(value).reduce((sum, [key, item]) => sum + key.length + sizeOf(item), 1) : 1;
}

const sizes = new WeakMap<object, number>();

/** Links and kernels serve many calls. */
function sizeOfRules(rules: object = []): number {
  if (!sizes.has(rules)) sizes.set(rules, sizeOf(rules as Json));
  return sizes.get(rules) as number;
}

/** The runner for all the work of deciding one call. */
export function decisionLimit(
  { chain, invocation, touches }: Authenticated,
  kernel: Kernel | undefined,
  deadline: number | undefined,
): InTime {
  const call = sizeOf(invocation.args) + sizeOf(touches as Json | undefined);
  const rules = chain.links.reduce((sum, { caveats }) => sum + sizeOfRules(caveats), sizeOfRules(kernel?.deny));
  if (call * rules < SMALL) return (work) => work();
  const left = deadline === undefined ? LONGEST_DECISION : deadline - Date.now();
  return timeLimit(Math.min(LONGEST_DECISION, left), outOfTime);
}
