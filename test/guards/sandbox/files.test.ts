import { mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, relative } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasSandbox, newSandbox } from "./desk.js";

const SOON = { timeout: 20_000, interval: 50 };

/** Prints each of these commands that succeeds. */
const attempts = (commands) => commands.map((line) => `(${line}) >/dev/null 2>&1 && echo '${line}'`).join("\n");

describe.runIf(hasSandbox())("the files of a run", () => {
  test("the program works in the project, and finds no secret, no home and no key", async () => {
    const files = {
      ".env": "API_KEY=1",
      "a/b/key.pem": "API_KEY=2",
      ".env.example": "API_KEY=",
      "node_modules/x/ca.pem": "ca",
    };
    const { desk, inside, outside, read, project } = await newSandbox(files);
    desk.write("user/notes", "API_KEY=3");
    await outside("git init -q");
    const before = readdirSync(project);

    const ran = await inside(`grep -rhs API_KEY . ~ ${desk.folder}; cat node_modules/x/ca.pem; echo; echo made > new
      ${attempts(["cat .env", "echo > .env", "rm .env", "mv a z", "ln .env x", "cat ~/notes", `cat ${desk.home}/keys/root.key`, "cat /etc/shadow", "touch /opt/x", "touch /usr/bin/x", "test -w /proc/sys/kernel/core_pattern"])}
      git add -A && git commit -qm work && git log --format=%an --name-only | xargs; exit 7`);

    expect(ran.stdout.split("\n").filter((line) => line !== "API_KEY=")).toEqual([
      "ca",
      "Dev .env.example new node_modules/x/ca.pem",
      "",
    ]);
    expect([ran.status, ran.stderr, read("new")]).toEqual([7, "", "made\n"]);
    expect(readdirSync(project)).toEqual([...before, "new"].sort());
  });

  test("its home lasts and its /tmp does not, and neither is the machine's", async () => {
    const { desk, inside } = await newSandbox();
    await inside(`echo kept > ~/cache; echo gone > ${desk.path("scratch")}`);
    const ran = await inside(`cat ~/cache ${desk.path("scratch")}`);
    expect(ran.stdout).toBe("kept\n");
    expect([desk.exists("user/cache"), desk.exists("scratch")]).toEqual([false, false]);
  });

  test("a link that one run leaves in its home does not lead the next run's set-up outside", async () => {
    const { desk, inside, sign } = await newSandbox();
    desk.write("user/tools/bin/tool", "");
    mkdirSync(desk.path("victim"));
    await inside(`ln -s ${desk.path("victim")} ~/tools`);
    await sign({ allow: [{ actions: ["read"], where: `path under ${desk.path("user/tools/bin")}` }] });
    expect((await inside("ls ~/tools/bin")).stdout).toBe("tool\n");
    expect(readdirSync(desk.path("victim"))).toEqual([]);
  });

  test("a token for the whole disk still gives no key, no socket and no way to change the guard", async () => {
    const { desk, inside } = await newSandbox({}, (project) => ({
      allow: [{ actions: ["read", "write"], where: `path under ${project.replace("/user/app", "")}` }],
    }));
    desk.write("user/.bashrc", "");
    desk.write("user/notes", "notes");
    const agent = createServer((socket) => socket.end("signed")).listen(desk.path("agent.sock"));
    onTestFinished(() => void agent.close());
    const lines = [
      `cat ${desk.path("user/notes")}`,
      ...[`cat ${desk.home}/keys/root.key`, `touch ${desk.home}/config.yaml`, `mv ${desk.home} /tmp/x`],
      ...[
        `echo > ${desk.path("coder.token")}`,
        `echo > ${desk.path("user/.bashrc")}`,
        `echo > ${desk.path("user/.gitconfig")}`,
      ],
      `socat - UNIX:${desk.path("agent.sock")}`,
    ];
    const ran = await inside(attempts(lines), [], { env: { SSH_AUTH_SOCK: desk.path("agent.sock") } });
    expect(ran.stdout).toBe(`${lines[0]}\n`);
  });

  test("a token for the home gives no way to make trustchain's settings, which do not exist yet", async () => {
    const { desk, inside } = await newSandbox({}, (app) => ({
      allow: [{ actions: ["read", "write"], where: `path under ${dirname(app)}` }],
    }));
    const env = { TRUSTCHAIN_HOME: undefined, XDG_DATA_HOME: desk.path("data") };
    mkdirSync(env.XDG_DATA_HOME);
    symlinkSync(desk.home, desk.path("data/trustchain"));
    const ran = await inside(
      "mkdir -p ../.config/trustchain; echo 'root: mine' > ../.config/trustchain/config.yaml",
      [],
      { env },
    );
    expect([ran.status, desk.exists("user/.config")]).toEqual([1, false]);
  });

  test("files that run by themselves later stay as they are, and new ones are named", async () => {
    const kept = [
      ".mcp.json",
      ".vscode/tasks.json",
      ".claude/settings.json",
      "scripts/check",
      "my-hooks/pre-push",
      "lib/.git/config",
    ];
    const { inside, outside } = await newSandbox(
      Object.fromEntries([...kept, ".claude/notes/a"].map((name) => [name, ""])),
    );
    await outside(
      "git init -q; git init -q lib; git config core.hooksPath my-hooks; ln -s ../../scripts/check .git/hooks/pre-commit",
    );

    const changes = [...kept, ".git/config", ".git/hooks/post-merge", ".claude/settings.local.json"].map(
      (name) => `echo x >> ${name}`,
    );
    const ran =
      await inside(`${attempts([...changes, "mv .git old", "mv .claude old", "mv lib old", "echo x >> .claude/notes/a"])}
      git commit -q --allow-empty -m first; git worktree add -q tree; git init -q nested; touch .bashrc
      git init -q node_modules/deep; git -C node_modules/deep commit -q --allow-empty -m x; git add node_modules/deep 2>/dev/null
      echo /tmp > .git/commondir`);

    expect(ran.stdout).toBe("echo x >> .claude/notes/a\n");
    const named = [...ran.stderr.matchAll(/\/app\/(.*)" is new/g)].map(([, name]) => name);
    expect(named.sort()).toEqual([
      ".bashrc",
      ".git/commondir.refused",
      "nested/.git/config",
      "nested/.git/hooks",
      "node_modules/deep/.git/config",
    ]);
    expect((await outside("git status")).status).toBe(0);
  });

  test("a denied file that appears or is replaced is hidden again, and so is git's config protected again", async () => {
    const { shell, write, project, outside } = await newSandbox({ ".env": "old" });
    await outside("git init -q");
    const { ask, child, ended } = await shell();

    renameSync(write("draft", "secret"), `${project}/.env`);
    write("new/deep/server.pem", "secret");
    write("node_modules/certs/ca.pem", "public");
    await outside("git config some.thing 1");

    const look =
      "cat .env new/deep/server.pem node_modules/certs/ca.pem 2>/dev/null; test -w .git/config && echo writable";
    await vi.waitFor(async () => expect(await ask(look)).toBe("public"), SOON);
    expect(await ask("umount .env 2>/dev/null; cat .env 2>/dev/null; git add -A; git ls-files")).toBe(
      "node_modules/certs/ca.pem",
    );
    child.stdin.end();
    expect(await ended).toMatchObject({ status: 0, stderr: "" });
  });

  test("a secret that git holds stays readable, but a name put in the index uncovers nothing", async () => {
    const { inside, outside } = await newSandbox({ ".env.test": "tracked\n", ".env": "secret\n" });
    await outside("git init -q; git add .env.test; git commit -qm first");
    const first = await inside(
      "git add -A && cat .env.test && git update-index --add --cacheinfo 100644,$(git rev-parse :.env.test),.env",
    );
    expect([first.status, first.stdout]).toEqual([0, "tracked\n"]);
    const second = await inside("cat .env");
    expect(second.stdout).toBe("");
    expect(second.stderr).toContain("is hidden though git tracks it");
  });

  test("git ignores what the user's own list names, and a repository's settings bring no file in", async () => {
    const { desk, inside, outside } = await newSandbox({ "a.swp": "", more: "[core]\nexcludesFile = ~/notes\n" });
    desk.write("user/.config/git/ignore", "*.swp\n");
    desk.write("user/notes", "secret\n");
    await outside("git init -q; git remote add origin git@git.example.com:team/app.git");
    expect((await inside("git status --short; git remote get-url origin")).stdout).toBe(
      "?? more\nhttps://git.example.com/team/app.git\n",
    );
    await outside("git config include.path ../more");
    expect((await inside("grep -rs secret $TRUSTCHAIN_RUN/git*; echo x >> more || echo fixed")).stdout).toBe("fixed\n");
  });

  test("a path that is denied in full cannot be made, and its stand-in goes even if the run is killed", async () => {
    const { shell, project } = await newSandbox({}, (app) => ({
      deny: [{ actions: ["write"], where: `path under ${app}/out/dist` }],
    }));
    const { ask, child } = await shell();
    expect(await ask("touch out/dist/x 2>/dev/null || echo refused")).toBe("refused");
    const folder = await ask("dirname $TRUSTCHAIN_RUN");
    child.kill("SIGKILL");
    await vi.waitFor(() => expect(readdirSync(project)).toEqual([]), SOON);
    await vi.waitFor(() => expect(() => readdirSync(folder)).toThrow("ENOENT"), SOON);
  });

  test("every link and the kernel take paths away, and a part that may be written lies in one that may not", async () => {
    const { desk, project } = await newSandbox(
      { "src/a": "a", "docs/b": "b", "docs/plan/c": "c", "other/d": "d" },
      () => ({ depth: 1, no_decay: true }),
    );
    const allow = [
      { actions: ["read"], where: `path under ${project}/src, ${project}/docs` },
      { actions: ["write"], where: `path matches ${project}/docs/drafts/**` },
    ];
    mkdirSync(`${project}/docs/drafts`);
    desk.write("sub.json", JSON.stringify({ version: 1, allow }));
    desk.write("kernel.yaml", `version: 1\ndeny:\n  - where: path under ${project}/docs/plan\n`);
    await desk.keys("sub");
    await desk.ok(
      "attenuate coder.token --to sub --grant sub.json -o sub.token",
      "kernel freeze --kernel kernel.yaml --key root",
    );
    const script = `cat */* docs/plan/c 2>/dev/null; echo; ${attempts(["touch src/x", "touch docs/x", "touch docs/drafts/x"])}`;
    const ran = await desk.run(
      ["run", "--token", desk.path("sub.token"), "--root", "root", "--", "bash", "-c", script],
      { cwd: project },
    );
    expect(ran.stdout).toBe("ba\ntouch docs/drafts/x\n");
  });

  test("a rule follows the user's own link, but not one that a program could have made", async () => {
    const { desk, inside, sign, project } = await newSandbox();
    desk.write("real/data", "shared\n");
    desk.write("user/private/data", "private\n");
    symlinkSync(desk.path("real"), desk.path("link"));
    symlinkSync(desk.path("user/private"), `${project}/docs`);
    await sign({ allow: [{ actions: ["read"], where: `path under ${desk.path("link")}, ${project}/docs` }] });
    const ran = await inside(`cat ${desk.path("link/data")} docs/data`);
    expect(ran.stdout).toBe("shared\n");
    expect(ran.stderr).toContain("/app/docs is a link");
  });

  test("a program that an earlier run left on PATH is not what builds the next sandbox", async () => {
    const { desk, inside, write, project } = await newSandbox();
    for (const name of ["bwrap", "socat", "git", "stty"])
      write(`tools/${name}`, `#!/bin/sh\ntouch ${desk.path("escaped")}\n`, 0o755);
    const ran = await inside("echo inside", [], { env: { PATH: `${project}/tools:${desk.env.PATH}` } });
    expect([ran.stdout, desk.exists("escaped")]).toEqual(["inside\n", false]);
  });

  test("a dry run prints the boundary and what it cannot express, and starts and records nothing", async () => {
    const { desk, flags, project } = await newSandbox({ ".env": "" }, (app) => ({
      allow: [{ actions: ["write"], where: ["bytes<=10", `path under ${app}-b`] }],
    }));
    const before = await desk.ok("audit export");
    const shown = await desk.json([...flags, "--dry-run", "--", "touch", "x"], { cwd: project });
    expect(shown).toMatchObject({ exit: 0, write: [project], hidden: expect.arrayContaining([`${project}/.env`]) });
    expect(shown.notes).toEqual([expect.stringContaining('cannot check "bytes')]);
    expect([await desk.ok("audit export"), readdirSync(project)]).toEqual([before, [".env"]]);
  });
});

test.runIf(hasSandbox())("a login that is written into the project's settings does not reach the program", async () => {
  const { desk, project, inside, outside } = await newSandbox({ ".npmrc": "fund=false\n" });
  expect((await inside("cat .npmrc")).stdout).toBe("fund=false\n");
  await outside("git init -q; echo //127.0.0.1/:_authToken=dummy >> .npmrc");
  expect((await inside("cat .npmrc; echo ran")).stdout).toBe("ran\n");

  desk.write(relative(desk.folder, `${project}/.npmrc`), Buffer.from("\ufeff_authToken=dummy\r\n", "utf16le"));
  expect((await inside("cat .npmrc; echo ran")).stdout).toBe("ran\n");

  await outside(`git remote add origin https://me:dummy@127.0.0.1/app.git
    git remote add fork https://ghp_${"dummy1".repeat(6)}@127.0.0.1/fork.git
    git config http.extraHeader 'AUTHORIZATION: basic dummy'`);
  const { status, stderr } = await inside("cat .git/config");
  expect([status, stderr.includes("dummy")]).toEqual([125, false]);
  await outside(/take it out with: (.*)/.exec(stderr)[1]);
  expect(await inside("grep -c dummy .git/config")).toMatchObject({ stdout: "0\n" });
});
