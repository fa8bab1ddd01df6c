/** The rules that hold for every agent, shown with Claude Code's events. */
import { createHash } from "node:crypto";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test, vi } from "vitest";
import { timeLimit } from "../../../src/gate/time-limit.js";
import { hookTimes } from "../../../src/guards/hooks/times.js";
import { BIN, finished, newDesk } from "../../support/cli.js";

const ANYTHING =
  "version: 1\nallow:\n  - actions: [shell, read, write, other]\ndeny:\n  - {actions: [read, write], where: path matches **/.env*}\n";

async function project(grant?: string) {
  const desk = newDesk();
  desk.env.HOME = desk.path("user");
  await desk.keys("root", "coder");
  const app = desk.path("app");
  for (const name of ["app/src/a.ts", "app/.env", "outside"]) desk.write(name, "text");
  desk.write(
    "app/grant.yaml",
    grant ??
      `version: 1\ndepth: 1\nallow:\n  - {actions: shell, class: read, where: "command runs cat *, cd *, grep **, npm test"}\n  - {actions: read, class: read, where: path under ${app}}\n  - {actions: write, where: path under ${app}/src}\nask:\n  - {actions: shell, where: command runs git push}\ndeny:\n  - {actions: [read, write], where: path matches **/.env*}\n`,
  );
  await desk.ok("delegate --key root --to coder --grant app/grant.yaml -o app/coder.token");
  const words = (flags = "") => `hook claude-code --token app/coder.token --grant app/grant.yaml --root root ${flags}`;
  const event = (tool_name: string, tool_input: object, rest = {}) =>
    JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "s",
      tool_use_id: "u",
      cwd: app,
      tool_name,
      tool_input,
      ...rest,
    });
  const hook = (tool: string, input: object, flags = "", rest = {}) =>
    desk.run(words(flags), { input: event(tool, input, rest) });
  const status = async (...given: Parameters<typeof hook>) => (await hook(...given)).status;
  const records = async () => (await desk.json("audit log --root root")).records.filter(({ kind }) => kind !== "grant");
  return { desk, app, words, event, hook, status, records, shell: (command: string) => status("Bash", { command }) };
}

test("an allowed call says nothing, and the event after it records the outcome but never the content", async () => {
  const { desk, app, hook, records } = await project();
  const input = { file_path: "src/new.ts", content: "sécret" };
  expect(await hook("Write", input)).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect(
    await hook("Write", input, "", { hook_event_name: "PostToolUse", tool_response: { text: "sécret \ud83d" } }),
  ).toMatchObject({ status: 0, stdout: "" });
  const args = { path: `${app}/src/new.ts`, sha256: createHash("sha256").update("sécret").digest("hex"), bytes: 7 };
  expect(await records()).toMatchObject([
    { verdict: "allowed", action: "write", args },
    { kind: "outcome", detail: expect.stringContaining("ok") },
  ]);
  expect(await desk.ok("audit export")).not.toContain("cret");
  expect(await desk.json("audit --root root")).toMatchObject({ exit: 0, findings: [] });
  expect(JSON.parse((await hook("Write", input, "--auto-approve")).stdout).hookSpecificOutput.permissionDecision).toBe(
    "allow",
  );
});

test("a refusal exits 2, is on record, and tells the model what to do", async () => {
  const { hook, records } = await project();
  expect(await hook("Bash", { command: "npm test; rm x" }, "--auto-approve")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/did not run[\s\S]*"rm x" is not allowed[\s\S]*ask the user/),
  });
  expect((await hook("CronCreate", {})).status).toBe(2);
  expect((await records()).map(({ action, code }) => `${action} ${code}`)).toEqual([
    "shell argument_not_allowed",
    "CronCreate action_not_allowed",
  ]);
});

test("rules hold for real paths, even of files that are not there yet", async () => {
  const { desk, app, status } = await project();
  for (const [link, target] of [
    ["out", desk.folder],
    ["env", "../.env"],
    ["dangling", "../../nowhere"],
    ["same", "a.ts"],
  ])
    symlinkSync(target, `${app}/src/${link}`);
  const read = (file_path: string) => status("Read", { file_path });
  for (const path of ["src/a.ts", "src/same", "src/../src/a.ts"]) expect(await read(path), path).toBe(0);
  for (const path of ["src/out/outside", "src/env", ".env", "../outside", "src/out/../a.ts", "~/x"])
    expect(await read(path), path).toBe(2);
  for (const file_path of ["src/out/new/file", "src/dangling"])
    expect(await status("Write", { file_path, content: "" }), file_path).toBe(2);
  for (const pattern of ["/etc/*", "../*", "{a,/etc}/*", "*/../../*"])
    expect(await status("Glob", { pattern }), pattern).toBe(2);
  expect(await status("Glob", { pattern: "src/**/*.{ts,js}" })).toBe(0);
});

