import { expect, test } from "vitest";
import { Arguments } from "../../../../src/core/caveats/arguments.js";
import { denyTestOf, ruleHolds, ruleWidens } from "../../../../src/core/caveats/rules/index.js";

const rule = (prefix: string) => ({ rule: "prefix", name: "r", prefix }) as const;
const holds = (prefix: string, r, rules?: number) => ruleHolds(rule(prefix), new Arguments({ r }, rules));

test.for(["staging/../prod/db", "staging/a/%2e%2e/%2E%2E/prod", "staging/..", ["staging/web", "staging/../prod"]])(
  "%j climbs out of a prefix with a slash, though older records are judged as they were",
  (value) => expect([holds("staging/", value), holds("staging/", value, 2)]).toEqual([false, true]),
);

test("other dots, and a prefix that names no place, are only text", () => {
  expect([
    holds("a/", "a/main..fix"),
    holds("a/", "a/b\nc"),
    holds("cd", "cd a/../b"),
    holds("../a/", "../a/b"),
  ]).not.toContain(false);
  expect([ruleWidens(rule("a/../"), rule("a/")), ruleWidens(rule("a/b"), rule("a/"))]).toEqual([true, false]);
});

test("a deny follows .. into its prefix", () => {
  const values = ["/tmp/../etc/passwd", "/tmp/%2e%2e/../etc/a", "/tmp/../var/a"];
  expect(values.map(denyTestOf(rule("/etc/"), 3))).toEqual([true, true, false]);
  expect(values.some(denyTestOf(rule("/etc/"), 2))).toBe(false);
});
