/** The calls that a grant's `ask` and `deny` entries stop, which no suggestion may allow. */

import { RULES_VERSION } from "../core/base/rules-version.js";
import { Arguments } from "../core/caveats/arguments.js";
import {
  byCommand,
  conditionsOf,
  decidingEntry,
  type Entries,
  type EntryList,
  type GrantEntry,
  testsOn,
} from "../core/caveats/entries.js";
import { type Condition, denyTestOf } from "../core/caveats/rules/index.js";
import { contradict } from "../core/caveats/written/overlap.js";
import type { SampleCall } from "./calls.js";
import { testGrant } from "./test.js";

export function decidingList(entries: Entries, { action, args, touches }: SampleCall): EntryList | undefined {
  return decidingEntry(byCommand(entries), action, testsOn(new Arguments(args, undefined, [], touches)))?.list;
}

/** The verifier judges, since a `deny` also holds against what a call touches, such as a file that a command names. */
function denied(deny: GrantEntry[] | undefined, calls: readonly SampleCall[]): SampleCall[] {
  if (!deny?.length || calls.length === 0) return [];
  const entries = { allow: [{ actions: [...new Set(calls.map(({ action }) => action))] }], deny };
  const { results } = testGrant({ grant: { entries }, lines: {} }, calls);
  return calls.filter((_, at) => results[at]?.verdict !== "allow");
}

/** An `ask` entry is read as a `deny` is, so that it counts for one command of a line that is refused for another. */
export function stoppedBy(entries: Entries, calls: readonly SampleCall[]): SampleCall[] {
  const isAsked = (call: SampleCall): boolean => {
    const list = decidingList(entries, call);
    return list === "ask" || (!list && decidingList({ deny: entries.ask ?? [] }, call) !== undefined);
  };
  return [...calls.filter(isAsked), ...denied(entries.deny, calls)];
}

/** The calls that their own tokens stopped, and that went ahead only because they were observed or approved. */
export function stoppedOnRecord(calls: readonly SampleCall[]): SampleCall[] {
  const limits = new Set(calls.flatMap((call) => call.limits ?? []));
  return [...limits].flatMap((entries) =>
    stoppedBy(
      entries,
      calls.filter((call) => call.limits?.includes(entries)),
    ),
  );
}

/** A suggested pattern has no wildcard, so it is itself the one line that it allows. */
function excludes(own: Condition, asked: Condition): boolean {
  if (own.name !== asked.name || (own.optional && asked.optional)) return false;
  if (own.rule === "runs" && asked.rule === "runs") return !own.patterns.some(denyTestOf(asked, RULES_VERSION));
  return contradict([own, asked], false);
}

/** Whether a suggested `allow` entry could take a call from one of these `ask` entries. In doubt, it could. */
export function mayOverride(entry: GrantEntry, ask: readonly GrantEntry[]): boolean {
  const own = conditionsOf(entry);
  return ask
    .filter(({ actions }) => actions.some((action) => entry.actions.includes(action)))
    .some((asking) => !conditionsOf(asking).some((asked) => own.some((rule) => excludes(rule, asked))));
}
