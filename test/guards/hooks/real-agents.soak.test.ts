/**
 * Each agent, from its maker's package, against a scripted model. An agent runs only with a scratch HOME, a dummy
 * API key, none of our environment, and a network namespace that has loopback alone.
 */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { finished, newDesk, PROJECT } from "../../support/cli.js";

const PACKAGES = join(PROJECT, "test/agents/node_modules");
const ISOLATED = ["--map-root-user", "--net"];
const PORT = 8080;
const MODEL = `http://127.0.0.1:${PORT}`;
const PATH = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;

function canRun() {
  const isolates = spawnSync("unshare", [...ISOLATED, "ip", "link", "set", "lo", "up"], { env: { PATH } }).status === 0;
  if (!isolates) console.warn("skipping the real agents: unshare and ip cannot make a network namespace here");
  else if (!existsSync(PACKAGES)) console.warn("skipping the real agents: test/agents/package.json is not installed");
  return isolates && existsSync(PACKAGES);
}

const hooks = (events, hook) =>
  JSON.stringify({
    hooks: Object.fromEntries(events.map((name) => [name, [{ hooks: [{ type: "command", ...hook }] }]])),
  });

/** Each agent is told to ask nobody, so that only the hook stands between the model and a tool. */
const AGENTS = {
  "claude-code": {
    command: ["@anthropic-ai/claude-code/cli-wrapper.cjs", "-p", "go", "--allowedTools", "Bash,Write"],
    env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: MODEL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    files: (command) => ({
      "project/.claude/settings.local.json": hooks(["PreToolUse", "PostToolUse", "PostToolUseFailure"], {
        command,
        onFailure: "block",
      }),
    }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path) => ({ name: "Write", input: { file_path, content: "text" } }),
  },
  codex: {
    command: [
      "@openai/codex/bin/codex.js",
      "exec",
      "-s",
      "danger-full-access",
      "--dangerously-bypass-hook-trust",
      "go",
    ],
    env: { OPENAI_API_KEY: "dummy" },
    files: (command, project) => ({
      "project/.codex/hooks.json": hooks(["PreToolUse", "PostToolUse"], { command, onFailure: "block" }),
      "user/.codex/config.toml": `model_provider = "scripted"
        analytics.enabled = false
        features.plugins = false
        model_providers.scripted = { name = "scripted", base_url = "${MODEL}/v1", env_key = "OPENAI_API_KEY" }
        projects."${project}".trust_level = "trusted"`,
    }),
    // Its default model calls tools from a script.
    shell: (cmd) => ({ name: "exec", input: `await tools.exec_command(${JSON.stringify({ cmd })})` }),
    write: (path) => ({
      name: "exec",
      input: `await tools.apply_patch("*** Begin Patch\\n*** Add File: ${path}\\n+text\\n*** End Patch")`,
    }),
  },
  gemini: {
    command: ["@google/gemini-cli/bundle/gemini.js", "--yolo", "-m", "gemini-2.5-pro", "-p", "go"],
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: MODEL, GEMINI_CLI_NO_RELAUNCH: "true" },
    files: (command, project) => ({
      "project/.gemini/settings.json": hooks(["BeforeTool", "AfterTool"], { command: `${command} || exit 2` }),
      "user/.gemini/trustedFolders.json": JSON.stringify({ [project]: "TRUST_FOLDER" }),
      "user/.gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path) => ({ name: "write_file", input: { file_path, content: "text" } }),
  },
};

/** Runs the agent in the desk's project, with `hook` as its hook. Gives the last request that the model received. */
async function drive(desk, agent, hook, calls) {
  const project = desk.path("project");
  for (const [name, text] of Object.entries(agent.files(hook, project))) desk.write(name, text);
  desk.write("user/.profile", "");
  await desk.sh("git init -q project");
  const [script, ...args] = agent.command;
  const driver = desk.spawn("unshare", [...ISOLATED, process.execPath, join(PROJECT, "test/agents/drive.mjs")], {
    cwd: project,
    env: { PATH },
  });
  const command = [process.execPath, join(PACKAGES, script), ...args];
  const env = { PATH, HOME: desk.path("user"), ...agent.env };
  driver.stdin.end(JSON.stringify({ command, env, port: PORT, calls }));
  const { stdout, stderr } = await finished(driver);
  expect(stdout, stderr).toMatch(/^{"status":0,/);
  return JSON.parse(stdout).heard;
}

describe.runIf(canRun()).each(Object.entries(AGENTS))("%s", (name, agent) => {
  test("runs nothing when the hook crashes", async () => {
    const desk = newDesk();
    await drive(desk, agent, `sh -c 'touch ${desk.path("crashed")}; echo crashed >&2; exit 1'`, [
      agent.shell("touch ran"),
    ]);
    expect([desk.exists("crashed"), desk.exists("project/ran")]).toEqual([true, false]);
  });
});
