/** Slips of the pen that would leave a grant wider than it reads. */
import { expect, test } from "vitest";
import { parseGrantFile, suggestGrant, testGrant } from "../../src/index.js";

const denying = (where: string) => `version: 1\nallow: [{actions: a}]\ndeny:\n  - actions: a\n    where: ${where}\n`;
const run = (command: string) => ({ action: "a", args: { command } });
const verdicts = async (grant: string, commands: string[]) =>
  testGrant(await parseGrantFile(grant), commands.map(run)).results.map(({ verdict }) => verdict);

test.each([
  "\n      path matches **/.env\n      path matches **/.key",
  "|\n      env=prod\n      region=eu",
  "|\n      command runs rm *\n      mv *",
  "\n      env=prod\n      region=eu",
  "\n      command runs rm *\n      command runs mv *",
  "command runs rm * or mv *",
  "command runs [rm, mv]",
  "command runs 'rm *'",
  "path matches **/secrets/",
])("a deny rule that would stop nothing is refused with its line: %j", async (where) => {
  await expect(parseGrantFile(denying(where))).rejects.toThrow(/line [56]: .*(?:ambiguous|several rules)/);
});

test.each(["|\n      command runs mv *,\n        rm *", "command runs echo a 'or' b, '/my app/x', [ *, \"rm *\""])(
  "a long list may go on after a comma, and quotes keep a word: %j",
  async (where) => expect(await verdicts(denying(where), ["rm x", "ls"])).toEqual(["refuse", "allow"]),
);

test.each([
  ["a long command", ["ls", `git commit -m ${"x".repeat(2000)}`]],
  ["many commands", Array.from({ length: 40 }, (_, at) => `cat ${"x".repeat(500)}${at}`)],
  ["many lines that are not literal", Array.from({ length: 101 }, (_, at) => `echo $A${at}`)],
  ["words that a rule finds ambiguous", ["echo a and b", "'my program'", "echo 'a\nb command in c'"]],
])("a suggestion never leaves the command free: %s", async (_, commands) => {
  expect(await verdicts(suggestGrant(commands.map(run)), [...commands, "rm x"])).toEqual([
    ...commands.map(() => "allow"),
    "refuse",
  ]);
});

test("a command that no rule can hold is left out, with a comment", async () => {
  const grant = suggestGrant(["ls", `echo ${"x".repeat(20_000)}`].map(run));
  expect(grant).toContain("is left out");
  expect(() => suggestGrant([{ action: "a", args: { command: [null, ""] } }])).toThrow("no rule can hold");
  expect(await verdicts(grant, ["ls", "rm x"])).toEqual(["allow", "refuse"]);
});

test("the longest lines are read, whatever they repeat", async () => {
  const lines = ["[", "<(", '"$(', "{"].map((part) => "ls ".padEnd(131_072, part));
  expect(await verdicts(denying("command runs rm *"), lines)).toEqual(["allow", "refuse", "refuse", "allow"]);
});

test("from a hook's calls it allows new content, and no more than the folder that was searched", async () => {
  const write = (path: string, sha256: string, bytes: number) => ({ action: "write", args: { path, sha256, bytes } });
  const read = (path: string) => ({ action: "read", args: { path } });
  const grant = suggestGrant([write("/me/app/a", "aa", 1), read("/me/app"), read("/me/app/src/a")]);
  const { results } = testGrant(await parseGrantFile(grant), [
    write("/me/app/b", "bb", 9),
    read("/me/app/b"),
    read("/me/b"),
  ]);
  expect(results.map(({ verdict }) => verdict)).toEqual(["allow", "allow", "refuse"]);
});
