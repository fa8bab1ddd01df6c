/** What the kernel and the token's `deny` entries hold against the other things that a call comes to. */

import { clip, quote, Refusal } from "../base/refusal.js";
import { Arguments } from "../caveats/arguments.js";
import { conditionsOf, describeEntry, type GrantEntry } from "../caveats/entries.js";
import { type Caveat, entriesOf } from "../caveats/index.js";
import { concerns, type DenyEntry, findDenial } from "../caveats/rules/deny.js";
import { foldName } from "../caveats/rules/fold.js";
import type { Json } from "../json/value.js";
import { checkAssessed } from "../kernel/assessments.js";
import { checkKernelCall } from "../kernel/check.js";
import type { Kernel } from "../kernel/policy.js";
import type { Touches } from "../statements/touches.js";
import { type Link, pointAt } from "../token/chain.js";

/** A tool that a token does not name is called as this action. A `deny` holds under either of the tool's two names. */
export const TOOL = "tool";

/** A call that nobody signed, and that only a `deny` is tried on. `word` is the one in a shell line that names its file. */
interface ImpliedCall {
  readonly action: string;
  readonly args: Json;
  readonly word?: string;
}

function impliedCalls({ aliases = [], files = [] }: Touches): ImpliedCall[] {
  // Making a file where a secret is kept is how a link or a copy gets there, so a `deny` of reading counts too.
  const onFiles = files.flatMap(({ word, use, paths }) =>
    paths.flatMap((path) => [...new Set([use, "read"])].map((action) => ({ action, args: { path }, word }))),
  );
  return [...aliases, ...onFiles];
}

/** Only such an entry reaches a tool that is called by its own name. A `deny` of all of `tool` is about the others. */
function picksToolsByName({ actions = [], where = [] }: DenyEntry): boolean {
  return concerns(actions, TOOL) && where.some(({ name }) => foldName(name) === "name");
}

const entriesFor = <T extends DenyEntry>(action: string, deny: readonly T[]): T[] =>
  deny.filter((entry) => action !== TOOL || picksToolsByName(entry));

/** The kernel's verdict on a call, with all that it touches. With no `args`, only a refusal of the whole action is found. */
export function checkKernel(
  kernel: Kernel,
  call: { readonly action: string; readonly args?: Json },
  touches: Touches | undefined,
  rules?: number,
): Refusal | undefined {
  const own = checkKernelCall(kernel, call.action, call.args, rules, touches);
  if (own || !touches) return own;
  for (const args of touches.variants ?? []) {
    const refusal = checkKernelCall(kernel, call.action, args, rules, touches);
    if (refusal) return refusal;
  }
  for (const { action, args } of impliedCalls(touches)) {
    const deny = entriesFor(action, kernel.deny ?? []);
    // An assessment is of one action, so a call that was signed as `tool` has none under the tool's own name.
    const isUnassessed = call.action === TOOL && action !== TOOL;
    const refusal =
      checkKernelCall({ ...kernel, deny }, action, args, rules, touches) ??
      (isUnassessed ? checkAssessed(kernel, action, 0, rules) : undefined);
    if (refusal) return refusal;
  }
  return undefined;
}

function deniedBy(entry: GrantEntry, { action, word }: ImpliedCall, link: Link, { type }: Caveat): Refusal {
  const details = { link: pointAt(link), caveat: { type, allows: clip(describeEntry("deny", entry), 400) } };
  if (word !== undefined) {
    const message = `the command names ${quote(word)}, which may not be ${action === "read" ? "read" : "written"}`;
    return new Refusal("argument_not_allowed", message, details);
  }
  if (!entry.where?.length) return new Refusal("action_not_allowed", `the tool ${quote(action)} is denied`, details);
  const message = `${quote(action)} is denied where ${clip(entry.where.join(" and "), 400)}`;
  return new Refusal("argument_not_allowed", message, details);
}

/** The first `deny` entry of this caveat that matches one of the call's aliases, or the use of one of its files. */
export function checkImpliedCalls(link: Link, caveat: Caveat, touches: Touches, rules?: number): Refusal | undefined {
  const entries = entriesOf(caveat)?.deny ?? [];
  if (entries.length === 0) return undefined;
  const deny = entries.map((entry) => ({ actions: entry.actions, where: conditionsOf(entry), entry }));
  for (const call of impliedCalls(touches)) {
    const args = new Arguments(call.args, rules, [], touches);
    const denial = findDenial(entriesFor(call.action, deny), call.action, args, rules);
    if (denial) return deniedBy(denial.entry, call, link, caveat);
  }
  return undefined;
}
