/** Refusing to sign a limit that would be ignored. */

import { quote } from "../base/refusal.js";
import { usage } from "../base/usage.js";
import { appliesTo } from "../caveats/arg.js";
import { ENTRY_LISTS } from "../caveats/entries.js";
import { allEntries, type Caveat, readCaveat, valuesOfType } from "../caveats/index.js";
import { signedSpelling } from "../caveats/rules/parse.js";
import { conditionIn } from "../caveats/where.js";
import { checkEntry, checkTogether } from "../caveats/written/entries.js";
import { checkTyped } from "../caveats/written/traps.js";

const whereTexts = (caveats: readonly Caveat[]): string[] => [
  ...valuesOfType(caveats, "where"),
  ...valuesOfType(caveats, "shell_where"),
];

/** Throws if one of a new link's rules or entries could never do what its writer meant. */
export function checkMeant(caveats: readonly Caveat[], actions: readonly string[]): void {
  for (const entries of allEntries(caveats))
    for (const list of ENTRY_LISTS) for (const entry of entries[list] ?? []) checkEntry(list, entry, entries);
  const texts = whereTexts(caveats);
  for (const text of texts) checkTyped(conditionIn(text), text, false);
  const rules = [...valuesOfType(caveats, "arg").filter((rule) => rule.rule !== "only"), ...texts.map(conditionIn)];
  for (const action of actions)
    checkTogether(
      rules.filter((rule) => appliesTo(rule, action)),
      false,
    );
}

const WRITTEN: readonly Caveat["type"][] = ["where", "entries", "shell_where", "shell_entries"];

/** Caveats are signed as they are given, and in signed text `matches a except b` is one glob with spaces in it. */
export function checkSpelling(given: readonly Caveat[]): void {
  const caveats = given.filter((caveat) => WRITTEN.includes(caveat?.type)).map(readCaveat);
  const entries = allEntries(caveats).flatMap((lists) => ENTRY_LISTS.flatMap((list) => lists[list] ?? []));
  const texts = [...whereTexts(caveats), ...entries.flatMap(({ where = [] }) => where)];
  const misread = texts.find((text) => signedSpelling(text) !== text);
  if (misread !== undefined)
    throw usage(
      `in a caveat, ${quote(misread)} would be read as a glob with the word except in it`,
      "write matching in place of matches, as grantCaveats does; to mean that very glob, put it in double quotes",
    );
}
