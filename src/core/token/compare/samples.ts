/** Arguments that may meet some rules. They are only guesses, which the verifier then tries. */

import { shellWord } from "../../base/shell-word.js";
import { patternWords } from "../../caveats/rules/command-pattern.js";
import { type Condition, itemsOf } from "../../caveats/rules/index.js";
import type { Json, JsonObject } from "../../json/value.js";

function valuesFor(rule: Condition): Json[] {
  switch (rule.rule) {
    case "equals":
      return [rule.value];
    case "one_of":
      return rule.values;
    case "range": {
      const ends = [rule.max, rule.min].flatMap((end) => end ?? []);
      const inside = [
        Number(rule.below) - 1,
        Number(rule.above) + 1,
        Number(rule.below) - 0.01,
        Number(rule.above) + 0.01,
      ];
      return [...ends, ...inside.filter(Number.isFinite), 1e9, -1e9];
    }
    case "prefix":
      return [`${rule.prefix}x`];
    case "under":
      return rule.folders.map((folder) => `${folder.replace(/\/$/, "")}/x`);
    case "host":
      return rule.hosts.map((host) => `https://${host.replace("*", "x")}/`);
    case "matches":
      return rule.globs.flatMap((glob) => ["x", "/x"].map((top) => glob.replace(/^\*\*/, top).replace(/\*+/g, "x")));
    case "runs":
      return rule.patterns.map((pattern) =>
        (patternWords(pattern) ?? [])
          .map((word) => (typeof word === "string" ? shellWord(word) : word.options ? "-x" : "x"))
          .join(" "),
      );
    default:
      return ["x"];
  }
}

/** A glob for any folder, tried in each folder that another rule on the same argument names. */
function inFolders(rule: Condition, others: readonly Condition[]): Json[] {
  const folders = others.flatMap((other) => (other.rule === "under" && other.name === rule.name ? other.folders : []));
  const globs = rule.rule === "matches" ? rule.globs.filter((glob) => glob.startsWith("**/")) : [];
  return folders.flatMap((folder) => globs.map((glob) => `${folder}${glob.slice(2).replace(/\*+/g, "x")}`));
}

const MOST = 200;

/** Meets `rules`, and varies one argument at a time through the values that they and `others` name. */
export function samplesFor(rules: readonly Condition[], others: readonly Condition[], base: JsonObject): JsonObject[] {
  const usual: Record<string, Json | undefined> = { ...base };
  for (const rule of rules.toReversed()) if (!rule.optional) usual[rule.name] = valuesFor(rule)[0];
  const varied = [...rules, ...others].flatMap((rule) => {
    const spared =
      rule.rule === "none_of"
        ? rule.values
        : rule.rule === "matches"
          ? valuesFor({ ...rule, globs: rule.except ?? [] })
          : [];
    const values = [...inFolders(rule, rules), ...itemsOf(rule).flatMap(valuesFor), ...spared];
    return values.map((value) => ({ ...usual, [rule.name]: value }));
  });
  return [usual, ...varied].slice(0, MOST);
}
