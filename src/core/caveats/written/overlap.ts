/** How rules on one argument relate. Each answer is yes only where that is certain. */

import { RULES_VERSION } from "../../base/rules-version.js";
import { compare } from "../../json/decimal.js";
import type { JsonNumber, Scalar } from "../../json/value.js";
import { fingerprint } from "../../json/write.js";
import { foldLoosely } from "../rules/fold.js";
import { globTest, segmented } from "../rules/glob.js";
import { type Condition, denyTestOf, ruleAdmits, ruleWidens } from "../rules/index.js";
import { atAnyDepth } from "../rules/matches.js";

type Range = Extract<Condition, { rule: "range" }>;

/** An end of a range. `side` is 1 for a lower end, and -1 for an upper one. */
interface End {
  readonly at: JsonNumber;
  readonly side: number;
  readonly isOpen: boolean;
}

function endsOf({ min, above, max, below }: Range): End[] {
  const ends = [
    { at: min, side: 1, isOpen: false },
    { at: above, side: 1, isOpen: true },
    { at: max, side: -1, isOpen: false },
    { at: below, side: -1, isOpen: true },
  ];
  return ends.filter((end): end is End => end.at !== undefined);
}

/** Whether no number is within both ends. */
function cross(lower: End, upper: End): boolean {
  if (lower.side !== 1 || upper.side !== -1) return false;
  const order = compare(lower.at, upper.at);
  return order > 0 || (order === 0 && (lower.isOpen || upper.isOpen));
}

function isAsTight(own: End, limit: End): boolean {
  const order = compare(own.at, limit.at) * own.side;
  return own.side === limit.side && (order > 0 || (order === 0 && (own.isOpen || !limit.isOpen)));
}

export function listedBy(rule: Condition): Scalar[] | undefined {
  if (rule.rule === "equals") return [rule.value];
  return rule.rule === "one_of" ? rule.values : undefined;
}

export function globsOf(rule: Condition): string[] | undefined {
  if (rule.rule === "under") return rule.folders.map((folder) => `${folder}/**`);
  return rule.rule === "matches" ? rule.globs : undefined;
}

/** A character that only a wildcard matches, and a text that only `**` does. */
const [ANY_NAME, ANY_PATH] = ["\ue000", "\ue000\0\ue000"];

/** Whether one of `globs` fits every path that `glob` does. A `**` that is a whole segment may also stand for none. */
function globIsWithin(glob: string, globs: readonly string[]): boolean {
  const [first = "", ...rest] = segmented(glob).split(/\/\*\*+(?=\/|$)/);
  if (globs.includes(glob)) return true;
  if (rest.length > 8 || globs.some((outer) => outer.includes(ANY_NAME))) return false;
  const shapes = rest.reduce((heads, part) => heads.flatMap((head) => [head + part, `${head}/**${part}`]), [first]);
  const paths = shapes.map((shape) => shape.replace(/\*+/g, ({ length }) => (length > 1 ? ANY_PATH : ANY_NAME)));
  const tests = globs.map((outer) => globTest(segmented(outer)));
  return paths.every((path) => tests.some((test) => test(path)));
}

/** Whether two globs start or end with text that no one path can have. */
export function globsClash(one: string, other: string): boolean {
  const [first = [], second = []] = [one, other].map((glob) => segmented(foldLoosely(glob)).split("*"));
  const agree = (a = "", b = "", side: "startsWith" | "endsWith"): boolean => a[side](b) || b[side](a);
  return !agree(first[0], second[0], "startsWith") || !agree(first.at(-1), second.at(-1), "endsWith");
}

/** A value that each of the rule's items admits, for rules in which one item is inside another or apart from it. */
function samplesOf(rule: Condition): string[] | undefined {
  if (rule.rule === "prefix") return [rule.prefix];
  return rule.rule === "host" ? rule.hosts.map((host) => `https://${host.replace("*", "x")}/`) : undefined;
}

/** Whether no one value meets all of these rules on one argument. */
export function contradict(rules: readonly Condition[], denies: boolean): boolean {
  const tests = rules.map((rule) =>
    denies ? denyTestOf(rule, RULES_VERSION) : (value: Scalar) => ruleAdmits(rule, value),
  );
  const listed = rules.map(listedBy).find(Boolean);
  if (listed) return !listed.some((value) => tests.every((test) => test(value)));

  const ends = rules.flatMap((rule) => (rule.rule === "range" ? endsOf(rule) : []));
  if (ends.some((lower) => ends.some((upper) => cross(lower, upper)))) return true;

  for (const kind of ["prefix", "host"]) {
    const alike = tests.filter((_, at) => rules[at]?.rule === kind);
    const samples = rules.flatMap((rule) => (rule.rule === kind && samplesOf(rule)) || []);
    if (alike.length > 1 && !samples.some((value) => alike.every((test) => test(value)))) return true;
  }

  const lists = rules.flatMap((rule) => [globsOf(rule)?.map(denies ? atAnyDepth : String)]).filter((list) => !!list);
  const excepted = rules.flatMap((rule) => (rule.rule === "matches" && rule.except?.map(atAnyDepth)) || []);
  return lists.some(
    (globs, at) =>
      globs.every((glob) => globIsWithin(glob, excepted)) ||
      lists.slice(0, at).some((others) => globs.every((glob) => others.every((other) => globsClash(glob, other)))),
  );
}

/** Whether every call that meets `rule` meets `limit` too. */
export function implies(rule: Condition, limit: Condition): boolean {
  if (rule.name !== limit.name || (rule.optional && !limit.optional)) return false;
  const listed = listedBy(rule);
  if (listed) return limit.rule !== "vouched" && listed.every((value) => ruleAdmits(limit, value));
  const globs = globsOf(rule);
  const outer = globsOf(limit);
  if (globs && outer) {
    // In a folder's name, a star is only itself.
    if (limit.rule === "under" && limit.folders.some((folder) => folder.includes("*")))
      return rule.rule === "under" && !ruleWidens(rule, limit);
    const own = (rule.rule === "matches" && rule.except) || [];
    const excepted = (limit.rule === "matches" && limit.except) || [];
    return excepted.every((glob) => own.includes(glob)) && globs.every((glob) => globIsWithin(glob, outer));
  }
  if (limit.rule === "none_of" && rule.rule === "none_of")
    return limit.values.every((value) => rule.values.map(fingerprint).includes(fingerprint(value)));
  if (limit.rule === "none_of") return rule.rule !== "vouched" && !limit.values.some((one) => ruleAdmits(rule, one));
  if (rule.rule === "range" && limit.rule === "range")
    return endsOf(limit).every((end) => endsOf(rule).some((own) => isAsTight(own, end)));
  if (rule.rule === "vouched" && limit.rule === "vouched" && rule.source !== limit.source) return false;
  return rule.rule === limit.rule && !ruleWidens(rule, limit);
}
