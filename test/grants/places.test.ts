import { homedir } from "node:os";
import { expect, test } from "vitest";
import { realIfThere } from "../../src/grants/places.js";
import { grantFrom, parseGrantFile } from "../../src/index.js";
import { newDesk } from "../support/cli.js";

const HOME = realIfThere(homedir());

const grantWith = (rule: string) => JSON.stringify({ version: 1, allow: [{ actions: ["read"], where: rule }] });

async function signed(rule: string, project?: string) {
  const { grant } = await parseGrantFile(grantWith(rule), "the grant", { project });
  return grant.entries.allow[0].where[0];
}

test.each([
  ["path under .", "/no/app", "path under /no/app"],
  ["path under ./src, ~/notes , /srv", "/no/app", `path under /no/app/src, ${HOME}/notes , /srv`],
  ['optional path under "./a, b"', "/no/app", 'optional path under "/no/app/a, b"'],
  ["path under .", '/no/a, "b" $&*', 'path under "/no/a, \\"b\\" $&*"'],
  ["path matches ./**/*.md except ./a b/**", "/no/[a]", 'path matching "/no/[a]/**/*.md" except "/no/[a]/a b/**"'],
  ["path matches .env*, .git/**", "/no/app", "path matches .env*, .git/**"],
  ["name prefix ./a", "/no/app", "name prefix ./a"],
  ["path matches ~/notes/**", undefined, `path matches "${HOME}/notes/**"`],
  ['path matches ./src/**, "~/a"', undefined, 'path matches ./src/**, "~/a"'],
])("%s in %s is signed as %s", async (rule, project, full) => {
  expect(await signed(rule, project)).toBe(full);
});

test.each([
  ["path under ../other", "absolute path"],
  ["path under ./../other", "absolute path"],
  ["path under ~other", "absolute path"],
  ["path under ./src/*", "ambiguous"],
  ["path under ./a mode=x", "several rules"],
  ["path matches ./*.{a}", "ambiguous"],
  ["path matches ./src/**", "wildcard"],
])("%s is refused", async (rule, cause) => {
  await expect(signed(rule, "/no/a*")).rejects.toThrow(cause);
});

test("the project is the one that is named, or above .trustchain, or the current folder", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  for (const name of ["app/.trustchain/a.yaml", "app/a.yaml"]) desk.write(name, grantWith("path under ."));
  const folderIn = async (more: string) =>
    /path under ([^"]*)/.exec(await desk.ok(`delegate --key root --to coder --grant ${more}`))[1];
  expect(await folderIn("app/.trustchain/a.yaml")).toBe(desk.path("app"));
  expect(await folderIn("app/a.yaml")).toBe(desk.folder);
  expect(await folderIn("app/.trustchain/a.yaml --project /no/such")).toBe("/no/such");
});

test("only init adds the machine's parts, and nothing else drops them in silence", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  const text = "version: 1\nmachine: [model]\nallow: [{ actions: [read] }]";
  desk.write("a.yaml", text);
  for (const words of ["delegate --key root --to coder --grant a.yaml", "grant test a.yaml --calls -"])
    expect((await desk.run(words)).stderr).toContain("machine field is left out");
  await expect(grantFrom(await parseGrantFile(text), 0)).rejects.toThrow("only trustchain init");
  await expect(parseGrantFile(text.replace("model", "all"))).rejects.toThrow("line 2");
});
