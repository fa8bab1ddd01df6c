/**
 * The `entries` caveat: a grant file's `allow`, `ask` and `deny` lists, with each rule signed as it was written.
 * `shell_entries` is the same, but it judges each command of a shell line by itself.
 */
import * as v from "valibot";
import { clip, quote } from "../base/refusal.js";
import { names } from "../json/shape.js";
import type { Command } from "../shell/index.js";
import type { Arguments } from "./arguments.js";
import type { CaveatDefinition, Fault } from "./definition.js";
import { commandDenial, judgeCommands, shownCommand, unlistedCommand } from "./each-command.js";
import { conditionFault } from "./rules/condition.js";
import { concerns, ruleDenies } from "./rules/deny.js";
import type { Condition } from "./rules/index.js";
import { ruleText, signedSpelling } from "./rules/parse.js";
import { readingsOf } from "./rules/readings.js";
import { listed } from "./scope.js";
import { conditionIn, shellConditionIn } from "./where.js";

export const ENTRY_LISTS = ["allow", "ask", "deny"] as const;
export type EntryList = (typeof ENTRY_LISTS)[number];

export type GrantEntry = { actions: string[]; where?: string[] };
export type Entries = { [L in EntryList]?: GrantEntry[] };

export const MOST_ENTRIES = 1024;
export const MOST_RULES = 64;

const unaimed = v.pipe(
  ruleText,
  v.check((text) => !conditionIn(text).actions, "must not name actions, since its entry does"),
);
const rules = v.pipe(v.array(unaimed), v.maxLength(MOST_RULES, `must have at most ${MOST_RULES} rules`));
const list = v.optional(
  v.pipe(
    v.array(v.strictObject({ actions: names, where: v.optional(rules) })),
    v.maxLength(MOST_ENTRIES, `must have at most ${MOST_ENTRIES} entries`),
  ),
);

const parsed = new WeakMap<GrantEntry, Condition[]>();

export function conditionsOf(entry: GrantEntry): Condition[] {
  if (!parsed.has(entry)) parsed.set(entry, (entry.where ?? []).map(conditionIn));
  return parsed.get(entry) as Condition[];
}

const readByCommand = new WeakMap<Entries, Entries>();

/** A copy of the lists in which each entry has the meaning that a `shell_entries` caveat gives it. */
export function byCommand(signed: Entries): Entries {
  const copy = (entry: GrantEntry): GrantEntry => {
    const own = { ...entry };
    parsed.set(own, (entry.where ?? []).map(shellConditionIn));
    return own;
  };
  if (!readByCommand.has(signed))
    readByCommand.set(
      signed,
      Object.fromEntries(Object.entries(signed).map(([name, list]) => [name, list?.map(copy)])),
    );
  return readByCommand.get(signed) as Entries;
}

/** How the rules are tried. */
export interface RuleTests {
  /** The arguments as they were signed. */
  readonly args: Arguments;
  holds(rule: Condition): boolean;
  denies(rule: Condition): boolean;
}

export function testsOn(args: Arguments): RuleTests {
  return { args, holds: (rule) => !conditionFault(rule, args), denies: (rule) => ruleDenies(rule, args) };
}

export interface DecidingEntry {
  readonly list: EntryList;
  readonly index: number;
  readonly entry: GrantEntry;
  /** The command of a shell line that it decided, if it did not decide the whole call. */
  readonly command?: Command;
}

/** The first `deny` entry that matches, or else the first `allow` entry that holds, or else the first such `ask` entry. */
function forWholeCall(entries: Entries, action: string, tests: RuleTests): DecidingEntry | undefined {
  for (const list of ["deny", "allow", "ask"] as const) {
    const decides = (entry: GrantEntry): boolean =>
      list === "deny"
        ? concerns(entry.actions, action) && conditionsOf(entry).every(tests.denies)
        : entry.actions.includes(action) && conditionsOf(entry).every(tests.holds);
    const index = entries[list]?.findIndex(decides) ?? -1;
    const entry = entries[list]?.[index];
    if (entry) return { list, index, entry };
  }
  return undefined;
}