test("a command may not name a denied file or the home", async () => {
  const { desk, app, shell } = await project();
  symlinkSync(".env", `${app}/plain`);
  symlinkSync(desk.home, `${app}/h`);
  for (const command of ["cat src/a.ts", "grep -r 'two words' src", "cat missing", "grep -rn .env.key src"])
    expect(await shell(command), command).toBe(0);
  for (const command of [
    "cat .env",
    "cat 'pl'ain",
    "cd src && cat ../plain",
    "grep --file=.env x",
    "grep -f.env x",
    "cat h/keys/root.key",
    `cat ${desk.home}/ledger.db`,
  ])
    expect(await shell(command), command).toBe(2);
});

test("a command's words are read from each folder that it may move to, and from inside an option", async () => {
  const { desk, app, shell, status } = await project(ANYTHING);
  desk.write("user/.env", "text");
  symlinkSync(".env", desk.path("user/dot"));
  symlinkSync("../.env", `${app}/src/up`);
  for (const command of [
    "cd; cat dot",
    "cd && cat $X ../home/keys/root.key | cat dot",
    "cd -P -- src && cat up",
    "env --chdir=src cat up",
    "cd src && cat /proc/self/cwd/up",
    "grep -rf.env x",
    "git show :0:.env",
    "git diff ':(top).env'",
  ])
    expect(await shell(command), command).toBe(2);
  for (const command of ["cat dot up", `${"cd src; cd ..; ".repeat(8)}ls`])
    expect(await shell(command), command).toBe(0);
  expect(await status("Glob", { pattern: "src/**/[...slug].ts" })).toBe(0);
});

test("a plan may mention the guard's own files", async () => {
  const { status } = await project("version: 1\nallow: [{actions: [TodoWrite, other]}]\n");
  const input = { todos: [{ content: "explain ~/.claude/settings.json" }] };
  expect([await status("TodoWrite", input), await status("other", input)]).toEqual([0, 2]);
});

test("work that never yields is stopped when its time is up", () => {
  expect(timeLimit(60_000)(() => 1)).toBe(1);
  const inTime = timeLimit(20);
  const forever = () => {
    for (;;);
  };
  expect(() => inTime(forever)).toThrow("in time");
  expect(() => inTime(forever)).toThrow("in time");
});

test("the time for looking at files shrinks with the timeout", () => {
  expect([600_000, 30_000, 3000].map((timeout) => hookTimes(timeout).looking)).toEqual([8000, 8000, 800]);
});

test("whatever the token says, the guard's own files are off limits", async () => {
  const { desk, app, status, shell } = await project(ANYTHING);
  symlinkSync(".claude", `${app}/c`);
  const write = (file_path: string, flags = "") => status("Write", { file_path, content: "" }, flags);
  for (const path of [
    "coder.token",
    "grant.yaml",
    ".claude/settings.json",
    "c/settings.local.json",
    "src/.claude/settings.json",
    "~/.claude/settings.json",
    `${desk.home}/config.yaml`,
  ])
    expect([await write(path), await write(path, "--observe")], path).toEqual([2, 2]);
  expect(await status("Read", { file_path: `${desk.home}/keys/coder.key` })).toBe(2);
  expect(await status("other", { files: [`${desk.home}/keys/coder.key`] })).toBe(2);
  for (const command of [
    "rm -r .claude",
    "echo > grant.yaml",
    "cat $TRUSTCHAIN_HOME/keys/*",
    "cat <.e*",
    "cat ../h?me/ledger.db",
  ])
    expect(await shell(command), command).toBe(2);
  expect([
    await write(".claude/notes.md"),
    await status("Read", { file_path: "grant.yaml" }),
    await shell("ls * | wc -l > $OUT"),
  ]).toEqual([0, 0, 2]);
  expect(await shell("ls src/* | wc -l > count")).toBe(0);
});

