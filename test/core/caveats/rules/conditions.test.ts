import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseRule } from "../../../../src/index.js";
import { callUnder, seeded } from "../../../support/core.js";
import { denies, holds } from "../../../support/rules.js";

/** A rule, a call, whether the rule holds, and whether it matches as a deny rule. */
const CASES: [string, unknown, boolean, boolean][] = [
  ["env!=prod", { env: "dev" }, true, true],
  ["env!=prod", { env: "prod" }, false, false],
  ["env!=prod", {}, false, false],
  ["env!=prod", { env: null }, false, true],
  ["env!=prod", { env: [] }, false, true],
  ["env!=prod", { env: { is: "prod" } }, false, true],
  ["env not in prod,5", { env: ["dev", 5] }, false, true],
  ["env not in prod,5", { env: ["dev", 6] }, true, true],
  ["optional note prefix t-", {}, true, true],
  ["optional note prefix t-", { note: null }, true, true],
  ["optional note prefix t-", { note: "t-1" }, true, true],
  ["optional note prefix t-", { note: "x" }, false, false],
  ["optional note prefix t-", { Note: "x" }, false, true],
  ["optional note prefix t-", "note", false, true],
  ["optional host in a,b", { host: "c" }, false, false],
  ["optional in a,b", { optional: "a" }, true, true],
  ["o.items.price<=10", { o: { items: [{ price: 1 }, { price: 10 }] } }, true, true],
  ["o.items.price<=10", { o: { items: [{ price: 1 }, { price: 11 }] } }, false, true],
  ["o.items.price<=10", { o: { items: [{ price: 1 }, {}] } }, false, true],
  ["o.items.price<=10", { o: [{ items: [{ price: 1 }] }, { items: [] }] }, false, true],
  ["o.items.price<=10", { o: { items: [] } }, false, false],
  ["o.items.price<=10", { "o.items.price": 1 }, true, true],
  ["o.items.price<=10", { "o.items.price": 1, o: { items: { price: 11 } } }, false, true],
  ["o.items.price<=10", { "o.items.price": 11, o: { items: { price: 1 } } }, false, true],
  ["o.items.price<=10", { o: { items: { price: 1, Price: 11 } } }, false, true],
  ["o.items.price<=10", { O: { items: { price: 1 } } }, false, true],
  ["o.constructor=1", { o: {} }, false, false],
  ["optional o.price<=10", { o: [{ price: 1 }, {}, { price: null }] }, true, true],
  ["optional o.price<=10", { o: '{"price":11}' }, false, true],
  ["p matches /app/*.md", { p: "/app//./.a.md" }, true, true],
  ["p matches /app/*.md", { p: "/app/x/a.md" }, false, false],
  ["p matches /app/*.md", { p: "/APP/A.MD" }, false, true],
  ["p matches /app/*.md", { p: "a.md" }, false, true],
  ["p matches /app/**", { p: "/app" }, true, true],
  ["p matches /app/**", { p: "/apple" }, false, false],
  ["p matches /app/**", { p: "/app/../etc" }, false, true],
  ["p matches /app/**/a", { p: "/app/a" }, true, true],
  ["p matches /app/**/a", { p: "/app/xa" }, false, false],
  ["p matches **/.env*", { p: ".env" }, true, true],
  ["p matches **/.env*", { p: "/a/.git/.env.local/" }, true, true],
  ["p matches **/.env*", { p: "/a/%2eenv" }, false, true],
  ["p matches **/.env*", { p: "C:\\a\\.env" }, false, true],
  ["p matches **/.env*", { p: "/a/x.env" }, false, false],
  ["p matches **/*.md", { p: "~/a.md" }, false, true],
  ["p matches */passwd", { p: "/passwd" }, false, false],
  ["p matches .env, *.pem", { p: "/app/id.pem" }, false, true],
];

test.each(CASES)("%s on %j: holds %s, denies %s", (rule, args, isHeld, isDenied) => {
  expect([holds(rule, args), denies(rule, args)]).toEqual([isHeld, isDenied]);
});

test.each([
  ["env!=a,b", "not in"],
  ["p matches *.{pem,key}", "wildcards"],
  ["p matches ~/.ssh/**", "home folder"],
  ["p matches ../**", '".."'],
  ["c runs a && b", "one command"],
  ["c runs rm *.log", "whole words"],
  ["c runs echo 'a", "cannot read the list"],
  ["c runs ls,", "cannot read the list"],
])("%s is refused when it is written", (rule, words) => {
  expect(() => parseRule(rule)).toThrow(expect.toSatisfy((error) => `${error.message} ${error.hint}`.includes(words)));
});

test("in a token that is already signed, a dotted name is only a literal key", () => {
  const limits = { arg: { rule: "range", name: "a.b", max: 1 } };
  expect([callUnder(limits, { a: { b: 1 } }), callUnder(limits, { "a.b": 1, a: { b: 2 } })]).toEqual([
    "argument_not_allowed",
    "ok",
  ]);
  expect(callUnder({ arg: { rule: "none_of", name: "a", values: [1] } }, { a: 2 })).toBe("malformed");
});

describe("globs", () => {
  const segments = (...parts: string[]) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 5 }).map((list) => `/${list.join("/")}`);
  const asRegExp = (glob: string) =>
    new RegExp(
      `^${glob.replace(/\/\*\*(?=\/|$)|\*\*|\*|\./g, (part) => ({ "/**": "(/.*)?", "**": ".*", "*": "[^/]*", ".": "\\." })[part])}$`,
    );

  test("match what a regular expression does", () => {
    let matched = 0;
    const property = fc.property(
      segments("a", "*", "**", "a*", "*b", "a**b", ".*"),
      segments("a", "b", "ab", ".a"),
      (glob, p) => {
        matched += Number(asRegExp(glob).test(p));
        return holds(`p matches ${glob}`, { p }) === asRegExp(glob).test(p);
      },
    );
    fc.assert(property, seeded(3000));
    expect(matched).toBeGreaterThan(100);
  });

  test("answer where backtracking never would", () => {
    expect(holds(`p matches /${"*a".repeat(40)}b`, { p: `/${"a".repeat(50_000)}` })).toBe(false);
  });
});
