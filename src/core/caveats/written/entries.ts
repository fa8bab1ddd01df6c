/**
 * This folder checks rules as a person wrote them, before they are signed.
 *
 * Entries that could never decide a call. They are refused when they are written, and still read once they are signed.
 */
import { clip, quote } from "../../base/refusal.js";
import { usage } from "../../base/usage.js";
import { jsonEqual } from "../../json/write.js";
import {
  conditionsOf,
  describeEntry,
  type Entries,
  type EntryList,
  type GrantEntry,
  offeredActions,
  panelOf,
} from "../entries.js";
import { foldName } from "../rules/fold.js";
import { type Condition, describeRule, itemsOf } from "../rules/index.js";
import { contradict, implies } from "./overlap.js";
import { checkAction, checkIsOneRule, checkTyped } from "./traps.js";

/** An action's name in an entry, of a grant or of a kernel. */
export const EXACT_ACTION = /^[^*,]+$/;

/** Throws for a rule of an entry, in a grant file or a kernel, that does not say what its writer meant by `text`. */
export function checkEntryRule(rule: Condition, text: string, denies: boolean): void {
  checkIsOneRule(rule, text);
  checkTyped(rule, text, denies);
}

/** Throws if rules that must all hold never can. */
export function checkTogether(rules: readonly Condition[], denies: boolean): void {
  const nameOf = ({ name }: Condition): string => (denies ? foldName(name) : name);
  for (const name of new Set(rules.map(nameOf))) {
    const alike = rules.filter((rule) => nameOf(rule) === name);
    // Optional rules that no value meets are a way to say that the argument must be left out.
    if ((!denies && alike.every(({ optional }) => optional)) || !contradict(alike, denies)) continue;
    throw usage(
      `no value meets ${clip(alike.map(describeRule).join(" and "), 300)}`,
      alike.length > 1
        ? "all of these rules must hold; if one is enough, list the values in one rule, as in NAME in A,B, or give each rule an entry of its own"
        : undefined,
    );
  }
}

/** Whether the `allowing` entries between them hold for every call that meets `rules`. */
function isCovered(rules: readonly Condition[], allowing: readonly Condition[][]): boolean {
  const byOne = (own: readonly Condition[]): boolean =>
    allowing.some((limits) => limits.every((limit) => own.some((rule) => implies(rule, limit))));
  const byItems = (rule: Condition, at: number): boolean =>
    itemsOf(rule).length > 1 && itemsOf(rule).every((item) => byOne(rules.with(at, item)));
  return byOne(rules) || rules.some(byItems);
}

function checkAsks(entry: GrantEntry, { allow = [], ask = [] }: Entries): void {
  for (const action of entry.actions) {
    const shadow = ask
      .slice(0, ask.indexOf(entry))
      .find((other) => other.actions.includes(action) && isCovered(conditionsOf(entry), [conditionsOf(other)]));
    if (shadow && !jsonEqual(panelOf(shadow) ?? null, panelOf(entry) ?? null))
      throw usage(
        `${quote(describeEntry("ask", entry))} would never decide who answers for ${quote(action)}, since an earlier ask entry covers all such calls`,
        "put the narrower entry first",
      );
    const allowing = allow.filter(({ actions }) => actions.includes(action)).map(conditionsOf);
    if (!isCovered(conditionsOf(entry), allowing)) continue;
    throw usage(
      `${quote(describeEntry("ask", entry))} would never ask about ${quote(action)}, since allow comes first and covers all such calls`,
      "narrow the allow entry so that it leaves them out, as with NAME!=VALUE or matches GLOB except GLOB",
    );
  }
}

/** Throws for one of the `entries`, whose shape was checked. */
export function checkEntry(list: EntryList, entry: GrantEntry, entries: Entries): void {
  if (entry.actions.length === 0) throw usage(`an entry under ${list} names no action`);
  entry.actions.forEach(checkAction);
  const joined = entry.actions.find(
    (name) =>
      list === "deny" &&
      /[\s,]/.test(name) &&
      name.split(/[\s,]+/).every((part) => offeredActions(entries).includes(part)),
  );
  if (joined) throw usage(`${quote(joined)} would be read as one action`, "write a list, such as [read, write]");
  const rules = conditionsOf(entry);
  for (const [at, rule] of rules.entries()) checkTyped(rule, entry.where?.[at] ?? "", list === "deny");
  checkTogether(rules, list === "deny");
  if (list === "ask") checkAsks(entry, entries);
}