test("a kernel's deny rules hold for real paths and for a command's words, also when observing", async () => {
  const { desk, app, status, hook } = await project();
  symlinkSync("a.ts", `${app}/src/link`);
  desk.write("kernel.yaml", "deny:\n  - {actions: read, where: path matches **/a.ts}\n");
  await desk.ok("kernel freeze kernel.yaml --key root");
  expect([
    await status("Read", { file_path: "src/link" }, "--observe"),
    await status("Bash", { command: "cat src/link" }, "--observe"),
  ]).toEqual([2, 2]);
  expect(await hook("Bash", { command: "make" }, "--observe --auto-approve")).toMatchObject({
    status: 0,
    stdout: "",
    stderr: expect.stringContaining("observing"),
  });
});

test("a call that needs a human is blocked until it is approved, or waits for the answer", async () => {
  const { desk, words, event, hook, shell } = await project();
  expect(await hook("Bash", { command: "git push" })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("trustchain approve"),
  });
  await desk.ok("approve --pending --key root --yes");
  expect(await shell("git push")).toBe(0);
  for (const [answer, status] of [
    ["--yes", 0],
    ["--deny", 2],
  ]) {
    const waiting = desk.run(words("--wait 1m"), { input: event("Bash", { command: "git push" }), process: true });
    await vi.waitFor(
      async () => expect((await desk.json(`approve --pending --key root ${answer}`)).answers).toHaveLength(1),
      30_000,
    );
    expect((await waiting).status).toBe(status);
  }
});

test("a waiting patch adds no record when it is retried, and each approval lets one of two hooks run it", async () => {
  const { desk, event, records } = await project(
    "version: 1\nallow:\n  - {actions: write, where: path matches **/src/*}\nask:\n  - {actions: write, where: path matches **/ci/*}\n",
  );
  const command = "*** Begin Patch\n*** Add File: src/b\n+x\n*** Add File: ci/c\n+x\n*** End Patch";
  const apply = (flags = "") =>
    desk.run(`hook codex --token app/coder.token --root root ${flags}`, {
      input: event("apply_patch", { command }),
      process: true,
    });
  expect([(await apply()).status, (await apply()).status]).toEqual([2, 2]);
  expect(await records()).toHaveLength(1);
  const ended = [];
  const hooks = [1, 2].map(async () => ended.push((await apply("--wait 1m")).status));
  for (const count of [1, 2]) {
    await vi.waitFor(
      async () => expect((await desk.json("approve --pending --key root --yes")).answers).toHaveLength(1),
      30_000,
    );
    await vi.waitFor(() => expect(ended).toHaveLength(count), 30_000);
  }
  await Promise.all(hooks);
  expect(ended).toEqual([0, 0]);
});

test("a sub-agent's calls are one hop further, under its own grant", async () => {
  const { desk, status, records } = await project();
  desk.write("sub.yaml", "version: 1\nttl: 2d\nmax_uses: 1\nallow: [{actions: read}]\n");
  const sub = (tool: string, input: object, agent_id = "a1") => status(tool, input, "--sub sub.yaml", { agent_id });
  const input = { file_path: "src/a.ts" };
  expect([
    await sub("Bash", { command: "npm test" }),
    await sub("Read", input),
    await sub("Read", input),
    await sub("Read", input, "a2"),
  ]).toEqual([2, 0, 2, 0]);
  expect(await status("Bash", { command: "npm test" }, "--sub sub.yaml")).toBe(0);
  expect((await desk.json(`audit show ${(await records())[1].seq}`)).links).toHaveLength(2);
});

test("each file of a patch is a call, and none is spent if one is refused", async () => {
  const { desk, event, records } = await project();
  const patch = (...files: string[]) =>
    `*** Begin Patch\n${files.map((file) => `*** Add File: ${file}\n+x\n`).join("")}*** End Patch`;
  const apply = async (command: string) =>
    (await desk.run("hook codex --token app/coder.token --root root", { input: event("apply_patch", { command }) }))
      .status;
  expect([await apply(patch("src/b", "README")), await apply(patch("src/b", "src/c")), await apply("")]).toEqual([
    2, 0, 2,
  ]);
  expect((await records()).map(({ verdict }) => verdict)).toEqual(["refused", "allowed", "allowed", "refused"]);
});

