/** Settings, links and programs as people have them. */
import { copyFileSync, linkSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { AGENTS } from "../../src/agents/index.js";
import { parseAgentSettings, withHook, withoutHook } from "../../src/setup/settings.js";
import { BIN, finished } from "../support/cli.js";
import { newProject, sandboxedProject } from "./project.js";

const SETTINGS = ".claude/settings.local.json";
const gemini = AGENTS.find(({ name }) => name === "gemini");

const COMMENTED = `// top
{
  "big": 12345678901234567890, /* "a // b" */
  "hooks": {
    "BeforeTool": [
      { "hooks": [{ "command": "lint // not a comment" }] } // lint
      // more to come
    ]
  } // last
}
`;

test.for([COMMENTED, COMMENTED.replaceAll("\n", "\r\n"), '{\n\t"a": 1 // one\n}', "{\n  // none yet\n}"])(
  "the hook goes into %j and out again, and nothing else moves",
  (text) => {
    const once = withHook(text, gemini, "trustchain hook gemini", 1);
    expect(Object.keys(parseAgentSettings("", once).value.hooks)).toEqual(["BeforeTool", "AfterTool"]);
    expect(withHook(once, gemini, "trustchain hook gemini", 1)).toBe(once);
    expect(withoutHook(once, gemini)).toBe(text);
  },
);

test("undo keeps a comment that was added after init", async () => {
  const project = newProject("gemini", { ".gemini/settings.json": COMMENTED });
  await project.init();
  expect((await project.doctor()).exit).toBe(0);
  project.edit(project.settingsFile, "// top", "// top, later");
  await project.init("--undo");
  expect(project.read(project.settingsFile)).toBe(COMMENTED.replace("top", "top, later"));
});

test("the hook's file stays out of git, and one that is tracked stays tracked, with a warning", async () => {
  const project = sandboxedProject();
  const before = project.read(".git/info/exclude");
  expect((await project.init("--no-sandbox")).warnings).toEqual([]);
  expect(String(project.git("status", "--porcelain"))).toBe("?? .trustchain/\n");
  await project.init("--undo");
  expect(project.read(".git/info/exclude")).toBe(before);
  project.write(SETTINGS, "{}");
  project.git("add", SETTINGS);
  expect((await project.init("--no-sandbox")).warnings).toEqual([expect.stringContaining(`git tracks ${SETTINGS}`)]);
  expect(project.read(".git/info/exclude")).toBe(before);
});

test("a linked folder stays a link, and a second project cannot take its hook", async () => {
  const project = newProject();
  const { desk, folder } = project;
  const other = desk.path("other-project");
  for (const made of [desk.path("dotfiles"), other]) mkdirSync(made);
  for (const place of [folder, other]) symlinkSync(desk.path("dotfiles"), `${place}/.claude`);
  await project.init();
  const settings = project.read(SETTINGS);
  expect((await project.run("init claude-code --no-sandbox", other)).stderr).toContain(`is shared with ${folder}`);
  expect((await project.run("doctor claude-code", other)).stdout).toContain(`is shared with ${folder}`);
  await project.run("init claude-code --undo", other);
  expect(project.read(SETTINGS)).toBe(settings);
  await project.init("--undo");
  expect([lstatSync(`${folder}/.claude`).isSymbolicLink(), desk.exists("dotfiles/settings.local.json")]).toEqual([
    true,
    false,
  ]);
});

test.for([
  [".gemini", "gone", "which is not there"],
  [".gemini/settings.json", "gone.json", "which is not there"],
  [".gemini", "user/.gemini", "every project"],
])("a link from %s to %s is refused before anything is made", async ([link, target, cause]) => {
  const { desk, folder, run } = newProject("gemini");
  desk.write("user/.gemini/settings.json", "{}");
  if (link.includes("/")) mkdirSync(`${folder}/.gemini`);
  symlinkSync(desk.path(target), `${folder}/${link}`);
  expect(await run("init gemini")).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(desk.exists("home")).toBe(false);
});

test("the hook's line survives an upgrade of Node behind a link", async () => {
  const project = newProject();
  const { desk, folder } = project;
  for (const made of ["brew/bin", "brew/1"]) mkdirSync(desk.path(made), { recursive: true });
  const [link, old] = [desk.path("brew/bin/node"), desk.path("brew/1/node")];
  try {
    linkSync(process.execPath, old);
  } catch {
    copyFileSync(process.execPath, old);
  }
  symlinkSync(old, link);
  const env = { ...desk.env, PATH: `${desk.path("brew/bin")}:/usr/bin:/bin` };
  const init = desk.spawn("/usr/bin/env", ["node", BIN, "init", "claude-code", "--no-sandbox"], { cwd: folder, env });
  init.stdin.end();
  expect((await finished(init)).status).toBe(0);
  for (const gone of [link, old]) rmSync(gone);
  symlinkSync(process.execPath, link);
  expect((await project.use("TodoWrite", {})).status).toBe(0);
});

test.for([
  ["claude-code", ".claude/settings.json", '{"strictPluginOnlyCustomization": ["hooks"]}', true],
  ["claude-code", ".claude/settings.json", '{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}', true],
  ["claude-code", ".claude/settings.json", '{"strictPluginOnlyCustomization": ["mcp"]}', false],
  ["codex", ".codex/config.toml", "features = { hooks = false }", true],
  ["gemini", ".gemini/settings.json", '{\n// "hooksConfig": {"enabled": false}\n}', false],
] as const)("for %s, %s with %j turns hooks off: %s", async ([name, file, text, isOff]) => {
  const { warnings } = await newProject(name, { [file]: text }).init();
  expect(warnings).toEqual(isOff ? [expect.stringContaining("turns hooks off")] : []);
});

test("no token lets an agent write what starts programs at a later launch", async () => {
  const project = newProject("claude-code", {
    ".trustchain/claude-code.yaml": "version: 1\nttl: 1h\nallow: [{actions: [write]}]",
  });
  await project.init("--accept-grant");
  const write = (name: string) => project.use("Write", { file_path: `${project.folder}/${name}`, content: "" });
  const names = [
    ".mcp.json",
    ".claude/skills/a/SKILL.md",
    ".gemini/commands/a.toml",
    ".codex/rules/a",
    ".claude/notes.md",
  ];
  expect((await Promise.all(names.map(write))).map(({ status }) => status)).toEqual([2, 2, 2, 2, 0]);
});

test.for(["claude-code", "codex"])("%s ignores a file with comments, so init warns and doctor fails", async (name) => {
  const project = newProject(name);
  project.write(project.settingsFile, "// mine\n{}");
  expect((await project.init()).warnings).toEqual([expect.stringContaining("take the comments out")]);
  expect(project.read(project.settingsFile)).toMatch(/^\/\/ mine\n.*hook /s);
  expect(await project.doctor()).toMatchObject({ exit: 1, installed: expect.stringContaining("comments") });
});
