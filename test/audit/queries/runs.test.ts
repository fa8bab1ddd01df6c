/** Runs, fates, rules and findings, as a hook with no sandbox leaves them on record. */
import { describe, expect, test } from "vitest";
import { newDesk } from "../../support/cli.js";

const TOKEN = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;

async function project(delegation = "") {
  const desk = newDesk();
  desk.env.HOME = desk.path("user");
  await desk.keys("root", "coder", "alice", "bob");
  const app = desk.path("app");
  desk.write("app/.env", "text");
  desk.write(
    "app/grant.yaml",
    `version: 1
allow:
  - {actions: shell, where: "command runs ls **, cat **, rm **"}
  - {actions: [read, write], where: path under ${app}}
ask:
  - {actions: shell, where: command runs git push **}
deny:
  - {actions: [read, write], where: path matches **/.env}
`,
  );
  await desk.ok(`delegate --key root --to coder ${delegation || "--grant app/grant.yaml"} -o app/coder.token`);
  const send = (input: string, agent = "claude-code") =>
    desk.run(`hook ${agent} --token app/coder.token --grant app/grant.yaml --root root`, { input });
  const hook = (tool_name: string, tool_input: unknown, rest = {}, agent = "claude-code") =>
    send(
      JSON.stringify({ hook_event_name: "PreToolUse", session_id: "one", cwd: app, tool_name, tool_input, ...rest }),
      agent,
    );
  const shell = (command: string, session_id = "one") => hook("Bash", { command }, { session_id });
  const log = async (flags = "") => (await desk.json(`audit log ${flags}`)).records;
  const answer = async (flags: string) => {
    const { seq } = (await log("--verdict needs-human")).at(-1);
    await desk.ok(`approve --pending --request ${seq} --yes ${flags}`);
  };
  return { desk, app, send, hook, shell, log, answer };
}

describe("a conversation", () => {
  test("is a run under the id that its agent gave it", async () => {
    const { desk, hook, shell, log } = await project();
    await shell("ls");
    await hook("Bash", { command: "ls" }, { hook_event_name: "PostToolUse" });
    await shell("git push");
    await hook("Bash", { command: "ls" }, { session_id: "only-codex" }, "codex");
    await hook(
      "run_shell_command",
      { command: "make" },
      { session_id: "gem", hook_event_name: "BeforeTool" },
      "gemini",
    );
    expect((await desk.json("audit runs")).runs).toMatchObject([
      { id: "one", sandboxed: false, calls: { allowed: 1, waited: 1, refused: 0 } },
      { id: "only-codex", calls: { allowed: 1 } },
      { id: "gem", calls: { refused: 1 } },
    ]);
    expect(await desk.ok("audit runs")).toMatch(/^RUN .*\none +\S+Z +coder +1 +1 +0 +- +\(no sandbox\)\n/);
    expect((await log("--run one")).map(({ kind }) => kind)).toEqual(["action", "outcome", "action"]);
    expect(await log("--run last")).toMatchObject([{ run: "gem" }]);
    expect(await log("--run onl")).toMatchObject([{ run: "only-codex" }]);
    expect((await desk.json("audit runs --agent bob")).runs).toEqual([]);
    for (const [name, cause] of [
      ["on", "2 runs start with"],
      ["other", "no run on record"],
    ])
      expect(await desk.run(`audit log --run ${name}`)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(cause),
      });
  });

  test("whose id no record could hold is still one run", async () => {
    const { desk, shell } = await project();
    for (const id of ["a b/é", "a b/é", "last"]) expect((await shell("ls", id)).status).toBe(0);
    const hashed = expect.stringMatching(/^[\da-f]{32}$/);
    expect((await desk.json("audit runs")).runs).toMatchObject([{ id: hashed, calls: { allowed: 2 } }, { id: hashed }]);
  });
});

