import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { hasTerminal, Terminal } from "../support/terminal.js";
import { newProject } from "./project.js";

const SETTINGS = ".claude/settings.local.json";
const GRANT = ".trustchain/claude-code.yaml";
const TOKEN = ".trustchain/claude-code.token";
const OWN = { model: "é", hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "lint" }] }] } };

test.each([
  ["claude-code", "Bash", "TodoWrite"],
  ["codex", "Bash", "update_plan"],
  ["gemini", "run_shell_command", "write_todos"],
])("%s is guarded by one command, in a folder whose name a shell would misread", async (name, shell, plan) => {
  const project = newProject(name, { ".env": "A=1\n" }, `it's "a" $(b), é`);
  project.desk.env.TRUSTCHAIN_HOME = undefined;
  await project.init();
  expect(await project.use(plan, {})).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect((await project.use(shell, { command: "git status" })).stderr).toContain("approval");
  expect((await project.use(shell, { command: "cat .env" })).stderr).toContain("may not be read");
  expect(await project.doctor()).toEqual({ exit: 0, "root key": expect.stringContaining("unencrypted") });
  expect((await project.init()).changes).toEqual([]);
  await project.init("--undo");
  expect(readdirSync(project.folder)).toEqual([".env", ".git"]);
});

test("a dry run shows the rights and the changes, and makes nothing", async () => {
  const { run, desk, folder } = newProject();
  const { status, stderr } = await run("init claude-code --dry-run");
  expect([status, readdirSync(folder), existsSync(desk.home)]).toEqual([0, [".git"], false]);
  expect(stderr).toMatch(/ask fetch, tool.*create \.claude\/settings\.local\.json/s);
});

test.each([
  ["tabs and CRLF", JSON.stringify(OWN, null, "\t").replaceAll("\n", "\r\n"), OWN],
  ["a BOM", `\ufeff${JSON.stringify(OWN)}`, OWN],
  ["UTF-16", Buffer.from(`\ufeff${JSON.stringify(OWN)}`, "utf16le"), OWN],
  ["nothing in them", "", {}],
])("settings with %s keep their values, and undo gives back their bytes", async (_, bytes, kept: typeof OWN) => {
  const project = newProject("claude-code", { [SETTINGS]: bytes });
  await project.init();
  const { model, hooks } = project.settings();
  expect([model, hooks.PreToolUse.slice(0, -1)]).toEqual([kept.model, kept.hooks?.PreToolUse ?? []]);
  await project.init("--undo");
  expect(readFileSync(`${project.folder}/${SETTINGS}`)).toEqual(Buffer.from(bytes));
});

test.each([
  ['{\n// mine\n"model": "a",}', "left as it is"],
  ["[]", "not a JSON object"],
  ['{"hooks": {"PreToolUse": {}}}', "not a list"],
])("the settings %j are refused before anything is made", async (text, cause) => {
  const { run, read, desk } = newProject("claude-code", { [SETTINGS]: text });
  expect(await run("init claude-code")).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect([read(SETTINGS), existsSync(desk.home)]).toEqual([text, false]);
});

test("a settings file that is a link stays one, and its target is named", async () => {
  const { desk, folder, run } = newProject();
  mkdirSync(`${folder}/.claude`);
  symlinkSync(desk.write("dotfiles.json", "{}"), `${folder}/${SETTINGS}`);
  expect((await run("init claude-code")).stderr).toContain(`a link to ${desk.path("dotfiles.json")}`);
  expect(lstatSync(`${folder}/${SETTINGS}`).isSymbolicLink()).toBe(true);
  expect(desk.read("dotfiles.json")).toContain("hook claude-code");
});

test("undo keeps what the user has changed since", async () => {
  const project = newProject();
  await project.init();
  project.write(SETTINGS, JSON.stringify({ ...project.settings(), model: "later" }));
  project.edit(GRANT, "ttl: 7d", "ttl: 1d");
  await project.init("--undo");
  expect([project.settings(), readdirSync(`${project.folder}/.trustchain`)]).toEqual([
    { model: "later" },
    ["claude-code.yaml"],
  ]);
});

