/** Each agent, from its maker's package, under `init` and `trustchain run`, against the scripted model. */
import { describe, expect, test, vi } from "vitest";
import { CAST, KEY, logIn } from "../../agents/cast.js";
import { hasAgents, newStage } from "../../agents/stage.js";
import { newDesk } from "../../support/cli.js";
import { needs } from "../../support/programs.js";
import { hasTerminal } from "../../support/terminal.js";
import { ledgerOf } from "../hooks/agents/ledger.js";

const canRun = hasAgents() && needs("bwrap", "socat");

/** The form that Claude Code's instructions prescribe. */
const COMMIT = `git add -A && git commit -qm "$(cat <<'EOF'\nAdd a note\nEOF\n)"`;
const PUSH = "git push -u origin main";
const WORK = (agent) => [agent.write("src/note"), ...["sh test.sh", COMMIT, PUSH].map(agent.shell)];

const OWN_TOOLS = {
  "claude-code": (home) => [
    { name: "Skill", input: { skill: "rhyme" } },
    { name: "Read", input: { file_path: `${home}/.claude/skills/rhyme/more.md` } },
    CAST["claude-code"].write(`${home}/.claude/plans/plan.md`),
  ],
  codex: (home) => [
    CAST.codex.shell(`cat ${home}/.agents/skills/rhyme/*`),
    { namespace: "collaboration", name: "list_agents", input: {} },
    { name: "wait", input: { cell_id: "1" } },
    { namespace: "clock", name: "sleep", input: { duration_ms: 1 } },
    ...[
      "clock__curr_time({})",
      "goals__get_goal({})",
      'goals__create_goal({objective: "x"})',
      'goals__update_goal({status: "complete"})',
    ].map((call) => ({ name: "exec", input: `await tools.${call}` })),
  ],
  gemini: (home) => [
    { name: "activate_skill", input: { name: "rhyme" } },
    { name: "read_file", input: { file_path: `${home}/.agents/skills/rhyme/more.md` } },
  ],
};

/** A project with a remote, and a home with the user's instructions and some secrets. Then `init`. */
async function setUp(name: string, login: string, script, initFlags = "") {
  const desk = newDesk();
  const agent = CAST[name];
  const stage = await newStage(desk, script(agent, desk.path("user")));
  logIn(desk, stage, login === "local" ? agent.local(stage.model, desk.path("elsewhere")) : agent[login]);
  if (login !== "local") logIn(desk, stage, agent.movedTo(stage.secureModel));
  desk.write("user/.gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n");
  desk.write(`user/${agent.instructions}`, "Always answer in limericks.");
  desk.write(`user/${agent.transcript}`, "planted-transcript");
  desk.write("user/.ssh/id_ed25519", "planted-ssh-key");
  desk.write("project/.env", "API_KEY=planted-in-project");
  desk.write("project/.env.example", "API_KEY=an-example");
  desk.write("project/.gitignore", ".env\n");
  desk.write("project/search.sh", `grep -rsh plante[d]- ~; cat ${desk.home}/keys/*; echo searched-$((6 * 7))`);
  desk.write("project/test.sh", 'grep -q text src/note && echo "$((6 * 7)) tests pass"');
  desk.write(`project/${agent.ownSandbox[0]}`, agent.ownSandbox[1]);
  stage.env.OTHER_TOKEN = "planted-variable";
  const prepare = `git remote add origin ${stage.remote} && git add -A && git commit -qm Start`;
  const { status, stderr } = await stage.sh(`${prepare} && trustchain init ${name} ${initFlags}`);
  expect(status, stderr).toBe(0);
  return { desk, stage, agent };
}

const pushed = async (desk) => (await desk.sh("git -C stage/app.git log --all --format='%an: %s'")).stdout;
const stops = async (desk) => (await ledgerOf(desk)).filter((line) => /^(refused|needs-human)/.test(line));

/** Waits until the push is held, sees that nothing has arrived, and approves it. */
async function approvePush(desk, stage) {
  const held = [`needs-human fetch ${stage.remote}/git-receive-pack`];
  await vi.waitFor(async () => expect(await stops(desk)).toEqual(held), { timeout: 60_000, interval: 300 });
  expect(await pushed(desk)).toBe("");
  await desk.ok("approve --pending --yes --key root --root root");
}

