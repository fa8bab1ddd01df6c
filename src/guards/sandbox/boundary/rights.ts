/** One use of files, as rules on the path alone: what they allow, and where they could take something out. */

import { RULES_VERSION } from "../../../core/base/rules-version.js";
import { type Condition, denyTestOf, ruleAdmits } from "../../../core/caveats/rules/index.js";
import { allowsAllIn, globsOf, mayAllowIn, mayDenyIn, namesTest, stemsOf } from "./reach.js";

/** Rules that must all hold, or all match. */
export type Rules = readonly Condition[];

/** What an `allow` rule takes out again, as a rule that matches those paths. */
function takenOut(rule: Condition): Condition[] {
  if (rule.rule === "none_of") return [{ ...rule, rule: "one_of" }];
  return rule.rule === "matches" && rule.except ? [{ rule: "matches", name: "path", globs: rule.except }] : [];
}

/** All of a denial's rules must match, so any one will do to find suspects. A folder would make all that it holds one. */
function narrowestGlobs(rules: Rules): string[] {
  const rule = rules.find((one) => one.rule === "matches") ?? rules[0];
  return rule ? globsOf(rule) : [];
}

const withoutFloating = (rule: Condition): Condition =>
  rule.rule === "matches" ? { ...rule, globs: rule.globs.filter((glob) => glob.startsWith("/")) } : rule;

const isAmong = (rules: Rules, all: readonly Rules[]): boolean =>
  all.some((other) => JSON.stringify(other) === JSON.stringify(rules));

export class FileRights {
  /** Whether a file of this name, or what it holds, could be taken out of a folder that is allowed. */
  readonly isSuspect: (name: string) => boolean;
  private readonly denyTests: readonly (readonly ((path: string) => boolean)[])[];
  private readonly reachTests: readonly (readonly ((folder: string) => boolean)[])[];

  /** `limits` has the choices of each caveat. A path must pass one choice of each, and match none of the denials. */
  constructor(
    readonly limits: readonly (readonly Rules[])[],
    readonly denials: readonly Rules[],
  ) {
    this.denyTests = denials.map((rules) => rules.map((rule) => denyTestOf(rule, RULES_VERSION)));
    const takers = [
      ...denials,
      ...limits
        .flat(2)
        .flatMap(takenOut)
        .map((rule) => [rule]),
    ];
    this.reachTests = takers.map((rules) => rules.map(mayDenyIn));
    this.isSuspect = namesTest(takers.flatMap(narrowestGlobs));
  }

  /** Whether these rights surely allow all that the others do. */
  includes(other: FileRights): boolean {
    const isAsWide = (choices: readonly Rules[]): boolean =>
      other.limits.some((theirs) => theirs.every((rules) => isAmong(rules, choices)));
    return this.limits.every(isAsWide) && this.denials.every((rules) => isAmong(rules, other.denials));
  }

  /** For the system's programs, which need no token: only the denials that name their folder in full. */
  anchoredDenials(): FileRights {
    const isAnchored = (rule: Condition): boolean =>
      stemsOf(withoutFloating(rule))?.some(({ stem }) => stem.startsWith("/")) ?? false;
    const anchored = this.denials.filter((rules) => rules.some(isAnchored));
    return new FileRights(
      [],
      anchored.map((rules) => rules.map((rule) => (isAnchored(rule) ? withoutFloating(rule) : rule))),
    );
  }

  allows(path: string): boolean {
    const isDenied = this.denyTests.some((tests) => tests.every((test) => test(path)));
    return !isDenied && this.everyLimit((rule) => ruleAdmits(rule, path));
  }

  /** Whether all below the folder is allowed, but for what a `deny` or an `except` takes out. */
  allowsAllIn(folder: string): boolean {
    return this.everyLimit((rule) => allowsAllIn(rule, folder));
  }

  mayAllowIn(folder: string): boolean {
    return this.everyLimit((rule) => mayAllowIn(rule, folder));
  }

  mayTakeOutIn(folder: string): boolean {
    return this.reachTests.some((tests) => tests.every((test) => test(folder)));
  }

  private everyLimit(holds: (rule: Condition) => boolean): boolean {
    return this.limits.every((choices) => choices.some((rules) => rules.every(holds)));
  }
}
