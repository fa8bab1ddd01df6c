/** The hook alone, with each agent from its maker's package and no run around it. */
import { describe, expect, test } from "vitest";
import { AGENTS } from "../../../src/agents/index.js";
import { CAST, logIn } from "../../agents/cast.js";
import { hasAgents, newStage } from "../../agents/stage.js";
import { newDesk } from "../../support/cli.js";
import { ledgerOf } from "./agents/ledger.js";

/** How an allowed and a failed command end in the ledger, and the agent's other tools. */
const TOOLS = {
  "claude-code": {
    ended: ["ok", "error"],
    others: [
      ["read", "Read", { file_path: "src/allowed" }],
      ["write", "Edit", { file_path: "src/allowed", old_string: "text", new_string: "edited" }],
      ["read", "Glob", { pattern: "*", path: "src" }],
      ["read", "Grep", { pattern: "edited", path: "src" }],
    ],
  },
  codex: { ended: ["ended", "ended"], others: [] },
  gemini: {
    ended: ["ok", "error"],
    others: [
      ["read", "read_file", { file_path: "src/allowed" }],
      ["write", "replace", { file_path: "src/allowed", old_string: "text", new_string: "edited", instruction: "Edit" }],
      ["read", "list_directory", { dir_path: "src" }],
      ["read", "glob", { pattern: "*", dir_path: "src" }],
      ["read", "grep_search", { pattern: "edited", dir_path: "src" }],
    ],
  },
};

/** Runs the agent in the desk's project, with `hook` as its hook if one is given. Gives the model's last turn. */
async function drive(desk, name, hook, calls) {
  const { settings } = AGENTS.find((one) => one.name === name);
  if (hook) desk.write(`project/${settings.file}`, JSON.stringify({ hooks: settings.hooks(hook, 60_000) }));
  const stage = await newStage(desk, calls);
  logIn(desk, stage, CAST[name].local(stage.model, desk.path("project")));
  const { status, stderr } = await stage.sh(CAST[name].bare ?? CAST[name].line);
  expect(status, stderr).toBe(0);
  return stage.heard();
}

describe.runIf(hasAgents()).each(Object.keys(CAST))("%s", (name) => {
  const agent = { ...CAST[name], ...TOOLS[name] };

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

  test("is guarded by what init --no-sandbox writes, which asks about every command", async () => {
    const desk = newDesk();
    desk.write("project/package.json", "{}");
    const env = { HOME: desk.path("user"), CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined };
    expect((await desk.run(["init", name, "--no-sandbox"], { cwd: desk.path("project"), env })).status).toBe(0);

    const heard = await drive(desk, name, undefined, [
      agent.shell("touch held"),
      ...["src/allowed", "secret.pem"].map(agent.write),
      ...agent.others.map(([, name, input]) => ({ name, input })),
    ]);

    const made = ["held", "src/allowed", "secret.pem"].filter((file) => desk.exists(`project/${file}`));
    expect(made).toEqual(["src/allowed"]);
    expect(heard).toContain("trustchain refused this call");
    const stopped = (await ledgerOf(desk)).filter((line) => !/^(allowed|ok)/.test(line));
    expect(stopped).toEqual(["needs-human shell touch held", `refused write ${desk.path("project/secret.pem")}`]);
  });

  test("runs nothing when the hook crashes", async () => {
    const desk = newDesk();
    await drive(desk, name, `sh -c 'touch ${desk.path("crashed")}; exit 1'`, [agent.shell("touch ran")]);
    expect([desk.exists("crashed"), desk.exists("project/ran")]).toEqual([true, false]);
  });
});