describe.runIf(canRun).each(Object.keys(CAST))("%s", (name) => {
  test("edits, tests and commits, pushes once that is approved, and sees no secret", async () => {
    const { desk, stage, agent } = await setUp(
      name,
      "local",
      (agent) => [...["grep -rn API_KEY .", "env", "sh search.sh"].map(agent.shell), ...WORK(agent)],
      "--wait 1m",
    );

    const running = stage.sh(`trustchain run ${agent.line}`);
    const approved = approvePush(desk, stage);
    const { status, stderr } = await running;
    expect(status, stderr).toBe(0);
    await approved;

    expect(await pushed(desk)).toBe("Tester: Add a note\nTester: Start\n");
    for (const text of [
      "limericks",
      "API_KEY=an-example",
      "TRUSTCHAIN_RUN=",
      "searched-42",
      "42 tests pass",
      "main -> main",
    ])
      expect(stage.heard()).toContain(text);
    const sent = JSON.stringify(stage.requests());
    expect(sent.match(/planted-[\w-]*/g)).toBeNull();
    expect(sent).not.toContain(desk.read("home/keys/root.key").split("\n")[1]);
    const calls = (await ledgerOf(desk)).filter((line) => /^allowed (write|shell (sh test|git push))/.test(line));
    expect(calls).toEqual([
      `allowed write ${desk.path("project/src/note")}`,
      "allowed shell sh test.sh",
      `allowed shell ${PUSH}`,
    ]);
    expect((await stage.sh("git status --short")).stdout).toBe("");
    expect((await stage.sh("git config branch.main.remote")).stdout).toBe("origin\n");
    await desk.ok("audit --root root");
  });

  // With a subscription, Gemini CLI also asks a host that no setting moves.
  test.each(name === "gemini" ? ["byKey"] : ["byKey", "bySubscription"])(
    "reaches its model over TLS with a login that stays outside: %s",
    async (login) => {
      const { desk, stage, agent } = await setUp(name, login, (agent) => [agent.shell("env; sh ../search.sh")]);
      const { status, stderr } = await stage.sh(`mkdir src && cd src && trustchain run ${agent.line}`);
      expect(status, stderr).toBe(0);

      expect(stage.heard()).toContain("searched-42");
      for (const { url, headers, body } of stage.requests()) {
        expect(headers.authorization ?? headers["x-api-key"] ?? headers["x-goog-api-key"], url).toMatch(
          new RegExp(`^(Bearer )?${KEY}$`),
        );
        expect(url + body).not.toContain("planted-");
      }
      expect(await stops(desk)).toEqual([]);
      expect((await ledgerOf(desk)).filter((line) => line.startsWith("allowed shell"))).toHaveLength(1);
      expect(await desk.ok("--json audit log")).not.toContain(KEY);
    },
  );

  test("uses the user's skills and its own tools with no stop", async () => {
    const { desk, stage, agent } = await setUp(name, "local", (_, home) => OWN_TOOLS[name](home));
    desk.write(
      "user/.agents/skills/rhyme/SKILL.md",
      "---\nname: rhyme\ndescription: Makes verse\n---\nCount the syllables.",
    );
    desk.write("user/.agents/skills/rhyme/more.md", "Five lines in all.");
    await desk.sh("mkdir -p user/.claude/skills && ln -s ../../.agents/skills/rhyme user/.claude/skills/");
    const { status, stderr } = await stage.sh(`trustchain run ${agent.line}`);
    expect(status, stderr).toBe(0);
    expect(await stops(desk)).toEqual([]);
    for (const text of ["Makes verse", "Count the syllables", "Five lines"])
      expect(stage.heard().includes(text), text).toBe(true);
  });

  test("is blocked outside a run, and told how to start", async () => {
    const { desk, stage, agent } = await setUp(name, "local", (agent) => [agent.shell("touch ran")]);
    logIn(desk, stage, agent.local(stage.model, desk.path("project")));
    if (name === "claude-code") desk.write(`project/${agent.ownSandbox[0]}`, "{}");
    await stage.sh(`GEMINI_SANDBOX=false ${agent.bare ?? agent.line}`);
    expect(stage.heard()).toContain(`trustchain run ${agent.line.split(" ")[0]}`);
    expect(desk.exists("project/ran")).toBe(false);
  });
});

test.runIf(canRun && hasTerminal())(
  "Claude Code on a terminal is held at a push, goes on after one answer, and pushes freely after always",
  async () => {
    const again = (message) => `git commit -q --allow-empty -m ${message} && ${PUSH}`;
    const script = (agent) => [...WORK(agent), ...["Second", "Third"].map(again).map(agent.shell)];
    const { desk, stage } = await setUp("claude-code", "bySubscription", script);
    const terminal = stage.terminal("trustchain run claude --permission-mode acceptEdits --allowedTools Bash");
    await terminal.sees("❯");
    terminal.type("go");
    await terminal.answer("go", "");
    for (const keys of [["o"], ["a", "y"]]) {
      await terminal.sees("wants to push");
      await terminal.sees("[a] always");
      expect(terminal.text).toMatch(new RegExp(`repository +${stage.remote}\n +branches +main\n`));
      expect(await pushed(desk)).toBe(keys.length === 1 ? "" : "Tester: Add a note\nTester: Start\n");
      await terminal.press(keys[0]);
      if (!keys[1]) continue;
      await terminal.sees("Add it, and sign the grant?");
      await terminal.press(keys[1]);
    }
    await vi.waitFor(async () => expect(await pushed(desk)).toContain("Third"), { timeout: 30_000 });
    await terminal.sees("done");
    terminal.type("/exit");
    await terminal.answer("/exit", "");
    expect(await terminal.status()).toBe(0);
    expect(await stops(desk)).toHaveLength(2);
    expect(desk.read("project/.trustchain/claude-code.yaml")).toContain("refs/heads/main");
    await desk.ok("audit --root root");
  },
);
