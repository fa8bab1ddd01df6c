/** A mount is of a real path, and a rule may name its places through symbolic links. */

import type { Condition } from "../../../core/caveats/rules/index.js";
import { type SymbolicLink, wayTo } from "./paths.js";
import { stemOfGlob } from "./reach.js";

/** Gives rules the real places of those that they name, and remembers the links that lead there. */
export class RealRules {
  readonly followed: SymbolicLink[] = [];
  /** Links that would have given the program a place, and were not trusted to. */
  readonly unfollowed = new Set<string>();

  constructor(private readonly isTrusted: (link: string) => boolean) {}

  readonly of = (rule: Condition, isDenial: boolean): Condition => {
    const withReal = (paths: readonly string[], takesAway = isDenial): string[] => [
      ...new Set(paths.flatMap((path) => [path, this.real(path, takesAway)])),
    ];
    const withRealStems = (globs: readonly string[], takesAway: boolean): string[] =>
      globs.flatMap((glob) => {
        const start = glob.includes("*") ? glob.replace(/\/[^/]*\*.*/s, "") : glob;
        if (!stemOfGlob(start)) return glob;
        return withReal([start], takesAway).flatMap((real) =>
          real.includes("*") && !takesAway ? [] : real + glob.slice(start.length),
        );
      });
    if (rule.rule === "under") return { ...rule, folders: withReal(rule.folders) };
    if (rule.rule === "matches") {
      const except = rule.except && withRealStems(rule.except, !isDenial);
      return { ...rule, globs: withRealStems(rule.globs, isDenial), except };
    }
    if (rule.rule !== "equals" && rule.rule !== "one_of") return rule;
    const values = (rule.rule === "equals" ? [rule.value] : rule.values).map(String);
    return { rule: "one_of", name: rule.name, values: withReal(values) };
  };

  private real(path: string, takesAway: boolean): string {
    if (!path.startsWith("/")) return path;
    const { real, links } = wayTo(path);
    if (links.length === 0) return path;
    if (takesAway) return real;
    const planted = links.find((link) => !this.isTrusted(link.path));
    if (planted) this.unfollowed.add(planted.path);
    else this.followed.push(...links);
    return planted ? path : real;
  }
}
