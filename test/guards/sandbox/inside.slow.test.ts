/** The hook, `invoke` and `mcp sign` inside a real run, which answers them from outside. */
import { symlinkSync } from "node:fs";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { finished, newDesk, PROJECT, wordsOf } from "../../support/cli.js";
import { needs } from "../../support/programs.js";
import { startGate } from "../../support/served.js";

/** Runs each line of its stdin as a script, with an input, and prints how that ended. */
const OBEY = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { script, input } = JSON.parse(line);
  const { status, stdout, stderr } = require("child_process").spawnSync("sh", ["-c", script], { input, encoding: "utf8" });
  console.log(JSON.stringify({ status, stdout, stderr }));
});`;

const grantFor = (app: string) => `version: 1
depth: 1
allow:
  - {actions: shell, class: read, where: [sandboxed = true, "command runs cat *, ls"]}
  - {actions: [read, write], class: read, where: [sandboxed = true, path under ${app}]}
  - {actions: [read, write], class: read, where: [sandboxed = true, private = true]}
  - {actions: read, class: read, where: [sandboxed = true, "path under ${PROJECT}test/guards/mcp/servers"]}
  - {actions: tool, where: [sandboxed = true, name prefix mcp__ok__]}
  - {actions: [status, echo, run]}
ask:
  - {actions: shell, where: [sandboxed = true, command runs git push]}
deny:
  - {actions: [read, write], where: path matches **/.env}
