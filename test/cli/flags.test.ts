import { expect, test } from "vitest";
import { ARGUMENT_FLAGS, readArguments } from "../../src/cli/flags/call.js";
import { ONLY_ARGS, WHERE } from "../../src/cli/flags/grant.js";
import { AMOUNT, COUNT, TIME } from "../../src/cli/flags/values.js";
import { refusalOf } from "../support/core.js";

test.for([
  ["env=staging", { rule: "equals", name: "env", value: "staging" }],
  [" env == staging ", { rule: "equals", name: "env", value: "staging" }],
  ["n=5", { rule: "equals", name: "n", value: 5 }],
  ['n="5"', { rule: "equals", name: "n", value: "5" }],
  ["version=1.10", { rule: "equals", name: "version", value: "1.10" }],
  ["note=to do: it", { rule: "equals", name: "note", value: "to do: it" }],
  ["n>-1.5", { rule: "range", name: "n", above: -1.5 }],
  ['r in eu, "a,b", 3', { rule: "one_of", name: "r", values: ["eu", "a,b", 3] }],
  ["p under /srv/my docs", { rule: "under", name: "p", folders: ["/srv/my docs"] }],
  ["u host *.Example.com", { rule: "host", name: "u", hosts: ["*.example.com"] }],
  ["a, b: name prefix tmp-", { rule: "prefix", name: "name", prefix: "tmp-", actions: ["a", "b"] }],
  ["fs:read: n<1", { rule: "range", name: "n", below: 1, actions: ["fs:read"] }],
] as const)("--where %j", ([text, rule]) => expect(WHERE.parse(text)).toEqual(rule));

test.for([
  ["env", "cannot read the rule"],
  ["env=", "cannot read the rule"],
  ["env~prod", "cannot read the rule"],
  ["n=<5", "cannot read the rule"],
  ["deploy:env=prod", "cannot read the rule"],
  ["n<=1,000", "expected a number"],
  ["r in [eu,us]", "is ambiguous"],
  ["r in eu,,us", "cannot read the list"],
  ["a=1 and b=2", "is ambiguous"],
  ["p under /srv/*", "is ambiguous"],
  ["p under ~/docs", "must be an absolute path"],
  ["u host https://example.com", "host name"],
])("--where %j is refused", ([text, cause]) => expect(refusalOf(() => WHERE.parse(text)).message).toContain(cause));

test("--only-args can be aimed at an action", () => {
  expect(ONLY_ARGS.parse("deploy: env, resource")).toEqual({
    rule: "only",
    names: ["env", "resource"],
    actions: ["deploy"],
  });
});

test("a time names one instant, and a number has one reading", () => {
  for (const text of ["2030-01-31", "2030-01-31 00:00Z", "2030-01-31T01:00+01:00", " 2030-01-31T00:00:00.000Z"]) {
    expect(TIME.parse(text)).toBe(Date.UTC(2030, 0, 31));
  }
  const wrong = [
    [TIME, ["01/02/2030", "2030-02-30", "2030-01-31T09:00", "tomorrow", "1900000000"]],
    [AMOUNT, ["1,5", "$5", "-1", "0x10", "Infinity", ""]],
    [COUNT, ["1.5", "-1", "1e3", ""]],
  ] as const;
  for (const [value, texts] of wrong) {
    for (const text of texts) expect(refusalOf(() => value.parse(text)).code).toBe("usage");
  }
});

const argsOf = (pairs: string[], args?: string) => readArguments({ args, arg: ARGUMENT_FLAGS.arg.read(pairs) });

test("--arg types only what JSON would print just so", async () => {
  const pairs = ["n=5", "on=true", "zip=007", "resource=5", "q=a=b", "e=", 'tags:=["a"]', 's:="5"'];
  const expected = { x: 1, n: 5, on: true, zip: "007", resource: "5", q: "a=b", e: "", tags: ["a"], s: "5" };
  expect(await argsOf(pairs, '{"x":1}')).toEqual(expected);
  await expect(argsOf(["x=2"], '{"x":1}')).rejects.toThrow('argument "x" is given twice');
});