/** The entry behind the strictest verdict on the commands of a line, if each has an entry that allows it or asks. */
function forEachCommand(entries: Entries, action: string, args: Arguments): DecidingEntry | undefined {
  const candidates = (["allow", "ask"] as const)
    .flatMap((list) => (entries[list] ?? []).map((entry, index) => ({ list, index, entry })))
    .filter(({ entry }) => entry.actions.includes(action));
  const choices = candidates.map(({ entry }) => conditionsOf(entry));
  if (!choices.some((rules) => rules.some((rule) => rule.byCommand))) return undefined;
  const judged = judgeCommands(choices, args).find((commands) => commands.every(({ choice }) => choice >= 0));
  const decided = judged?.map(({ command, choice }) => ({ ...(candidates[choice] as DecidingEntry), command }));
  return decided?.find(({ list }) => list === "ask") ?? decided?.[0];
}

/** Undefined if no entry allows the call, asks about it or denies it. */
export function decidingEntry(entries: Entries, action: string, tests: RuleTests): DecidingEntry | undefined {
  const whole = forWholeCall(entries, action, tests);
  if (whole && whole.list !== "ask") return whole;
  return forEachCommand(entries, action, tests.args) ?? whole;
}

/** The lists with each typed rule in the spelling that a token signs. */
function signedEntries(typed: Entries): Entries {
  const respelled = (entry: GrantEntry): GrantEntry =>
    entry.where ? { ...entry, where: entry.where.map(signedSpelling) } : entry;
  return Object.fromEntries(Object.entries(typed).map(([name, list]) => [name, list?.map(respelled)]));
}

/** Lists with a `runs` rule take the newer type. Others mean the same in both, and more verifiers know the older. */
export function entriesCaveat(typed: Entries): { type: "entries" | "shell_entries"; value: Entries } {
  const value = signedEntries(typed);
  const rules = ENTRY_LISTS.flatMap((name) => value[name] ?? []).flatMap(conditionsOf);
  return { type: rules.some(({ rule }) => rule === "runs") ? "shell_entries" : "entries", value };
}

export function describeEntry(list: EntryList, { actions, where = [] }: GrantEntry): string {
  return `${list} ${listed(actions)}${where.length > 0 ? ` where ${where.join(" and ")}` : ""}`;
}

const linesOf = (entries: Entries): string[] =>
  ENTRY_LISTS.flatMap((name) => (entries[name] ?? []).map((entry) => describeEntry(name, entry)));

const naming = (action: string, list: readonly GrantEntry[] = []): GrantEntry[] =>
  list.filter(({ actions }) => actions.includes(action));

const offered = ({ allow, ask }: Entries, action: string): GrantEntry[] => [
  ...naming(action, allow),
  ...naming(action, ask),
];

/** The actions that some `allow` or `ask` entry names. */
export function offeredActions({ allow = [], ask = [] }: Entries): string[] {
  return [...new Set([...allow, ...ask].flatMap(({ actions }) => actions))];
}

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

export const entries: CaveatDefinition<Entries> = {
  shape: v.strictObject({ allow: list, ask: list, deny: list }),
  needs: "args",
  check(value, { action, args, consent }) {
    const decided = decidingEntry(value, action, testsOn(args));
    if (!decided) return unmatched(value, action, args);
    if (decided.list === "deny") return deniedBy(decided.entry, action, args);
    if (decided.list === "allow" || consent.byRoot) return undefined;
    const cause = decided.command ? `, for the command ${shownCommand(decided.command)}` : "";
    const message = `${quote(action)} needs the root's approval${cause}`;
    const allows = describeEntry("ask", decided.entry);
    return { code: "approval_required", topic: "root_approval", message, allows };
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
