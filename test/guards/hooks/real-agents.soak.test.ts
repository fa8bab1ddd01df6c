/**
 * Each agent, from its maker's package, against a scripted model. An agent runs only with a scratch HOME, a dummy
 * API key, none of our environment, and a network namespace that has loopback alone.
 */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS } from "../../../src/guards/hooks/index.js";
import { finished, newDesk, PROJECT } from "../../support/cli.js";
import { ledgerOf } from "./agents/ledger.js";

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

/** Each agent is told to ask nobody, so that only the hook stands between the model and a tool. */
const RUNS = {
  "claude-code": {
    command: [
      "@anthropic-ai/claude-code/cli-wrapper.cjs",
      "-p",
      "go",
      "--allowedTools",
      "Bash,Write,Edit,Read,Glob,Grep",
    ],
    env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: MODEL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    files: () => ({}),
    ended: ["ok", "error"],
    shell: (command) => ({ name: "Bash", input: { command } }),
    write: (file_path) => ({ name: "Write", input: { file_path, content: "text" } }),
    others: [
      ["read", "Read", { file_path: "src/allowed" }],
      ["write", "Edit", { file_path: "src/allowed", old_string: "text", new_string: "edited" }],
      ["read", "Glob", { pattern: "*", path: "src" }],
      ["read", "Grep", { pattern: "edited", path: "src" }],
    ],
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
    files: (project) => ({
      "user/.codex/config.toml": `model_provider = "scripted"
        analytics.enabled = false
        features.plugins = false
        model_providers.scripted = { name = "scripted", base_url = "${MODEL}/v1", env_key = "OPENAI_API_KEY" }
        projects."${project}".trust_level = "trusted"`,
    }),
    ended: ["ended", "ended"],
    others: [],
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
    files: (project) => ({
      "user/.gemini/trustedFolders.json": JSON.stringify({ [project]: "TRUST_FOLDER" }),
      "user/.gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    ended: ["ok", "error"],
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path) => ({ name: "write_file", input: { file_path, content: "text" } }),
    others: [
      ["read", "read_file", { file_path: "src/allowed" }],
      ["write", "replace", { file_path: "src/allowed", old_string: "text", new_string: "edited", instruction: "Edit" }],
      ["read", "list_directory", { dir_path: "src" }],
      ["read", "glob", { pattern: "*", dir_path: "src" }],
      ["read", "grep_search", { pattern: "edited", dir_path: "src" }],
    ],
  },
};

/** Runs the agent in the desk's project, with `hook` as its hook if one is given. Gives the last request that the model received. */
async function drive(desk, name, hook, calls) {
  const agent = RUNS[name];
  const { settings } = AGENTS.find((one) => one.name === name);
  if (hook) desk.write(`project/${settings.file}`, JSON.stringify({ hooks: settings.hooks(hook, 60_000) }));
  const project = desk.path("project");
  for (const [file, text] of Object.entries(agent.files(project))) desk.write(file, text);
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

describe.runIf(canRun()).each(Object.entries(RUNS))("%s", (name, agent) => {
  test("runs what the token allows and nothing else, and the ledger shows both", async () => {
    const desk = newDesk();
    const allow = [
      { actions: ["shell"], where: "command runs touch allowed, ls missing" },
      { actions: ["read", "write"], where: `path under ${desk.path("project/src")}` },
    ];
    desk.write("grant.json", JSON.stringify({ version: 1, allow }));
    await desk.keys("root", "coder");
    await desk.ok("delegate --key root --to coder --grant grant.json -o coder.token");
    const hook = `TRUSTCHAIN_HOME=${desk.home} ${desk.path(".bin/trustchain")} hook ${name} --token ${desk.path("coder.token")} --root root`;

    const heard = await drive(desk, name, hook, [
      ...["touch allowed", "touch refused", "ls missing"].map(agent.shell),
      ...["src/allowed", "outside"].map(agent.write),
      ...agent.others.map(([, name, input]) => ({ name, input })),
    ]);

    const made = ["allowed", "refused", "src/allowed", "outside"].filter((file) => desk.exists(`project/${file}`));
    expect(made).toEqual(["allowed", "src/allowed"]);
    expect(heard).toContain("trustchain refused this call");
    expect(await ledgerOf(desk)).toEqual([
      "allowed shell touch allowed",
      agent.ended[0],
      "refused shell touch refused",
      "allowed shell ls missing",
      agent.ended[1],
      `allowed write ${desk.path("project/src/allowed")}`,
      "ok",
      `refused write ${desk.path("project/outside")}`,
      ...agent.others.flatMap(([action]) => [
        expect.stringContaining(`allowed ${action} ${desk.path("project/src")}`),
        "ok",
      ]),
    ]);
    await desk.ok("audit --root root");
  });

  test("is guarded by what init writes, and does ordinary work under the starter grant", async () => {
    const desk = newDesk();
    desk.write("project/package.json", "{}");
    const env = { HOME: desk.path("user"), CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined };
    expect((await desk.run(["init", name], { cwd: desk.path("project"), env })).status).toBe(0);

    const heard = await drive(desk, name, undefined, [
      ...["mkdir allowed", "touch refused"].map(agent.shell),
      ...["src/allowed", "secret.pem"].map(agent.write),
      ...agent.others.map(([, name, input]) => ({ name, input })),
    ]);

    const made = ["allowed", "refused", "src/allowed", "secret.pem"].filter((file) => desk.exists(`project/${file}`));
    expect(made).toEqual(["allowed", "src/allowed"]);
    expect(heard).toContain("trustchain refused this call");
    const refused = (await ledgerOf(desk)).filter((line) => line.startsWith("refused"));
    expect(refused).toEqual(["refused shell touch refused", `refused write ${desk.path("project/secret.pem")}`]);
  });

  test("runs nothing when the hook crashes", async () => {
    const desk = newDesk();
    await drive(desk, name, `sh -c 'touch ${desk.path("crashed")}; exit 1'`, [agent.shell("touch ran")]);
    expect([desk.exists("crashed"), desk.exists("project/ran")]).toEqual([true, false]);
  });
});
