/** The `allow`, `ask` and `deny` lists of a grant file. */

import { Refusal } from "../core/base/refusal.js";
import { strictest } from "../core/caveats/decay.js";
import type { ActionClass } from "../core/caveats/definition.js";
import {
  ENTRY_LISTS,
  type Entries,
  type EntryList,
  type GrantEntry,
  MOST_ENTRIES,
  MOST_RULES,
} from "../core/caveats/entries.js";
import { signedRule, signedSpelling } from "../core/caveats/rules/parse.js";
import { checkEntry, checkEntryRule, EXACT_ACTION } from "../core/caveats/written/entries.js";
import type { Grant } from "../core/mint/grant.js";
import { parseClass } from "../core/mint/typed.js";
import type { YamlNode } from "../system/yaml-file.js";
import type { Places } from "./places.js";

export interface ReadEntries extends Required<Pick<Grant, "entries" | "read" | "reversible">> {
  /** The line at which each entry starts. */
  readonly lines: Readonly<Partial<Record<EntryList, readonly number[]>>>;
}

/** An empty list is refused, since the writer most likely meant to fill it in, and it could lift a limit. */
export function someItems(node: YamlNode, what: string): YamlNode[] {
  if (node.items().length === 0) throw node.fault(`${what} is an empty list`);
  return node.items();
}

export function actionsIn(node: YamlNode): string[] {
  const exact = (name: string): string | undefined => (EXACT_ACTION.test(name) ? name : undefined);
  return someItems(node, "the list of actions").map((item) =>
    item.as("an action's exact name, with no * or comma", exact),
  );
}

const ENTRY_FIELDS = ["actions", "class", "where", "approvers", "threshold"] as const;

export const countIn = (node?: YamlNode): number | undefined =>
  node?.as("a whole number", (text) => (/^\d{1,15}$/.test(text) ? Number(text) : undefined));

/** As on the command line, one value may hold several names with commas between them. */
export const namesIn = (node: YamlNode): string[] =>
  someItems(node, "this").flatMap((item) =>
    item
      .text()
      .split(",")
      .map((name) => name.trim()),
  );

/** Its approvers are keys as the file names them. */
export function panelIn(
  approvers?: YamlNode,
  threshold?: YamlNode,
): { approvers: string[]; threshold?: number } | undefined {
  if (threshold && !approvers) throw threshold.fault("a threshold needs approvers");
  if (!approvers) return undefined;
  const [names, needed] = [namesIn(approvers), countIn(threshold)];
  const most = new Set(names).size;
  if (threshold && needed !== undefined && (needed < 1 || needed > most))
    throw threshold.fault(`the threshold must be from 1 to the number of distinct approvers, which is ${most}`);
  return { approvers: names, ...(needed !== undefined && { threshold: needed }) };
}

function ruleIn(node: YamlNode, isListed: boolean, places: Places, denies: boolean): string {
  const text = signedSpelling(node.read((written) => places.rule(written, denies)));
  const rule = signedRule(text);
  if (rule instanceof Refusal) {
    const wasSplit = isListed && rule.details.topic === "not_a_rule";
    throw node.fault(
      rule.message,
      wasSplit ? `between [ and ], put a rule that holds a comma in quotes; ${rule.hint}` : rule.hint,
    );
  }
  node.check(() => checkEntryRule(rule, text, denies));
  if (rule.actions) throw node.fault("a rule in an entry cannot name actions, since the entry does");
  return text;
}

function entryIn(
  node: YamlNode,
  list: EntryList,
  places: Places,
): { entry: GrantEntry; class: ActionClass | undefined } {
  const { actions, class: kind, where, approvers, threshold } = node.fields(ENTRY_FIELDS);
  const stray = approvers ?? threshold;
  if (stray && list !== "ask") throw stray.fault("only an ask entry has approvers", "move the entry to the ask list");
  if (!actions) throw node.fault("an entry must name its actions");
  if (kind && list === "deny")
    throw kind.fault("a deny entry has no class, since it refuses a call of any class", "take the class out");
  const rules = where && someItems(where, "where");
  if (rules && rules.length > MOST_RULES) throw node.fault(`an entry has at most ${MOST_RULES} rules`);
  const written = rules?.map((rule) => ruleIn(rule, rule !== where, places, list === "deny"));
  const entry = { actions: actionsIn(actions), ...(written && { where: written }), ...panelIn(approvers, threshold) };
  return { entry, class: kind?.read(parseClass) };
}

/**
 * A token gives an action one class, so of several it is the strictest. An `allow` entry with no class counts as a
 * write. An `ask` entry with none does not count, since an action that only it names is then a write.
 */
export function entriesIn(lists: Partial<Record<EntryList, YamlNode>>, places: Places): ReadEntries {
  const entries: Entries = {};
  const lines: Partial<Record<EntryList, number[]>> = {};
  const classes = new Map<string, Set<ActionClass>>();
  for (const name of ENTRY_LISTS) {
    const list = lists[name];
    const nodes = !list || list.isEmpty ? [] : list.items();
    if (list && nodes.length > MOST_ENTRIES) throw list.fault(`${name} has at most ${MOST_ENTRIES} entries`);
    if (nodes.length === 0) continue;
    const read = nodes.map((node) => entryIn(node, name, places));
    entries[name] = read.map(({ entry }) => entry);
    lines[name] = nodes.map(({ line }) => line);
    for (const [at, { entry }] of read.entries()) nodes[at]?.check(() => checkEntry(name, entry, entries));
    for (const { entry, class: kind = name === "allow" ? "write" : undefined } of read) {
      for (const action of entry.actions)
        if (kind) classes.set(action, (classes.get(action) ?? new Set<ActionClass>()).add(kind));
    }
  }
  const inClass = (kind: ActionClass): string[] =>
    [...classes].filter(([, given]) => strictest(given) === kind).map(([action]) => action);
  return { entries, lines, read: inClass("read"), reversible: inClass("reversible") };
}