`;

async function inRun(flags = "", kind = "local") {
  const desk = newDesk();
  const app = desk.path("app");
  desk.env.HOME = desk.path("user");
  for (const name of ["user/.profile", "app/a.txt", "app/.env", "outside/there"]) desk.write(name, "text");
  desk.write("grant.yaml", grantFor(app));
  desk.write("sub.yaml", `version: 1\nallow:\n  - {actions: read, class: read, where: path under ${app}}\n`);
  await desk.keys("root", "coder");
  await desk.ok("delegate --key root --to coder --grant grant.yaml -o app/coder.token", "audit init");
  const served = kind === "served" ? await startGate(desk, "--root home/keys/root.pub") : undefined;
  const gate = served ? `${served.flags} --key root` : "";
  const words = wordsOf(`run --token coder.token --root root ${served?.flags ?? ""} ${flags} --`);
  const child = desk.start([...words, process.execPath, "-e", OBEY], { cwd: app });
  const ended = finished(child);
  const end = () => {
    child.stdin.end();
    return ended;
  };
  onTestFinished(async () => void (await end()));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const sh = async (script: string, input = "") => {
    child.stdin.write(`${JSON.stringify({ script, input })}\n`);
    const { value } = await lines.next();
    if (value === undefined) throw new Error(`the run ended:\n${(await ended).stderr}`);
    return JSON.parse(value);
  };
  const event = (tool_name: string, tool_input: object, rest = {}) =>
    JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: app, tool_name, tool_input, ...rest });
  const hook = (...given: Parameters<typeof event>) => sh('env -i "$TRUSTCHAIN_RUN/hook" claude-code', event(...given));
  const records = async () => (await desk.json(`audit log --root root ${gate}`)).records;
  const last = async () => (await records()).at(-1);
  return { desk, app, served, gate, sh, event, hook, records, last, end };
}

describe.runIf(needs("bwrap", "socat"))("inside a run", () => {
  test.each(["local", "served"])(
    "with a %s gate, calls are sandboxed, wait for a human and obey a pause",
    async (kind) => {
      const { desk, gate, sh, hook, records, last, end } = await inRun("--wait 20s --auto-approve", kind);
      const allowed = await hook("Bash", { command: "cat .env" });
      expect(allowed).toMatchObject({ status: 0, stderr: "" });
      expect(JSON.parse(allowed.stdout).hookSpecificOutput.permissionDecision).toBe("allow");
      const after = { hook_event_name: "PostToolUse", tool_response: "é".repeat(500_000) };
      expect(await hook("Bash", { command: "cat .env" }, after)).toEqual({ status: 0, stdout: "", stderr: "" });
      const [start, call, outcome] = (await records()).filter(({ kind }) => kind !== "grant");
      expect(call).toMatchObject({
        verdict: "allowed",
        args: { command: "cat .env", sandboxed: true },
        run: start.run,
      });
      expect(outcome.detail).toContain(`of record ${call.seq}: ok`);
      expect(await hook("Bash", { command: "rm é" })).toMatchObject({
        status: 2,
        stdout: "",
        stderr: expect.stringMatching(/^trustchain refused this call.*rm é[\s\S]*\n$/),
      });

      const held = hook("Bash", { command: "git push" });
      await expect.poll(async () => (await last()).verdict, { timeout: 10_000 }).toBe("needs-human");
      await desk.ok(`approve --pending --yes --root root ${gate || "--key root"}`);
      expect((await held).status).toBe(0);

      const signed = await sh("trustchain invoke --action status --arg n=1");
      const { args, inputs } = JSON.parse(signed.stdout).invocation.proof.payload;
      expect({ args, inputs }).toEqual({ args: { n: 1 }, inputs: [start.run] });
      expect((await desk.run("verify - --root root", { input: signed.stdout })).status).toBe(0);

      await desk.ok(`pause ${gate || "--key root"}`);
      const paused = { stdout: "", stderr: expect.stringContaining("paused") };
      expect(await hook("Bash", { command: "ls" })).toMatchObject({ ...paused, status: 2 });
      expect(await sh("trustchain invoke --action status")).toMatchObject({ ...paused, status: 1 });
      await end();
      expect((await records()).filter(({ action }) => action === "fetch")).toEqual([]);
      expect((await desk.json(`audit --root root ${gate}`)).exit).toBe(0);
    },
  );

  test.each(["local", "served"])("with a %s gate, the run ends with what it did, and a way to more", async (kind) => {
    const { desk, gate, hook, last, end } = await inRun("", kind);
    const shell = async (command: string) => (await hook("Bash", { command })).status;
    expect(await shell("cat coder.token")).toBe(0);
    expect(await shell("git push")).toBe(2);
    await desk.ok(`approve --pending --request ${(await last()).seq} --yes ${gate || "--key root"}`);
    expect(await shell("git push")).toBe(0);
    await hook("Read", { file_path: ".env" });
    await hook("Read", { file_path: `${desk.home}/keys/root.key` });
    expect([await shell(`cat ${desk.home}/keys/*`), await shell("echo > coder.token")]).toEqual([2, 2]);
    const { stderr } = await end();
    expect(stderr).toMatch(
      /trustchain run \w{12}: 2 calls allowed, 1 waited, 4 refused\n +waited +shell git push \(approved\)/,
    );
    expect(stderr).toContain(".env (deny read, write where path matches **/.env)");
    const listed = await desk.json(/more +trustchain (.*)/.exec(stderr)[1]);
    expect(listed.records.map(({ kind }) => kind)).toContain("approval");
    expect((await desk.json(`audit runs ${gate}`)).runs).toMatchObject([
      { sandboxed: true, ended: "exit 0", calls: { allowed: 2, waited: 1, refused: 4 } },
    ]);
    expect((await desk.json(`audit ${gate}`)).finding_counts["off-limits"]).toBe(3);
  });

  test("paths are judged as the agent sees them, and tell nothing about the rest of the machine", async () => {
    const { desk, app, sh, event, hook, last } = await inRun("--sub ../sub.yaml");
    const read = async (file_path: string, rest = {}) => (await hook("Read", { file_path }, rest)).status;
    expect(await read("a.txt")).toBe(0);
    expect((await last()).args).toEqual({ path: `${app}/a.txt`, sandboxed: true });
    expect((await hook("Write", { file_path: "/tmp/scratch", content: "" })).status).toBe(0);
    expect((await last()).args).toMatchObject({ private: true, sandboxed: true });
    await read("~/notes");
    expect(`${(await last()).args.path}\n`).toBe((await sh("echo ~/notes")).stdout);
    await sh("ln -s .env innocent");
    expect([await read(".env"), await read("innocent")]).toEqual([2, 2]);
    for (const file_path of ["coder.token", ".claude/settings.local.json", "/tmp/.claude/settings.json"])
      expect((await hook("Write", { file_path, content: "" })).stderr).toContain("own guard");

    // Only someone who looked outside could know that this link leads back into the project.
    symlinkSync(`${app}/a.txt`, desk.path("outside/back"));
    await sh("ln -s ../outside/back via-back; ln -s ../outside/none via-none");
    expect([await read("via-back"), await read("via-none")]).toEqual([2, 2]);
    const replace = async (file_path: string, cwd: string) => {
      const given = event(
        "replace",
        { file_path, old_string: "a", new_string: "b" },
        { hook_event_name: "BeforeTool", cwd },
      );
      return (await sh('"$TRUSTCHAIN_RUN/hook" gemini', given)).stderr.replace(file_path, "NAME");
    };
    expect(await replace("there", desk.path("outside"))).toBe(await replace("absent", desk.path("outside")));
    expect(await replace("a.txt", app)).toBe("");

    expect((await hook("mcp__ok__list", { sandboxed: false })).status).toBe(0);
    expect((await last()).args).toEqual({ name: "mcp__ok__list", input: { sandboxed: false }, sandboxed: true });
    const holder = (await last()).agent;
    expect(await read("a.txt", { agent_id: "helper" })).toBe(0);
    expect((await last()).delegator).toBe(holder);
    expect(desk.exists("home/hooks/sub-agents")).toBe(false);
  });

  test("an earlier hook line asks the run too, and whatever goes wrong blocks", async () => {
    const { sh, event, last } = await inRun();
    const line = "TRUSTCHAIN_HOME=/absent trustchain hook claude-code --token /absent --trust /absent --observe";
    expect(await sh(line, event("Bash", { command: "ls" }))).toEqual({ status: 0, stdout: "", stderr: "" });
    expect((await last()).args).toEqual({ command: "ls", sandboxed: true });
    const blocked = (reason: string) => ({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
    expect(await sh(line, event("Bash", { command: "rm x" }))).toEqual(blocked("refused"));
    expect(await sh(`TRUSTCHAIN_RUN=/absent ${line}`)).toEqual(blocked("cannot start"));
    expect(await sh('"$TRUSTCHAIN_RUN/hook" claude-code', "{")).toEqual(blocked("not valid JSON"));
    expect(await sh('"$TRUSTCHAIN_RUN/hook" nobody')).toEqual(blocked("name of an agent"));
    expect(await sh('head -c 34000000 /dev/zero | tr "\\0" x | "$TRUSTCHAIN_RUN/hook" codex')).toEqual(
      blocked("trustchain"),
    );
    const { server } = JSON.parse((await sh('cat "$TRUSTCHAIN_RUN/control.json"')).stdout);
    const unproxied = await fetch(`http://${server}/hook/claude-code`, {
      method: "POST",
      body: event("Bash", { command: "ls" }),
    });
    expect(unproxied.status).toBe(403);
  });

  test("the run signs only plain calls under its own token, and other commands say why they cannot work", async () => {
    const { desk, sh, records } = await inRun();
    const refused = async (words: string, reason: string) => {
      const { status, stdout, stderr } = await sh(`trustchain ${words}`);
      expect({ isRefused: status !== 0, stdout, stderr }).toEqual({
        isRefused: true,
        stdout: "",
        stderr: expect.stringContaining(reason),
      });
    };
    await refused("invoke --force --action shell --arg command=ls --arg Sand_boxed=true", "only trustchain run may");
    await refused("invoke --force --action read --arg path=/x --arg private=true", "only trustchain run may");
    await refused("invoke --force --action run --arg command=x --arg boundary=y", "from inside another");
    await desk.ok("attenuate app/coder.token --to coder --action status -o app/narrow.token");
    await refused("invoke narrow.token --action status", "only under its own token");
    for (const words of ["exec --action status -- true", "spawn --grant x -- true", "attenuate coder.token --to coder"])
      await refused(words, "cannot work inside trustchain run");

    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "echo", arguments: { a: 1 } } };
    const server = `${process.execPath} ${PROJECT}test/guards/mcp/servers/plain.js`;
    const proxied = await sh(
      `trustchain mcp sign --key coder --token coder.token -- ${server}`,
      `${JSON.stringify(call)}\n`,
    );
    expect(proxied.stdout, proxied.stderr).toContain((await records()).find(({ run }) => run).run);
  });
});
