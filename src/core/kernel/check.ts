/** What a kernel holds against a call, and against the token that it comes under. */

import { clip, quote, Refusal } from "../base/refusal.js";
import { CLOCK_SKEW, formatDuration, instant } from "../base/time.js";
import { Arguments, type Disk } from "../caveats/arguments.js";
import { checkDecay, classIn } from "../caveats/decay.js";
import type { ActionClass } from "../caveats/definition.js";
import { type Caveat, valuesOfType } from "../caveats/index.js";
import { BOUNDS } from "../caveats/resource.js";
import { findDenial } from "../caveats/rules/deny.js";
import { describeRule } from "../caveats/rules/index.js";
import type { Json } from "../json/value.js";
import type { Chain, Link } from "../token/chain.js";
import { classesOf } from "../token/rights.js";
import type { Kernel } from "./policy.js";

const FIELDS: Readonly<Record<string, readonly string[]>> = {
  actions: ["action_scope"],
  "resource bounds": [...BOUNDS, "any_resource"],
  depth: ["max_depth"],
  expiry: ["expires_at"],
};

const denied = (what: string): Refusal =>
  new Refusal("kernel_denied", `this gate's kernel refuses ${what}`, { hint: "no token or approval can lift this" });

export function checkKernelCall(
  { deny = [] }: Kernel,
  action: string,
  args: Json | undefined,
  rules?: number,
  disk?: Disk,
): Refusal | undefined {
  const denial = findDenial(deny, action, args === undefined ? undefined : new Arguments(args, rules, [], disk), rules);
  if (!denial) return undefined;
  const where = denial.where?.length ? ` with ${clip(denial.where.map(describeRule).join(" and "), 400)}` : "";
  return denied(`${quote(action)}${where}${denial.reason ? `: ${clip(denial.reason, 400)}` : ""}`);
}

function lifetimeOf({ caveats, issuedAt }: Link, now: number): number {
  const start = Math.max(issuedAt, ...valuesOfType(caveats, "not_before").map(instant));
  return Math.min(...valuesOfType(caveats, "expires_at").map(instant)) - Math.min(start, now + CLOCK_SKEW);
}

/** Only the root link is checked, because a holder could always add a short-lived, complete link below it. */
export function checkKernelToken(kernel: Kernel, { links, leaf }: Chain, now: number): Refusal | undefined {
  const { max_lifetime: lifetime, max_depth: depth, require_fields: complete } = kernel;
  const top = links[0] as Link;
  if (depth !== undefined && leaf.hop > depth) return denied(`a call from hop ${leaf.hop}; its limit is ${depth}`);
  if (lifetime !== undefined && !(lifetimeOf(top, now) <= lifetime)) {
    return denied(`a token whose root link lasts longer than ${formatDuration(lifetime)}`);
  }
  const unstated = ([, types]: [string, readonly string[]]): boolean =>
    !top.caveats.some(({ type }) => types.includes(type));
  const missing = complete ? Object.entries(FIELDS).find(unstated) : undefined;
  return missing && denied(`a token whose root link does not state its ${missing[0]}`);
}

/** The classes that the links' own tables must allow. The kernel adds to them, and takes none away. */
export function classesUnder(kernel: Kernel | undefined, chain: Chain, action: string): Set<ActionClass> {
  const classes = classesOf(chain, action);
  const own = classIn(kernel?.classes ?? {}, action);
  return own ? classes.add(own) : classes;
}

export function checkKernelDecay({ decay, classes }: Kernel, chain: Chain, action: string): Refusal | undefined {
  if (!decay || chain.links[0]?.caveats.some(({ type }) => type === "scope_decay")) return undefined;
  const fault = checkDecay(decay, { action, classes: classesOf(chain, action, classes), hops: chain.leaf.hop });
  return fault && new Refusal(fault.code, `under this gate's kernel, ${fault.message}`, { hint: fault.hint });
}

/** The caveats that a guard which only observes may leave out. The kernel's own limits work through the others. */
export function leftOutWhenObserving(kernel: Kernel | undefined): (caveat: Caveat) => boolean {
  const boundsLifetime = kernel?.max_lifetime !== undefined;
  const boundsDecay = kernel?.decay !== undefined || kernel?.classes !== undefined;
  return ({ type }) =>
    !((boundsLifetime && (type === "expires_at" || type === "not_before")) || (boundsDecay && type === "scope_decay"));
}