test("the command that an expired token's refusal names renews it, from a subfolder too", async () => {
  const project = newProject("claude-code", { "src/a": "" });
  await project.init();
  project.edit(GRANT, "ttl: 7d", "ttl: 1s");
  await project.init();
  const expired = async () =>
    expect((await project.use("TodoWrite", {})).stderr).toContain("renew it with: trustchain init claude-code");
  await vi.waitFor(expired, { timeout: 20_000 });
  expect(await project.doctor()).toMatchObject({ exit: 1, token: expect.stringContaining("expired") });
  const old = project.read(TOKEN);
  expect((await project.run("init claude-code")).stderr).toContain("the same rights as before");
  expect(project.read(TOKEN)).not.toBe(old);
  project.edit(GRANT, "ttl: 1s", "ttl: 1h");
  expect((await project.run("init claude-code", `${project.folder}/src`)).stderr).toContain("DIFFER");
  expect((await project.use("TodoWrite", {})).status).toBe(0);
});

test("a refusal says how to allow the call, and doing that allows it", async () => {
  const project = newProject();
  await project.init();
  project.edit(GRANT, "fetch, tool", "fetch");
  await project.init();
  const { stderr } = await project.use("WebSearch", {});
  expect(stderr).toContain(`edit ${project.folder}/${GRANT} and run: trustchain init claude-code`);
  expect(stderr).toContain("The token's limit");
  project.edit(GRANT, "\nallow:\n", "\nallow:\n  - actions: [WebSearch]\n");
  await project.init();
  expect((await project.use("WebSearch", {})).status).toBe(0);
});

test("--wait gives the hook time to wait, and a later run keeps it", async () => {
  const project = newProject("gemini");
  await project.init("--wait", "5m");
  expect((await project.init()).changes).toEqual([]);
  expect(project.settings().hooks.BeforeTool[0].hooks).toMatchObject([
    { timeout: 330_000, command: expect.stringContaining("--timeout 330s --wait 300s") },
  ]);
  expect((await project.run("init gemini --sub .trustchain/gemini.yaml")).stderr).toContain("would limit nothing");
});

test("the user's home folder is not a project", async () => {
  const { run, desk } = newProject("codex", {}, "user");
  expect((await run("init codex")).status).toBe(2);
  expect(desk.exists("user/.codex")).toBe(false);
});

describe.runIf(hasTerminal())("on a terminal", () => {
  test("Yes sets it up, with a root key that has a passphrase", async () => {
    const { desk, folder, doctor } = newProject();
    const terminal = new Terminal(desk, "trustchain init claude-code --no-sandbox", { cwd: folder });
    await terminal.answer("Go ahead?", "y");
    for (const prompt of ["empty for none", "The same again", "Passphrase for"]) await terminal.answer(prompt, "words");
    expect(await terminal.status()).toBe(0);
    expect(await doctor()).toEqual({ exit: 0 });
  });

  test("it asks first, and No changes nothing", async () => {
    const { desk, folder } = newProject();
    const terminal = new Terminal(desk, "trustchain init claude-code", { cwd: folder });
    await terminal.answer("Go ahead?", "n");
    expect(await terminal.status()).not.toBe(0);
    expect([readdirSync(folder), existsSync(desk.home)]).toEqual([[".git"], false]);
  });
});

test("a --wait that was typed on the line gets its time, and an --auto-approve with no effect is refused", async () => {
  const project = newProject("gemini");
  await project.init();
  project.edit(project.settingsFile, "--timeout", "--wait 5m --timeout");
  await project.init();
  expect((await project.use("write_todos", {})).status).toBe(0);
  project.edit(project.settingsFile, "--timeout", "--auto-approve --timeout");
  expect(await project.run("init gemini")).toMatchObject({ status: 2, stderr: expect.stringContaining("no effect") });
});

test("when the token cannot be recorded, the hint names only what init can do", async () => {
  const { run, write } = newProject();
  const { status, stderr } = await run(["init", "claude-code", "--ledger", write("notes.txt", "no ledger")]);
  expect([status, stderr.includes("--no-record")]).toEqual([2, false]);
  expect(stderr).toMatch(/hint: .*--ledger/);
});