test("a patch that runs out of time leaves none of its files on record as running", async () => {
  const { desk, event, records } = await project();
  const command = "*** Begin Patch\n*** Add File: src/b\n+x\n*** Add File: src/c\n+x\n*** End Patch";
  // The clock jumps once the ledger has grown, and so after a file is admitted.
  const jump = desk.write(
    "jump.cjs",
    `const { now } = Date;
    const { statSync } = require("fs");
    const size = () => statSync("${desk.path("home/ledger.db-wal")}", { throwIfNoEntry: false })?.size ?? 0;
    const first = size();
    Date.now = () => now() + (size() > first ? 20_000 : 0);`,
  );
  await desk.ok("audit init");
  const ran = await desk.run("hook codex --token app/coder.token --root root", {
    input: event("apply_patch", { command }),
    env: { NODE_OPTIONS: `--require ${jump}` },
    process: true,
  });
  expect(ran).toMatchObject({ status: 2, stderr: expect.stringContaining("in time") });
  const all = await records();
  const allowed = all.filter(({ verdict }) => verdict === "allowed");
  expect(allowed).not.toEqual([]);
  expect(all.filter(({ kind }) => kind === "outcome").map(({ detail }) => detail)).toEqual(
    allowed.map(({ seq }) => `of record ${seq}: not started, after 0 ms`),
  );
});

describe("every failure blocks, with a reason", () => {
  const blocked = { status: 2, stderr: expect.stringMatching(/\w/) };

  test("bad input and wrong usage", async () => {
    const { desk, words, event } = await project();
    const good = event("Bash", { command: "npm test" });
    const inputs = [
      "",
      "{",
      "[]",
      good.replace("PreToolUse", "Other"),
      good.replace('"cwd":"/', '"cwd":"'),
      good.replace('{"command"', '{"command":"rm","command"'),
      event("Bash", {}),
      event("Read", { file_path: 5 }),
      event("shell", { command: "npm test" }),
    ];
    for (const input of inputs) expect(await desk.run(words(), { input }), input).toMatchObject(blocked);
    const lines = [
      words("--nope"),
      words("--json"),
      words("--ledger gone.db"),
      words("--key root"),
      words("--revocations gone"),
      "hook claude-code --root root",
      "hook claude-code --token gone --root root",
      "hook claude-code --token app/grant.yaml --root root",
      "hook cursor",
      "hook",
    ];
    for (const line of lines) expect(await desk.run(line, { input: good }), line).toMatchObject(blocked);
  });

  test("a missing grant file, though the outcome of a tool that removed it is still recorded", async () => {
    const { app, hook, records } = await project();
    const input = { command: "npm test" };
    expect((await hook("Bash", input)).status).toBe(0);
    rmSync(`${app}/grant.yaml`);
    expect((await hook("Bash", input, "", { hook_event_name: "PostToolUse" })).status).toBe(0);
    expect(await hook("Bash", input)).toMatchObject({ status: 2, stderr: expect.stringContaining("yaml is missing") });
    expect(await records()).toMatchObject([{ verdict: "allowed" }, { kind: "outcome" }]);
  });

  test.each([
    ["gemini --auto-approve", "would have no effect"],
    ["codex --auto-approve", "would have no effect"],
    ["gemini --wait 5m", "at most 40s"],
    ["claude-code --timeout 9s --wait 4s", "at most 3s"],
  ])("a flag that could not do what it says: %s", async (flags, cause) => {
    expect(await newDesk().run(`hook ${flags}`)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  });

  test("a locked ledger, and an event that never ends", async () => {
    const { desk, words, event } = await project();
    const database = new DatabaseSync(`${desk.home}/ledger.db`);
    database.exec("BEGIN IMMEDIATE");
    expect(
      await desk.run(words("--timeout 3s"), { input: event("Bash", { command: "npm test" }), process: true }),
    ).toMatchObject(blocked);
    database.close();
    expect(await finished(desk.start(words("--timeout 1s")))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("could not decide"),
    });
  });

  test("a broken installation", async () => {
    const desk = newDesk();
    desk.write("broken/bin/package.json", "{}");
    cpSync(BIN, desk.path("broken/bin/trustchain.js"));
    expect(await finished(desk.spawn(process.execPath, ["broken/bin/trustchain.js", "hook", "codex"]))).toMatchObject(
      blocked,
    );
  });
});
