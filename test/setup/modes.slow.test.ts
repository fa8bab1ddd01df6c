import { expect, test } from "vitest";
import { BIN } from "../support/cli.js";
import { needs } from "../support/programs.js";
import { startGate } from "../support/served.js";
import { sandboxedProject } from "./project.js";

const GRANT = ".trustchain/claude-code.yaml";
const TOKEN = ".trustchain/claude-code.token";

test("a set-up with a list of commands keeps working and renewing, and is told how to move", async () => {
  const project = sandboxedProject();
  const { desk, folder } = project;
  const entries = `allow:\n  - actions: [read]\n    where: 'path under "${folder}"'\n  - actions: [shell]\n    where: command runs git status`;
  project.write(
    GRANT,
    `version: 1\nttl: 7d\n${entries}\ndeny:\n  - actions: [read]\n    where: path matches ./private/**\n`,
  );
  await project.init("--accept-grant");
  const root = desk.read("home/keys/root.pub").trim();
  const flags = `--token ${folder}/${TOKEN} --grant ${folder}/${GRANT} --root ${root} --timeout 600s`;
  const line = `TRUSTCHAIN_HOME=${desk.home} ${process.execPath} ${BIN} hook claude-code ${flags}`;
  expect(project.settings().hooks.PostToolUse[0].hooks[0].command).toBe(line);
  expect((await project.use("Bash", { command: "git status" })).status).toBe(0);
  expect((await project.use("Read", { file_path: `${folder}/deep/private/a` })).status).toBe(2);
  const move = expect.stringContaining("trustchain init claude-code --sandbox");
  expect(await project.doctor()).toEqual({ exit: 0, sandbox: move, "root key": expect.any(String) });
  project.edit(GRANT, "ttl: 7d", "ttl: 1d");
  const { changes, steps } = await project.init();
  expect([changes, steps.at(-1)]).toEqual([
    ["update", "revoke"].map((verb) => ({ verb, path: `${folder}/${TOKEN}` })),
    move,
  ]);
  await expect(project.init("--sandbox")).rejects.toThrow("move it aside");
});

test("an unedited starter follows a change of mode, and no grant takes the sandbox away by itself", async () => {
  const project = sandboxedProject();
  await project.init("--no-sandbox");
  const plain = project.read(GRANT);
  await project.init("--sandbox");
  expect([project.read(GRANT), project.read(project.settingsFile)]).toEqual([
    expect.stringContaining("sandboxed=true"),
    expect.stringContaining("TRUSTCHAIN_RUN"),
  ]);
  project.write(GRANT, plain);
  await expect(project.init()).rejects.toThrow("would lose its sandbox");
  await project.init("--no-sandbox");
  expect(project.read(project.settingsFile)).not.toContain("TRUSTCHAIN_RUN");
});

test.runIf(needs("bwrap", "socat"))("a root on another machine signs a token that works in a run", async () => {
  const project = sandboxedProject();
  const { desk } = project;
  const elsewhere = { HOME: desk.path("boss"), TRUSTCHAIN_HOME: desk.path("boss/home") };
  const asBoss = async (words: string) => (await desk.run(words, { env: elsewhere })).stdout.trim();
  const trust = `version: 1\nkeys:\n  - { name: boss, key: "${await asBoss("keygen boss")}", roles: [root] }\n`;
  const gate = await startGate(desk, ["--trust", desk.write("trust.yaml", trust)]);
  const init = () => desk.json(`init claude-code ${gate.flags}`, { cwd: project.folder });
  desk.write("trust.yaml", trust + (await init()).steps[1]);
  expect((await init()).exit).toBe(3);
  await asBoss(`approve --pending --request 1 --accept-grant --key boss ${gate.flags}`);
  expect((await init()).exit).toBe(0);
  expect(await project.inRun([["Read", { file_path: "README.md" }]])).toEqual(["runs"]);
  expect(await project.doctor()).toEqual({ exit: 0 });
  expect(String(project.git("status", "--short", "-uall", ".trustchain"))).not.toMatch(/request|token/);
});

test("where the sandbox cannot start, init says how to mend that", async () => {
  const project = sandboxedProject();
  project.desk.env.PATH = project.desk.path(".bin");
  expect((await project.init()).warnings).toEqual([expect.stringMatching(/bubblewrap.*--no-sandbox/s)]);
});
