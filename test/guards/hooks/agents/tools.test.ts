/** Events of the shapes that the agents send, through `trustchain hook`. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { AGENTS } from "../../../../src/guards/hooks/index.js";
import { Desk } from "../../../support/cli.js";
import { ledgerOf } from "./ledger.js";

let desk: Desk;
let calls = 0;

beforeAll(async () => {
  desk = new Desk();
  desk.write("project/a.txt", "");
  desk.write("grant.json", JSON.stringify({ version: 1, allow: [{ actions: ["shell", "read", "write", "fetch"] }] }));
  await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --grant grant.json -o coder.token");
});
afterAll(() => desk.remove());

function send(agent, tool_name, tool_input, rest = {}, env = {}) {
  const event = {
    session_id: "session",
    transcript_path: null,
    cwd: desk.path("project"),
    ...(agent === "gemini"
      ? { hook_event_name: "BeforeTool", timestamp: "2030-01-01T00:00:00.000Z" }
      : { hook_event_name: "PreToolUse", permission_mode: "default", tool_use_id: `call_${calls++}` }),
    tool_name,
    tool_input,
    ...rest,
  };
  return desk.run(`hook ${agent} --token coder.token --root root`, { input: JSON.stringify(event), env });
}

const patch = (...lines) => ({ command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

describe("a tool's calls", () => {
  test.each([
    ["claude-code", "Bash", { command: "ls", description: "List", timeout: 5 }, ["shell ls"]],
    ["claude-code", "Monitor", { command: "ls", ws: { url: "wss://a.test" } }, ["shell ls", "fetch wss://a.test"]],
    ["claude-code", "Read", { file_path: "/srv/a", limit: 5 }, ["read /srv/a"]],
    ["claude-code", "Glob", { pattern: "/srv/*.txt", path: "." }, ["read /srv"]],
    ["claude-code", "Glob", { pattern: "a.txt" }, ["read ."]],
    ["claude-code", "Grep", { pattern: "x", path: "src", glob: "*.ts", "-n": true }, ["read ./src"]],
    ["claude-code", "Edit", { file_path: "/srv/a", old_string: "a", new_string: "b" }, ["write /srv/a"]],
    ["claude-code", "NotebookEdit", { notebook_path: "/srv/n", new_source: "" }, ["write /srv/n"]],
    ["claude-code", "WebFetch", { url: "https://a.test/", prompt: "Read it" }, ["fetch https://a.test/"]],
    ["codex", "view_image", { path: "~/a.png" }, ["read ./~/a.png"]],
    [
      "codex",
      "apply_patch",
      patch("*** Update File: a", "*** Move to: b", "@@", "-x", "+*** Add File: text", "*** Delete File: c"),
      ["write ./a", "write ./b", "write ./c"],
    ],
    [
      "codex",
      "apply_patch",
      patch("  *** Add File: a \r", "+x", "\u0085*** Add File: ~/b\u0085", "+x"),
      ["write ./a", "write ./~/b"],
    ],
    ["gemini", "run_shell_command", { command: "ls", dir_path: "src", wait_for_previous: true }, ["shell ls"]],
    ["gemini", "read_file", { file_path: "~/a" }, ["read ./~/a"]],
    ["gemini", "read_many_files", { include: ["a.txt", "src/**/*.ts"] }, ["read ./a.txt", "read ./src"]],
    ["gemini", "list_directory", { dir_path: "src" }, ["read ./src"]],
    ["gemini", "grep_search", { pattern: "x", include_pattern: "*.ts" }, ["read ."]],
    ["gemini", "glob", { pattern: "lib/*.ts", dir_path: "src" }, ["read ./src/lib"]],
    ["gemini", "replace", { file_path: "a.txt", old_string: "a", new_string: "b" }, ["write ./a.txt"]],
    ["gemini", "replace", { file_path: "new.txt", old_string: "", new_string: "b" }, ["write ./new.txt"]],
    [
      "gemini",
      "web_fetch",
      { url: "https://a.test/", prompt: "Read\nhttps://b.test/ too" },
      ["fetch https://a.test/", "fetch https://b.test/"],
    ],
  ])("%s %s %j", async (agent, tool, input, expected) => {
    const before = (await ledgerOf(desk)).length;
    expect(await send(agent, tool, input)).toMatchObject({ status: 0, stdout: "", stderr: "" });
    const lines = (await ledgerOf(desk)).slice(before).map((line) => line.replace(desk.path("project"), "."));
    expect(lines).toEqual(expected.map((call) => `allowed ${call}`));
  });
});

