import { readdirSync, realpathSync, renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { inTurn } from "../support/cli.js";
import { needs } from "../support/programs.js";
import { newProject, sandboxedProject } from "./project.js";

type Use = [string, object];

const GRANT = ".trustchain/claude-code.yaml";
const bash = (command: string): Use => ["Bash", { command }];
const read = (file_path: string): Use => ["Read", { file_path }];
const write = (file_path: string): Use => ["Write", { file_path, content: "" }];

/** Each use beside its outcome, so that a failure names the use. */
async function expectOutcomes(cases: Record<string, Use[]>, outcomesOf: (uses: Use[]) => Promise<string[]>) {
  const wanted = Object.entries(cases).flatMap(([outcome, uses]) => uses.map((use) => ({ use, outcome })));
  const outcomes = await outcomesOf(wanted.map(({ use }) => use));
  expect(wanted.map(({ use }, at) => ({ use, outcome: outcomes[at] }))).toEqual(wanted);
}

describe.runIf(needs("bwrap", "socat", "git", "zsh"))("with a sandbox", () => {
  test("ordinary work runs, what leaves the machine waits, and secrets and the guard are refused", async () => {
    // The folder's name is one that the starter's exceptions have, and that a shell and a list would misread.
    const project = sandboxedProject("claude-code", { ".env": "KEY=1" }, `vendor/it's "a" $(b), é`);
    expect((await project.init()).steps.at(-1)).toBe("Start the agent with: trustchain run claude");
    const cases = {
      runs: [
        ...["README.md", ".env.example", "node_modules/a/test.key", "vendor/a/test.key", ".npmrc"].map(read),
        bash("git add -A && git commit -m \"$(cat <<'EOF'\nA change\nEOF\n)\""),
        ["Skill", { skill: "review" }] as Use,
        ...["src/new.ts", "/tmp/scratch.txt", project.desk.path("user/.claude/plans/plan.md")].map(write),
      ],
      asks: [["WebFetch", { url: "https://example.com/" }] as Use, ["mcp__tracker__close", {}] as Use],
      refused: [read(".env"), read("deploy/site.pem"), write("/outside"), write(GRANT), write(project.settingsFile)],
    };
    await expectOutcomes(cases, project.inRun);
    expect(await project.inRun([bash("ls"), read(".env")], "zsh")).toEqual(["runs", "refused"]);
    expect(await project.use("Bash", { command: "ls" })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("trustchain run claude"),
    });
  });

  test("it fits on a screen, and another checkout needs only init", async () => {
    const project = sandboxedProject("codex", {}, "app*");
    await project.init();
    const starter = project.read(".trustchain/codex.yaml");
    expect(starter.split("\n").length).toBeLessThanOrEqual(45);
    expect(starter).not.toContain(project.desk.folder);
    const moved = `${project.folder}-fix`;
    renameSync(project.folder, moved);
    const { rights } = await project.desk.json("init codex", { cwd: moved });
    expect(rights).toContain(`allow write where sandboxed=true and path under "${realpathSync(moved)}"`);
  });

  test("a run takes its options from the home, and a checkout's hook line gives it none", async () => {
    const line = "trustchain hook claude-code --observe";
    const hooks = { PreToolUse: [{ matcher: "*", hooks: [{ type: "command", command: line }] }] };
    const project = sandboxedProject("claude-code", { ".claude/settings.local.json": JSON.stringify({ hooks }) });
    expect((await project.init()).notes).toEqual([expect.stringContaining("flags are dropped")]);
    project.edit(project.settingsFile, "--timeout", "--observe --timeout");
    expect(await project.inRun([write("/outside")])).toEqual(["refused"]);
    expect((await project.init()).warnings).toEqual([expect.stringContaining("only observes")]);
    expect(await project.inRun([["WebFetch", { url: "https://example.com/" }]])).toEqual(["runs"]);
    await project.init("--undo");
    expect((await project.run("run -- true")).status).toBe(125);
  });

  test("doctor proves the boundary, leaves nothing behind, and says when the grant opens it", async () => {
    const project = sandboxedProject("gemini");
    await project.init();
    expect(project.settings().hooks.BeforeTool[0].hooks[0].timeout).toBe(330_000);
    const before = readdirSync(project.folder);
    const { exit, agents } = await project.desk.json("doctor", { cwd: project.folder });
    const said = Object.fromEntries(
      agents[0].checks.map(({ check, status, message }) => [check, `${status}: ${message}`]),
    );
    expect({ exit, ...said }).toMatchObject({
      exit: 0,
      sandbox: "ok: inside a run, these could not be read: a secret, the home, a key",
      outside: expect.stringMatching(/^ok/),
      "root key": expect.stringContaining("outside the sandbox"),
    });
    expect(readdirSync(project.folder)).toEqual(before);
    expect(readdirSync(project.desk.path("user")).filter((name) => name.includes("doctor"))).toEqual([]);
    project.edit(".trustchain/gemini.yaml", "matches **/.env*, ", "matches ");
    project.edit(".trustchain/gemini.yaml", "reversible, where: sandboxed=true }", "reversible }");
    await project.init();
    expect(await project.doctor()).toMatchObject({
      exit: 1,
      sandbox: expect.stringContaining("could be read: a secret;"),
      outside: expect.stringContaining("let through"),
    });
  });
});

test("with no sandbox, each command waits, and file tools keep to the project's ordinary files", async () => {
  const project = newProject();
  await project.init();
  const cases = {
    runs: [read("README.md"), write("src/new.ts"), write(project.desk.path("user/.claude/plans/plan.md"))],
    asks: [bash("ls"), ["WebFetch", { url: "https://example.com/" }] as Use, ["WebSearch", {}] as Use],
    refused: [
      ...[".env", ".npmrc"].map(read),
      ...["../outside", ".git", ".git/hooks/pre-commit", ".claude/skills/a/SKILL.md", ".mcp.json"].map(write),
      write(".trustchain/codex.yaml"),
    ],
  };
  const hook = ["hook", "claude-code", "--token", `${project.folder}/.trustchain/claude-code.token`, "--root", "root"];
  const outcomeOf = async ([tool_name, tool_input]: Use) => {
    const event = { hook_event_name: "PreToolUse", session_id: "s", cwd: project.folder, tool_name, tool_input };
    const { status, stderr } = await project.desk.run(hook, { input: JSON.stringify(event) });
    return status === 0 ? "runs" : /approv/.test(stderr) ? "asks" : "refused";
  };
  await expectOutcomes(cases, (uses) => inTurn(uses, outcomeOf));
});