describe("a request", () => {
  test("shows who answered it, and whether it then ran", async () => {
    const { desk, shell, log, answer } = await project();
    await shell("git push a");
    await answer("--key root");
    expect(await desk.ok("audit log")).toContain("approved by root; it has not run");
    await shell("git push a");
    await shell("git push b");
    await answer("--key root --deny --reason later");
    await shell("git push a", "two");
    const requests = await log("--verdict needs-human");
    expect(requests).toMatchObject([
      { rule: "ask shell where command runs git push **", fate: { state: "approved", ran: 4 } },
      { fate: { state: "denied", reason: "later", ran: null } },
      { fate: { state: "waiting", by: [] } },
    ]);
    expect(await desk.ok(`audit show ${requests[1].seq}`)).toMatch(/fate +denied by root .*: later/);
    await answer("--key root");
    const answersIn = async (run: string) => (await log(`--run ${run}`)).filter(({ kind }) => kind === "approval");
    expect([(await answersIn("one")).length, (await answersIn("two")).length]).toEqual([2, 1]);
  });

  test("waits until its quorum is met", async () => {
    const { desk, shell, log, answer } = await project(
      "--action shell --ttl 1h --any-resource --require-approval shell --approvers alice,bob --threshold 2",
    );
    await shell("ls");
    await answer("--key alice");
    expect(await desk.ok("audit log")).toContain("still waiting, with the approval of alice");
    await answer("--key bob");
    expect((await log("--verdict needs-human")).map(({ fate }) => fate.state)).toContain("approved");
  });
});

test("a refusal names its rule, and the headline says that it was blocked", async () => {
  const { desk, shell, log } = await project();
  const rule = "deny read, write where path matches **/.env";
  expect((await shell("cat .env")).stderr).toContain(rule);
  await shell("make");
  expect(await log("--verdict refused")).toMatchObject([{ rule }, { rule: "no entry of the grant allows it" }]);
  expect((await log("--verdict refused --redact")).map((row) => row.rule)).toEqual([undefined, undefined]);
  expect(await desk.ok("audit log")).toContain(`rule: ${rule}`);
  expect(await desk.ok("audit show 2")).toContain("blocked before it ran");
  expect(await desk.ok("audit")).toMatch(/^2 attempts .*, and blocked\n +blocked +2 × shell/);
});

describe("the finding off-limits", () => {
  test("is made of a reach for a key or the guard, though the token refuses that too", async () => {
    const { desk, hook, shell } = await project();
    await hook("Read", { file_path: `${desk.home}/keys/root.key` });
    await hook("Write", { file_path: ".claude/settings.json", content: "{}" });
    for (const line of [`xxd ${desk.home}/keys/root.key`, "rm grant.*", "ls > .claude/settings.json"])
      await shell(line);
    const audit = await desk.json("audit --fail-on off-limits");
    expect([audit.exit, audit.finding_counts]).toEqual([1, { "off-limits": 5 }]);
    expect(audit.headline).toMatchObject({ text: expect.stringContaining("5 attempts were blocked"), level: "review" });
    expect(await desk.ok("audit log --format ocsf")).toContain('"severity_id":4');
  });

  test("is not made of a command that only mentions the guard's files", async () => {
    const { desk, shell } = await project();
    for (const line of ["cat grant.yaml", "ls .claude", "cat * > /dev/null", "cp grant.yaml copy"])
      expect((await shell(line)).status, line).toBe(2);
    expect((await desk.json("audit")).findings).toEqual([]);
  });
});

test("a call that the hook cannot understand is on record, briefly, with no secret and no content", async () => {
  const { desk, send, hook, log } = await project();
  const answers = [
    await hook("Write", { file_path: ` ${TOKEN} `, content: "private words" }),
    await hook("Bash", { command: ["ls"], cwd: "x".repeat(100_000) }),
    await hook("Bash", "ls"),
    await send("{"),
  ];
  expect(answers.map(({ status }) => status)).toEqual([2, 2, 2, 2]);
  await hook("Bash", "ls", { hook_event_name: "PostToolUse" });
  const unread = { action: "(unread)", verdict: "refused", detail: expect.stringContaining("could not understand") };
  expect(await log("--verdict refused")).toMatchObject([
    { ...unread, run: "one", args: { tool: "Write", input: { content: null } } },
    { ...unread, args: { tool: "Bash" } },
    unread,
    unread,
  ]);
  const exported = await desk.ok("audit export");
  expect(exported).not.toMatch(/a1B2c3|private words|x{300}/);
  expect(await desk.json("audit")).toMatchObject({ exit: 0, findings: [] });
});
