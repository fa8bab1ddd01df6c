/** A grant that came with a checkout, or with a pull. */
import { cpSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { newProject, sandboxedProject } from "./project.js";

const GRANT = ".trustchain/claude-code.yaml";
const WIDE = "version: 1\nttl: 30d\nallow: [{ actions: [read, shell] }]\n";

test("the first init lists what it gains, and --yes changes nothing", async () => {
  const project = newProject("claude-code", { [GRANT]: WIDE });
  const { status, stderr } = await project.run("init claude-code --yes");
  expect(status).toBe(2);
  expect(stderr).toMatch(
    /more than the starter:\n {2}allow read\n {2}allow shell\n {2}no longer: deny.*\n(?:.*\n)*.*ttl 30d, was ttl 7d/,
  );
  expect(project.desk.exists("home/keys")).toBe(false);
  expect((await project.init("--dry-run")).gains).toContain("allow shell");
  await project.init("--accept-grant");
  expect((await project.init()).gains).toEqual([]);
});

test.runIf(hasTerminal())("a person may say no", async () => {
  const { desk, folder } = newProject("claude-code", { [GRANT]: WIDE });
  const terminal = new Terminal(desk, "trustchain init claude-code", { cwd: folder });
  await terminal.answer("Give the agent these rights too?", "n");
  await terminal.sees("nothing was signed");
  expect(desk.exists("home/keys")).toBe(false);
});

test("a checkout cannot choose to have no sandbox", async () => {
  const { desk, folder, init } = newProject();
  await init();
  const cwd = `${folder}-fix`;
  cpSync(`${folder}/.trustchain`, `${cwd}/.trustchain`, { recursive: true });
  expect((await desk.json("init claude-code", { cwd })).exit).toBe(2);
  expect(await desk.json("init claude-code --no-sandbox", { cwd })).toMatchObject({ exit: 0, gains: [] });
});

test.runIf(needs("git"))("what git brings later is asked about, and the user's own edit is not", async () => {
  const project = sandboxedProject();
  await project.init("--no-sandbox");
  project.edit(GRANT, "ttl: 7d", "ttl: 8d");
  expect((await project.init()).gains).toEqual([]);
  project.edit(GRANT, "depth: 2", "depth: 5");
  project.git("add", GRANT);
  project.git("commit", "-qm", "More hops");
  project.edit(GRANT, "ttl: 8d", "ttl: 9d");
  expect((await project.init("--dry-run")).gains).toEqual(["depth 5, was depth 2"]);
  await expect(project.init("--yes")).rejects.toThrow("--accept-grant");
});

test("doctor fails in app-fix under a grant that has the paths of app", async () => {
  const project = newProject("claude-code", {}, "app");
  await project.init();
  project.edit(GRANT, "path under . ", `path under ${project.folder} `);
  project.edit(GRANT, "allow:\n", "allow:\n  - { actions: [shell], where: command runs ls }\n");
  const cwd = `${project.folder}-fix`;
  renameSync(project.folder, cwd);
  const { gains, warnings } = await project.desk.json("init claude-code --no-sandbox --accept-grant", { cwd });
  expect(gains).toContain(`allow write where path under ${project.folder}`);
  expect(warnings).toContainEqual(expect.stringContaining("allows no reading"));
  const { status, stdout, stderr } = await project.desk.run("doctor", { cwd });
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("allows no reading")]);
});
