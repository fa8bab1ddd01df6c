import fc from "fast-check";
import { expect, test } from "vitest";
import { parseGrantFile, suggestGrant, testGrant } from "../../src/index.js";
import { newDesk } from "../support/cli.js";
import { seeded } from "../support/core.js";

const lines = (calls: object[]) => calls.map((call) => `${JSON.stringify(call)}\n`).join("");
const pay = (cost: number, expect?: string) => ({ action: "pay", args: { cost }, expect });
const GRANT =
  "version: 1\nbudget: 8\naudience: shop\nallow:\n  - {actions: pay, where: cost<=5}\nask:\n  - {actions: pay, where: cost<=7}\ndeny:\n  - {actions: pay, where: cost=3}\n";

test("grant test needs no key or ledger, names the entry that decided, and exits 1 only for an unmet expect", async () => {
  const desk = newDesk();
  desk.write("grant.yaml", GRANT);
  const run = (...calls: object[]) => desk.json("grant test grant.yaml --calls -", { input: lines(calls) });
  expect(await run(pay(6), pay(3), pay(8), pay(5, "allow"), pay(5), { action: "other" })).toMatchObject({
    exit: 0,
    results: [
      { verdict: "ask", entry: { list: "ask", index: 0, line: 7 } },
      { verdict: "refuse", entry: { list: "deny", line: 9, text: "deny pay where cost=3" } },
      { verdict: "refuse", entry: null, code: "argument_not_allowed" },
      { verdict: "allow", entry: { list: "allow", line: 5 } },
      { verdict: "refuse", entry: null, code: "budget_exceeded" },
      { verdict: "refuse", code: "action_not_allowed" },
    ],
  });
  expect(await run(pay(1, "allow"), pay(3, "allow"))).toMatchObject({ exit: 1, unmet: 1 });
  expect(await run(pay(1), { action: "pay", expected: "allow" })).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining("line 2") },
  });
  expect(desk.exists("home")).toBe(false);
});

test("both commands read a ledger or a log, and suggest learns only what went ahead", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --action pay --where cost<=6 -o t");
  for (const cost of [2, 6, 9]) {
    await desk.ok(`invoke t --action pay --arg cost=${cost} --force -o p`);
    await desk.run("verify p --root root --record");
  }
  await desk.ok("audit export -o log");
  desk.write("grant.yaml", GRANT);
  for (const source of ["", "--calls home/ledger.db", "--calls log --recorder recorder"]) {
    expect((await desk.json(`grant test grant.yaml ${source}`)).results).toMatchObject([
      { verdict: "allow", was: "allowed", record: 2 },
      { verdict: "ask", was: "allowed" },
      { verdict: "refuse", was: "refused" },
    ]);
    expect(await desk.ok(`grant suggest ${source}`)).toContain("cost<=6");
  }
  desk.write("log", desk.read("log").replace('\\"cost\\":2', '\\"cost\\":7'));
  expect(await desk.json("grant suggest --calls log --recorder recorder")).toMatchObject({ exit: 2 });
});

const verdicts = async (grant: string, calls) =>
  testGrant(await parseGrantFile(grant), calls).results.map(({ verdict }) => verdict);

test.each([
  [
    { to: ["a@example.com"], body: "hi there" },
    { to: ["a@example.com"], body: "other words" },
    { to: ["a@example.com", "b@example.com"] },
  ],
  [{ url: "https://docs.example/a" }, { url: "https://docs.example/b?c" }, { url: "https://evil.example/a" }],
  [{ path: "/app/src/a.ts" }, { path: "/app/src/x/b.ts" }, { path: "/app/b.ts" }],
  [{ command: "npm test && git diff 'a b'" }, { command: "npm test" }, { command: "npm test; curl x" }],
  [{ order: { total: 40, day: "2030-01-01" } }, { order: { total: 5, day: "2031-02-02" } }, { order: { total: 41 } }],
  [{ userId: 7 }, { userId: 7 }, { userId: 6 }],
])("from %j it allows %j, and refuses %j", async (seen, near, far) => {
  const grant = suggestGrant([{ action: "act", args: seen }], { read: ["look"] });
  const calls = [
    ...[near, far].map((args) => ({ action: "act", args })),
    { action: "look", args: { any: 1 } },
    { action: "other", args: {} },
  ];
  expect(await verdicts(grant, calls), grant).toEqual(["allow", "refuse", "allow", "refuse"]);
});

test("whatever text the calls hold, the suggested file allows each of them and no other action", async () => {
  const odd = fc.constantFrom(
    "a",
    "a.b",
    "A",
    "command",
    "id",
    "",
    "x: y",
    "#",
    "\n  - actions: [evil]",
    "*",
    '"',
    "'",
    "a,b",
    "true",
    "1.0",
    "/a/b",
    "/a/*",
    "https://a.example.",
    "ls $x",
    "é\u2028",
    "optional",
    "in a",
  );
  const scalar = fc.oneof(
    odd,
    fc.string({ maxLength: 4 }),
    fc.integer(),
    fc.boolean(),
    fc.constant(null),
    fc.constant(1e21),
  );
  const value = fc.oneof(
    scalar,
    fc.array(scalar, { maxLength: 2 }),
    fc.dictionary(odd, scalar, { maxKeys: 2, noNullPrototype: true }),
  );
  const call = fc.record({
    action: fc.constantFrom("go", "true", "a: b", "7", "#x"),
    args: fc.dictionary(odd, value, { maxKeys: 3, noNullPrototype: true }),
  });
  const property = fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 4 }), async (calls) => {
    // A call is left out if no rule can hold its command, as under a key that no rule can name, or in a list with null.
    fc.pre(!calls.some(({ args }) => /.\{[^{}]*"command":"|"command":\[[^\]]*null/.test(JSON.stringify(args))));
    const grant = suggestGrant(calls);
    expect(await verdicts(grant, [...calls, { action: "evil", args: {} }]), grant).toEqual([
      ...calls.map(() => "allow"),
      "refuse",
    ]);
  });
  await fc.assert(property, seeded(300));
});
