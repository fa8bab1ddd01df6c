import { readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { descendantsOf } from "../../../src/guards/sandbox/process/family.js";
import { BIN } from "../../support/cli.js";
import { Terminal } from "../../support/terminal.js";
import { hasSandbox, newSandbox } from "./desk.js";

const SOON = { timeout: 20_000, interval: 50 };

function stateOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").replace(/^.*\) /s, "")[0];
  } catch {
    return "Z";
  }
}

const allEnd = (pids) => vi.waitFor(() => expect(pids.filter((pid) => stateOf(pid) !== "Z")).toEqual([]), SOON);

const recordsOf = async (desk) =>
  (await desk.ok("audit export"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe.runIf(hasSandbox())("a run", () => {
  test("is on record with its command and its boundary, though the token names no such action", async () => {
    const { desk, project, flags } = await newSandbox();
    const ran = await desk.run([...flags, "sh", "-c", 'cat; echo "$@"; exit 3', "sh", "--json", "it's"], {
      cwd: project,
      input: "in ",
      process: true,
    });
    expect(ran).toMatchObject({ status: 3, stdout: "in --json it's\n" });
    const [, start, outcome] = await recordsOf(desk);
    expect(JSON.parse(start.attachment.invocation).payload.args).toMatchObject({
      command: expect.stringMatching(/^sh -c /),
      boundary: { write: [project] },
    });
    expect(outcome.statement.payload.status).toBe("exit 3");
    await desk.ok("audit --root root");
  });

  test("shows the program its own processes, under the ids that it can signal", async () => {
    const { inside } = await newSandbox();
    const ran = await inside(
      'read -r pid _ </proc/self/stat; [ "$pid" = $$ ] && echo same; ls /dev/.buried/* 2>/dev/null',
    );
    expect(ran.stdout).toBe("same\n");
  });

  test("passes on a short list of variables, and those that are named", async () => {
    const { inside } = await newSandbox();
    const env = { SECRET: "a", WANTED: "b c'", LANG: "C", SSH_AUTH_SOCK: "/x" };
    const ran = await inside(
      'echo "$SECRET|$WANTED|$GIVEN|$LANG|$SSH_AUTH_SOCK$TRUSTCHAIN_HOME"',
      ["--env", "WANTED", "--env", "GIVEN=d"],
      { env },
    );
    expect(ran.stdout).toBe("|b c'|d|C|\n");
    for (const name of ["UNSET", "TRUSTCHAIN_HOME", "a b"])
      expect((await inside("true", ["--env", name])).status).toBe(125);
  });

  test("does not start without a sandbox, a program or a token that stands, and says why", async () => {
    const { desk, flags, project, inside } = await newSandbox();
    symlinkSync(process.execPath, desk.path(".bin/node"));
    const bare = await inside("touch ran", [], { env: { PATH: desk.path(".bin") } });
    expect([bare.status, bare.stderr]).toEqual([125, expect.stringContaining("sudo apt-get install bubblewrap socat")]);
    const missing = await desk.run([...flags, "--", "no-such-program"], { cwd: project });
    expect([missing.status, missing.stderr]).toEqual([125, expect.stringContaining("no such program")]);
    const nested = await inside("trustchain run true");
    expect([nested.status, nested.stderr]).toEqual([125, expect.stringContaining("inside a run already")]);
    await desk.ok("revoke coder.token --key root");
    const revoked = await inside("touch ran");
    expect([revoked.status, revoked.stderr]).toEqual([125, expect.stringContaining("revoked")]);
    expect((await recordsOf(desk)).at(-1).statement.payload.verdict).toBe("link_revoked");
    expect(desk.exists("user/app/ran")).toBe(false);
  });

  test.each(["a revocation", "a kill", "a narrower token"])(
    "%s ends the program and all that it started",
    async (cause) => {
      const { desk, shell, sign, project } = await newSandbox();
      const { ask, child, ended } = await shell();
      await ask("(setsid sleep 1000 >/dev/null 2>&1 &)");
      const family = descendantsOf(child.pid);
      expect(family.length).toBeGreaterThan(5);
      if (cause === "a kill") child.kill("SIGKILL");
      else if (cause === "a revocation") await desk.ok("revoke coder.token --key root");
      else await sign({ deny: [{ actions: ["read"], where: `path under ${project}/src` }] });
      await allEnd(family);
      if (cause !== "a kill")
        expect(await ended).toMatchObject({ status: 137, stderr: expect.stringContaining("the run was stopped") });
    },
  );

  test("goes on under a renewed token, and ends when that one expires", async () => {
    const { desk, shell, sign } = await newSandbox();
    const { ask, ended } = await shell();
    desk.write("old.token", desk.read("coder.token"));
    await sign({ ttl: "8s" });
    await desk.ok("revoke old.token --key root");
    await vi.waitFor(
      async () => expect(await ask("cat $TRUSTCHAIN_TOKEN")).toBe(desk.read("coder.token").trim()),
      SOON,
    );
    expect(await ended).toMatchObject({ status: 137, stderr: expect.stringContaining("expired") });
  });

  test("passes a signal on, and ends as its program does", async () => {
    const { shell } = await newSandbox();
    const { child, ended } = await shell();
    child.kill("SIGTERM");
    expect((await ended).signal).toBe("SIGTERM");
  });

  test("on a terminal: resizing, Ctrl-C and Ctrl-Z work, and the program cannot type into the user's", async () => {
    const { desk, flags, write, project } = await newSandbox();
    write(
      "program",
      `$| = 1;
      $SIG{WINCH} = sub { print "size ", qx(stty size) };
      $SIG{INT} = sub { print "interrupted\\n" };
      # TIOCSTI types a character, and here into the program's own terminal alone.
      for my $fd (0..9) { my $key = "#"; open(my $file, "<&", $fd) or next; ioctl($file, 0x5412, $key) }
      print "started ", qx(stty size </dev/tty);
      until ($line =~ /quit/) { sysread(STDIN, $line, 100) and print "heard ", $line =~ s/#//gr }`,
    );
    const terminal = new Terminal(desk, "bash --norc -i", {
      cwd: project,
      env: { PS1: "shell> " },
      rows: 40,
      cols: 300,
    });
    await terminal.answer(
      "shell> ",
      `tty >../tty; stty -g >../before; ${process.execPath} ${BIN} ${flags.join(" ")} perl program`,
    );
    await terminal.sees("started 40 300");
    await desk.sh(`stty -F ${desk.read("user/tty").trim()} rows 33`);
    await terminal.sees("size 33 300");
    terminal.type("\x03");
    await terminal.sees("interrupted");
    terminal.type("\x1a");
    await terminal.sees("Stopped");
    await terminal.answer("shell> ", "stty -g | cmp - ../before && echo restored-$?; fg");
    await terminal.sees("restored-0");
    terminal.type("hello\r");
    await terminal.sees("heard hello");
    terminal.type("quit\r");
    await terminal.answer("shell> ", "stty -g | cmp - ../before; exit");
    expect(await terminal.status()).toBe(0);
  });

  test("on a terminal, a stream that is redirected stays so", async () => {
    const { desk, flags, project } = await newSandbox();
    const run = `trustchain ${flags.join(" ")}`;
    const script = `echo piped | ${run} sh -c 'cat; test -t 1 && echo tty >&2' 2>../errors; ${run} sh -c 'test -t 0 && echo keys; echo loud >&2; exit 4' >../output`;
    const terminal = new Terminal(desk, script, { cwd: project });
    expect(await terminal.status()).toBe(4);
    expect([terminal.text, desk.read("user/errors"), desk.read("user/output")]).toEqual([
      "piped\nloud\n",
      "tty\n",
      "keys\n",
    ]);
  });
});