test.each([
  ["claude-code", "Bash", { command: "ls", folder: "/" }, '"folder" is not one that trustchain knows'],
  ["claude-code", "Monitor", { description: "nothing" }, "not clear"],
  ["claude-code", "Write", { file_path: "/srv/a", content: 5 }, '"content"'],
  ["codex", "Bash", { command: ["ls"] }, '"command"'],
  ["codex", "apply_patch", patch(), "not clear"],
  ["codex", "apply_patch", patch("*** Add File: a", "+x", "*** Copy File: b"), "Copy File"],
  ["codex", "apply_patch", patch(" *** Environment ID: far", "*** Add File: a"), "Environment ID"],
  ["codex", "apply_patch", patch("*** Add File:  a"), "more than one place"],
  ["gemini", "read_file", { file_path: "@a.txt" }, "for another"],
  ["gemini", "write_file", { file_path: "src/%2E%2E/a.txt", content: "" }, "for another"],
  ["gemini", "list_directory", { dir_path: "%2e%2e" }, "for another"],
  ["gemini", "replace", { file_path: "settings.json", old_string: "a", new_string: "b" }, "for another"],
  ["gemini", "read_many_files", { include: "a.txt" }, "include"],
  ["gemini", "web_fetch", { prompt: "Read a.test" }, "not clear"],
])("%s %s %j is blocked", async (agent, tool, input, reason) => {
  expect(await send(agent, tool, input)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(reason),
  });
});

test.each([
  ["/srv/.claude/settings.local.json", {}],
  ["/srv/.gemini/trustedFolders.json", {}],
  ["/etc/codex/requirements.toml", {}],
  ["/srv/moved/settings.json", { CLAUDE_CONFIG_DIR: "/srv/moved" }],
  ["/srv/moved/config.toml", { CODEX_HOME: "/srv/moved" }],
  ["/srv/moved.json", { GEMINI_CLI_SYSTEM_SETTINGS_PATH: "/srv/moved.json" }],
])("%s may not be written", async (file_path, env) => {
  const { status, stderr } = await send("claude-code", "Write", { file_path, content: "" }, {}, env);
  expect([status, stderr]).toEqual([2, expect.stringContaining("own guard")]);
});

const geminiSaid = (text) => ({
  hook_event_name: "AfterTool",
  tool_response: { llmContent: `<untrusted_context>\nOutput: ${text}\nProcess Group PGID: 7\n</untrusted_context>` },
});

test.each([
  ["claude-code", "Bash", { hook_event_name: "PostToolUse", tool_response: { stdout: "" } }, "ok"],
  ["claude-code", "Bash", { hook_event_name: "PostToolUseFailure", error: "Exit code 2" }, "error"],
  ["codex", "Bash", { hook_event_name: "PostToolUse", tool_response: "no such file" }, "ended"],
  ["gemini", "run_shell_command", geminiSaid("\nExit Code: 2\nis only output"), "ok"],
  ["gemini", "run_shell_command", geminiSaid("no such file\nExit Code: 2"), "error"],
])("the outcome of %s %s %j", async (agent, tool, after, status) => {
  const id = agent === "gemini" ? {} : { tool_use_id: `call_${calls++}` };
  await send(agent, tool, { command: "ls" }, id);
  expect((await send(agent, tool, { command: "ls" }, { ...id, ...after })).status).toBe(0);
  expect((await ledgerOf(desk)).slice(-2)).toEqual(["allowed shell ls", status]);
});

test("Gemini's hook blocks with a reason when our command dies in silence", async () => {
  const { BeforeTool } = AGENTS.find(({ name }) => name === "gemini").settings.hooks("false", 1000);
  expect(await desk.sh(BeforeTool[0].hooks[0].command)).toMatchObject({ status: 2, stderr: "The call is blocked.\n" });
});
