/**
 * The `entries` caveat: a grant file's `allow`, `ask` and `deny` lists, with each rule signed as it was written.
 * `shell_entries` is the same, but it judges each command of a shell line by itself.
 */
import * as v from "valibot";
import { clip, quote } from "../base/refusal.js";
import { count, did, names } from "../json/shape.js";
import { isReachable, type Panel, panelFault, REACHABLE } from "./approval.js";
import type { Arguments } from "./arguments.js";
import type { CaveatDefinition, Fault, Situation } from "./definition.js";
import { commandDenial, shownCommand, unlistedCommand } from "./each-command.js";
import {
  byCommand,
  conditionsOf,
  type DecidingEntry,
  decidingEntries,
  describeEntry,
  ENTRY_LISTS,
  type Entries,
  type GrantEntry,
  MOST_ENTRIES,
  MOST_RULES,
  panelOf,
  testsOn,
} from "./entries.js";
import { conditionFault } from "./rules/condition.js";
import { ruleText } from "./rules/parse.js";
import { readingsOf } from "./rules/readings.js";
import { conditionIn } from "./where.js";

const unaimed = v.pipe(
  ruleText,
  v.check((text) => !conditionIn(text).actions, "must not name actions, since its entry does"),
);
const rules = v.pipe(v.array(unaimed), v.maxLength(MOST_RULES, `must have at most ${MOST_RULES} rules`));
const plain = { actions: names, where: v.optional(rules) };
const asking = v.pipe(
  v.strictObject({ ...plain, approvers: v.optional(v.array(did)), threshold: v.optional(count) }),
  v.check(
    (entry) => (entry.approvers ? isReachable(panelOf(entry) as Panel) : entry.threshold === undefined),
    REACHABLE,
  ),
);
const listOf = (entry: v.GenericSchema<GrantEntry>): v.GenericSchema<GrantEntry[] | undefined> =>
  v.optional(v.pipe(v.array(entry), v.maxLength(MOST_ENTRIES, `must have at most ${MOST_ENTRIES} entries`)));
const list = listOf(v.strictObject(plain));

const linesOf = (entries: Entries): string[] =>
  ENTRY_LISTS.flatMap((name) => (entries[name] ?? []).map((entry) => describeEntry(name, entry)));

const naming = (action: string, list: readonly GrantEntry[] = []): GrantEntry[] =>
  list.filter(({ actions }) => actions.includes(action));

const offered = ({ allow, ask }: Entries, action: string): GrantEntry[] => [
  ...naming(action, allow),
  ...naming(action, ask),
];

function deniedBy(entry: GrantEntry, action: string, args: Arguments): Fault {
  const denial = commandDenial(conditionsOf(entry), args);
  if (denial) {
    const allows = describeEntry("deny", { ...entry, where: [denial.where] });
    return { code: "argument_not_allowed", message: `${denial.subject} denied`, allows };
  }
  const allows = describeEntry("deny", entry);
  return entry.where?.length
    ? {
        code: "argument_not_allowed",
        message: `${quote(action)} is denied where ${clip(entry.where.join(" and "), 400)}`,
        allows,
      }
    : { code: "action_not_allowed", message: `action ${quote(action)} is denied`, allows };
}

function unmatched(entries: Entries, action: string, args: Arguments): Fault {
  const candidates = offered(entries, action);
  if (candidates.length === 0) return { code: "action_not_allowed", message: `action ${quote(action)} is not allowed` };
  const unlisted = unlistedCommand(candidates.map(conditionsOf), args);
  if (unlisted) return unlisted;
  const firstFault = (entry: GrantEntry): string | undefined =>
    conditionsOf(entry)
      .map((rule) => conditionFault(rule, args))
      .find(Boolean)?.();
  const only = { allow: naming(action, entries.allow), ask: naming(action, entries.ask) };
  // An entry that needs an argument which the call lacks is most likely for another kind of call.
  const isApt = (entry: GrantEntry): boolean =>
    conditionsOf(entry).every(({ name, optional }) => optional || readingsOf(args, name).found);
  const apt = candidates.some(isApt) ? candidates.filter(isApt) : candidates;
  const message = [...new Set(apt.slice(0, 3).map(firstFault))].join("; ");
  return { code: "argument_not_allowed", message, allows: linesOf(only).join("; ") };
}

function unanswered({ entry, command }: DecidingEntry, { action, consent, holders }: Situation): Fault | undefined {
  const panel = panelOf(entry);
  const ofRoot: Fault = {
    code: "approval_required",
    topic: "root_approval",
    message: `${quote(action)} needs the root's approval`,
  };
  const fault = panel ? panelFault(panel, action, consent, holders()) : consent.byRoot ? undefined : ofRoot;
  const cause = command ? `, for the command ${shownCommand(command)}` : "";
  return fault && { ...fault, message: fault.message + cause, allows: describeEntry("ask", entry) };
}

export const entries: CaveatDefinition<Entries> = {
  shape: v.strictObject({ allow: list, ask: listOf(asking), deny: list }),
  needs: "args",
  check(value, situation) {
    const { action, args } = situation;
    const decided = decidingEntries(value, action, testsOn(args));
    if (!decided[0]) return unmatched(value, action, args);
    if (decided[0].list === "deny") return deniedBy(decided[0].entry, action, args);
    const faults = decided.flatMap((one) => (one.list === "ask" && unanswered(one, situation)) || []);
    return faults.find(({ code }) => code === "denied") ?? faults[0];
  },
  widens: () => false,
  describe: (value) => linesOf(value).join("; ") || "nothing",
  lines: linesOf,
  choices: (value, action) => offered(value, action).map(conditionsOf),
  constrains: (value, action) =>
    [...offered(value, action), ...naming(action, value.deny)]
      .flatMap(conditionsOf)
      .flatMap(({ name, optional }) => (optional ? [] : name)),
};

export const shellEntries: CaveatDefinition<Entries> = {
  ...entries,
  check: (value, situation) => entries.check(byCommand(value), situation),
  choices: (value, action) => offered(byCommand(value), action).map(conditionsOf),
};
