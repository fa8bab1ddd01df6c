import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { newProject } from "./project.js";

type Project = ReturnType<typeof newProject>;

const inSettings = (from: string | RegExp, to: string) => (project: Project) =>
  project.edit(project.settingsFile, from, to);

test("a project with no guard fails", async () => {
  expect(await newProject().run("doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining("init") });
});

test.each<[string, string, (project: Project) => unknown]>([
  ["installed", "there is no hook", (project) => project.write(project.settingsFile, "{}")],
  ["installed", "matcher", inSettings('"*"', '"Bash"')],
  ["installed", "onFailure", inSettings('"block"', '"continue"')],
  ["blocks", "was not run", inSettings("bin/trustchain.js", "gone/trustchain.js")],
  ["blocks", "for another reason", ({ folder }) => rmSync(`${folder}/.trustchain/claude-code.token`)],
  ["token", "has changed", (project) => project.edit(".trustchain/claude-code.yaml", "ttl: 7d", "ttl: 1d")],
  ["token", "revoked", (project) => project.run("revoke .trustchain/claude-code.token --key root")],
  ["ledger", "no ledger", ({ desk }) => desk.sh("rm home/ledger.db*")],
])("%s fails with %j, and init mends it", async (check, cause, damage) => {
  const project = newProject();
  await project.init();
  await damage(project);
  expect(await project.doctor()).toMatchObject({ exit: 1, [check]: expect.stringContaining(cause) });
  await project.init();
  expect((await project.doctor()).exit).toBe(0);
});

test.each<[string, string, (project: Project) => unknown]>([
  ["installed", "turns hooks off", ({ write }) => write(".claude/settings.json", '{"disableAllHooks": true}')],
  ["blocks", "only observes", inSettings("--timeout", "--observe --timeout")],
])("%s fails with %j, which init warns of", async (check, cause, damage) => {
  const project = newProject();
  await project.init();
  damage(project);
  expect(await project.doctor()).toMatchObject({ exit: 1, [check]: expect.stringContaining(cause) });
  expect((await project.init()).warnings).toEqual([expect.stringContaining(cause)]);
});

test("a command that was added to the hook's line is not run", async () => {
  const project = newProject();
  await project.init();
  inSettings(" || ", ` ; touch ${project.desk.path("ran")} || `)(project);
  expect([(await project.doctor()).exit, project.desk.exists("ran")]).toEqual([1, false]);
});

test("a root key with a passphrase leaves no warning", async () => {
  const project = newProject();
  await project.init("--passphrase-file", project.desk.write("passphrase", "a long passphrase"));
  expect(await project.doctor()).toEqual({ exit: 0 });
});

test("the line blocks with a reason when trustchain is gone", async () => {
  const project = newProject();
  await project.init();
  inSettings("bin/trustchain.js", "gone/trustchain.js")(project);
  expect(await project.use("TodoWrite", {})).toMatchObject({ status: 2, stderr: expect.stringContaining("blocked") });
});

test("an ordinary call is tried under the frozen kernel", async () => {
  const project = newProject();
  await project.init();
  const freeze = (text: string) =>
    project.desk.ok(["kernel", "freeze", project.desk.write("home/kernel.yaml", text), "--key", "root"]);
  await freeze("version: 1\nmax_lifetime: 30d\ndeny: [{actions: [shell], where: [command=ls]}]");
  expect(await project.doctor()).toEqual({ exit: 0, "root key": expect.any(String) });
  await freeze("version: 1\nmax_lifetime: 1h");
  expect(await project.doctor()).toMatchObject({ exit: 1, allows: expect.stringContaining("kernel refuses") });
});
