/**
 * Holds a rule to the places that a guard says its paths lead to. These tests come on top of those on the arguments as
 * they are written: a rule that allows can only cease to hold, and one that denies can only come to match.
 */

import { quote } from "../../base/refusal.js";
import { isList } from "../../json/value.js";
import type { Arguments, Disk } from "../arguments.js";
import { pathKey } from "../paths-and-hosts.js";
import { type Condition, denyTestOf, ruleAdmits } from "./index.js";
import { readingsOf } from "./readings.js";

/** No system follows a longer path, so a guard does not list one, and nobody knows where a tool would take it. */
export const LONGEST_PATH = 4096;

const UNKNOWN_PLACE = "whose real path is not known to be in a place that the token allows";
const OTHER_FORM = "which is in another folder, whose name differs only in its Unicode form (NFC or NFD)";

/** The part of a glob before its first pattern, if that is an absolute path. */
const baseOf = (glob: string): string | undefined => /^\/[^*]*(?=\/|$)/.exec(glob)?.[0];

/** The folders that a rule names, which may be reached through links too. */
export function foldersOf(rule: Condition): string[] {
  if (rule.rule === "under") return rule.folders;
  if (rule.rule !== "matches") return [];
  return [...rule.globs, ...(rule.except ?? [])].flatMap((glob) => baseOf(glob) ?? []);
}

/** The absolute paths among a rule's readings. Where a relative one starts, only the tool knows. */
function pathsFor({ rule, name }: Condition, args: Arguments): string[] {
  if (rule === "runs" || rule === "host" || rule === "range") return [];
  const values = readingsOf(args, name).values.flatMap((value) => (isList(value) ? value : [value]));
  return [...new Set(values)].filter((value): value is string => pathKey(value) !== undefined);
}

/** Empty if the path could lead anywhere. */
function placesOf(path: string, { paths }: Disk): readonly string[] {
  return path.length > LONGEST_PATH ? [] : (paths?.[path] ?? [path]);
}

/** If a rule spells one name in two Unicode forms and they are two folders, only the first counts. */
function realFolders(folders: readonly string[], disk: Disk): string[] {
  const meant = new Map<string, string | undefined>();
  return folders.flatMap((folder) => {
    const places = disk.folders?.[folder] ?? [folder];
    const name = folder.normalize();
    if (!meant.has(name)) meant.set(name, places.at(-1));
    return meant.get(name) === places.at(-1) ? places.filter((place) => pathKey(place) !== undefined) : [];
  });
}

/** The rule with its folders where they really are. Undefined if one of them could be anywhere. */
function realRule(rule: Condition, disk: Disk): Condition | undefined {
  if (foldersOf(rule).some((folder) => disk.folders?.[folder]?.length === 0)) return undefined;
  if (rule.rule === "under") return { ...rule, folders: realFolders(rule.folders, disk) };
  if (rule.rule !== "matches") return rule;
  const withReal = (glob: string): string[] => {
    const base = baseOf(glob);
    const real = base && disk.folders?.[base]?.[0];
    return base && real && !real.includes("*") ? [glob, real + glob.slice(base.length)] : [glob];
  };
  return { ...rule, globs: rule.globs.flatMap(withReal), except: rule.except?.flatMap(withReal) };
}

function isInOtherForm(rule: Condition, place: string): boolean {
  if (rule.rule !== "under") return false;
  return ruleAdmits({ ...rule, folders: rule.folders.map((folder) => folder.normalize()) }, place.normalize());
}

/** For a rule that holds as the arguments are written. The words keep to themselves where a link leads. */
export function realPathFault(rule: Condition, args: Arguments): string | undefined {
  const { disk } = args;
  const given = disk ? pathsFor(rule, args) : [];
  if (!disk || given.length === 0) return undefined;
  const real = realRule(rule, disk);
  const fault = (path: string, why: string): string => `argument ${quote(rule.name)} may not be ${quote(path)}, ${why}`;
  for (const path of given) {
    const places = placesOf(path, disk);
    if (!real || places.length === 0) return fault(path, UNKNOWN_PLACE);
    const toTry = rule.rule === "under" ? places : places.filter((place) => place !== path);
    const outside = toTry.find((place) => !ruleAdmits(real, place));
    if (outside !== undefined) return fault(path, isInOtherForm(real, outside) ? OTHER_FORM : UNKNOWN_PLACE);
  }
  return undefined;
}

/** Whether a deny rule matches a place that one of its paths leads to, or might. */
export function deniesRealPath(rule: Condition, args: Arguments): boolean {
  const { disk } = args;
  const given = disk ? pathsFor(rule, args) : [];
  if (!disk || given.length === 0) return false;
  const real = realRule(rule, disk);
  if (!real) return true;
  const denies = denyTestOf(real, args.rules);
  const deniesAsWritten = denyTestOf(rule, args.rules);
  return given.some((path) => {
    const places = placesOf(path, disk);
    return places.length === 0 || denies(path) || places.some((place) => denies(place) || deniesAsWritten(place));
  });
}
