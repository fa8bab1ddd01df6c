import type { Command } from "../shell/index.js";
import { describePanel, type Panel } from "./approval.js";
import type { Arguments } from "./arguments.js";
import { judgeCommands } from "./each-command.js";
import { conditionFault } from "./rules/condition.js";
import { concerns, ruleDenies } from "./rules/deny.js";
import type { Condition } from "./rules/index.js";
import { signedSpelling } from "./rules/parse.js";
import { listed } from "./scope.js";
import { conditionIn, shellConditionIn } from "./where.js";

export const ENTRY_LISTS = ["allow", "ask", "deny"] as const;
export type EntryList = (typeof ENTRY_LISTS)[number];

/** Only an `ask` entry names approvers. With none, the root answers. */
export type GrantEntry = { actions: string[]; where?: string[] } & Partial<Panel>;
export type Entries = { [L in EntryList]?: GrantEntry[] };

export const MOST_ENTRIES = 1024;
export const MOST_RULES = 64;

export const panelOf = ({ approvers, threshold = 1 }: GrantEntry): Panel | undefined =>
  approvers && { approvers, threshold };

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

/** The entry for each command of a line, if each has one that allows it or asks. */
function forEachCommand(entries: Entries, action: string, args: Arguments): DecidingEntry[] | undefined {
  const candidates = (["allow", "ask"] as const)
    .flatMap((list) => (entries[list] ?? []).map((entry, index) => ({ list, index, entry })))
    .filter(({ entry }) => entry.actions.includes(action));
  const choices = candidates.map(({ entry }) => conditionsOf(entry));
  if (!choices.some((rules) => rules.some((rule) => rule.byCommand))) return undefined;
  const judged = judgeCommands(choices, args).find((commands) => commands.every(({ choice }) => choice >= 0));
  return judged?.length
    ? judged.map(({ command, choice }) => ({ ...(candidates[choice] as DecidingEntry), command }))
    : undefined;
}

/** One entry for the whole call, or one for each command of its line. Empty if no entry allows it, asks or denies it. */
export function decidingEntries(entries: Entries, action: string, tests: RuleTests): DecidingEntry[] {
  const whole = forWholeCall(entries, action, tests);
  if (whole && whole.list !== "ask") return [whole];
  return forEachCommand(entries, action, tests.args) ?? (whole ? [whole] : []);
}

export const askingEntries = (entries: Entries, action: string, tests: RuleTests): DecidingEntry[] =>
  decidingEntries(entries, action, tests).filter(({ list }) => list === "ask");

/** The entry behind the strictest verdict. */
export function decidingEntry(entries: Entries, action: string, tests: RuleTests): DecidingEntry | undefined {
  const decided = decidingEntries(entries, action, tests);
  return decided.find(({ list }) => list === "ask") ?? decided[0];
}

/** The lists with each typed rule in the spelling that a token signs. */
export function signedEntries(typed: Entries): Entries {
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

export function describeEntry(list: EntryList, entry: GrantEntry): string {
  const { actions, where = [] } = entry;
  const panel = panelOf(entry);
  const rules = where.length > 0 ? ` where ${where.join(" and ")}` : "";
  return `${list} ${listed(actions)}${rules}${panel ? `, answered by ${describePanel(panel)}` : ""}`;
}

/** The actions that some `allow` or `ask` entry names. */
export function offeredActions({ allow = [], ask = [] }: Entries): string[] {
  return [...new Set([...allow, ...ask].flatMap(({ actions }) => actions))];
}
