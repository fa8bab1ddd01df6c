/** A tool that a token does not name is called as the action `tool`. A `deny` holds under either of its two names. */

import type { Refusal } from "../core/base/refusal.js";
import { concerns, type DenyEntry } from "../core/caveats/rules/deny.js";
import { foldName } from "../core/caveats/rules/fold.js";
import { checkAssessed } from "../core/kernel/assessments.js";
import { checkKernelCall } from "../core/kernel/check.js";
import type { Kernel } from "../core/kernel/policy.js";
import type { Call } from "../core/verify/inputs.js";

export const TOOL = "tool";

/** Only such an entry reaches a tool that is called by its own name. A `deny` of all of `tool` is about the others. */
export function picksToolsByName({ actions = [], where = [] }: DenyEntry): boolean {
  return concerns(actions, TOOL) && where.some(({ name }) => foldName(name) === "name");
}

/** What a kernel holds against another call that a call of the action `signed` comes to. */
export function checkKernelAlias(
  kernel: Kernel,
  signed: string,
  { action, args }: Required<Call>,
): Refusal | undefined {
  if (action === TOOL) return checkKernelCall({ ...kernel, deny: kernel.deny?.filter(picksToolsByName) }, action, args);
  // An assessment is of one action, so a call that was signed as `tool` has none under the tool's own name.
  return checkKernelCall(kernel, action, args) ?? (signed === TOOL ? checkAssessed(kernel, action, 0) : undefined);
}
