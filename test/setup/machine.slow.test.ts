import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { savedRun } from "../../src/setup/saved.js";
import { needs } from "../support/programs.js";
import { sandboxedProject } from "./project.js";

const GRANT = ".trustchain/claude-code.yaml";

/** A project whose grant asks for one part of the machine. */
function asking(part: string) {
  const grant = `version: 1\nmachine: ${part}\nallow: [{ actions: [shell], where: sandboxed=true }]`;
  const project = sandboxedProject("claude-code", { [GRANT]: grant }, "user/work/app");
  /** Whether the signed token allows each call inside a run. */
  const allowed = async (action: string, all: object[]) => {
    const { caveats } = JSON.parse(project.read(".trustchain/claude-code.token"));
    const entries = caveats.find(({ type }) => type === "entries").value;
    const file = project.desk.write("signed.json", JSON.stringify({ version: 1, ...entries }));
    const input = all.map((args) => JSON.stringify({ action, args: { ...args, sandboxed: true } })).join("\n");
    const { results } = await project.desk.json(["grant", "test", file, "--calls", "-"], { input });
    return all.filter((_, at) => results[at].verdict === "allow");
  };
  const expectOnly = async (action: string, yes: object[], no: object[]) =>
    expect(await allowed(action, [...yes, ...no])).toEqual(yes);
  return { ...project, expectOnly, init: (...flags) => project.init("--accept-grant", ...flags) };
}

const got = (url: string) => ({ url, writes: false });

test("toolchains are readable, and their logins, their caches and the rest of the home are not", async () => {
  const { desk, init, expectOnly } = asking("toolchains");
  const home = (name: string) => desk.path(`user/${name}`);
  const node = ".nvm/versions/node/v22";
  const needed = [
    ...[`${node}/bin/node`, `${node}/lib/node_modules/npm/index.js`, ".cargo/bin/rustup", ".rustup/settings.toml"],
    ...[".rustup/toolchains/stable/lib/std.rlib", ".pyenv/shims/python", ".pyenv/versions/3.12/lib/os.py"],
    ...["sdk/go/bin/go", "sdk/go/pkg/tool/compile", "sdk/go/src/fmt/print.go", "go/bin/lint", "other/bin/script"],
    ...[".local/share/agent/versions/1.0", "tools/node_modules/agent/cli.js", "tools/node_modules/dependency/a.js"],
  ];
  const hidden = [
    ...[`${node}/etc/npmrc`, ".cargo/credentials.toml", ".cargo/registry/a", ".rustup/toolchains/stable/share/doc/a"],
    ...[".pyenv/versions/3.12/pip.conf", "go/pkg/mod/a", "go/src/private/a.go", "other/notes.txt", "notes.txt"],
    ...[".local/share/keyrings/a", ".local/lib/private/a", "work/app-secrets/a", "tools/notes.txt", "planted/bin/a"],
  ];
  for (const name of [...needed, ...hidden]) desk.write(`user/${name}`, "", 0o755);
  const link = (name: string, target: string) => {
    mkdirSync(dirname(home(name)), { recursive: true });
    symlinkSync(home(target), home(name));
  };
  link(".local/bin/agent", ".local/share/agent/versions/1.0");
  link(".local/bin/cli", "tools/node_modules/agent/cli.js");
  link(".local/bin/home", ".");
  link("work/app/node_modules/.bin/a", "planted/bin/a");
  const onPath = [`${node}/bin`, ".cargo/bin", ".pyenv/shims", "sdk/go/bin", "go/bin", "other/bin", ".local/bin"];
  const tooWide = [".", "work", ".local", "work/app/node_modules/.bin"];
  desk.env.PATH = [desk.env.PATH, ...[...onPath, ...tooWide].map(home), "relative/bin"].join(":");
  await init();
  const paths = (names: string[]) => names.map((name) => ({ path: home(name) }));
  await expectOnly("read", paths(needed), paths(hidden));
  await expectOnly("write", [], paths(needed));
});

test("another shell's PATH changes nothing until --rescan", async () => {
  const project = asking("toolchains");
  await project.init();
  const program = project.desk.write("user/later/bin/program", "", 0o755);
  project.desk.env.PATH += `:${dirname(program)}`;
  expect(await project.doctor()).not.toHaveProperty("token");
  project.write(GRANT, `${project.read(GRANT)}\nttl: 1d`);
  expect((await project.init()).notes).toEqual([expect.stringContaining("--rescan")]);
  await project.expectOnly("read", [], [{ path: program }]);
  await project.init("--rescan");
  await project.expectOnly("read", [{ path: program }], []);
});

test("the repository may be read at its remotes, and its neighbours may not", async () => {
  const { git, init, expectOnly } = asking("repository");
  git("remote", "add", "origin", "git@github.com:team/app.git");
  git("remote", "add", "mirror", "https://user:hunter2@git.example/group/app");
  git("remote", "add", "whole", "https://whole.example/");
  expect(JSON.stringify(await init())).not.toContain("hunter2");
  const own = ["github.com/team/app.git/info/refs?service=git-upload-pack", "github.com/team/app/git-upload-pack"];
  const yes = [
    ...own,
    "api.github.com/repos/team/app",
    "api.github.com/repos/team/app/pulls",
    "git.example/group/app.git/a",
  ];
  const no = ["github.com/team/app-secrets/a", "api.github.com/repos/team/app-secrets", "whole.example/other/a"];
  const reads = (places: string[]) => places.map((place) => got(`https://${place}`));
  const push = { url: "https://github.com/team/app.git/git-receive-pack", writes: true };
  await expectOnly("fetch", reads(yes), [...reads(no), push]);
});

test("a linked worktree gets its repository's git folder, but only if that points back", async () => {
  const { desk, git, folder, read } = asking("repository");
  git("commit", "-qm", "First", "--allow-empty");
  git("worktree", "add", "-q", "../linked");
  desk.write("user/work/claims/.git", desk.read("user/work/linked/.git"));
  const rightsIn = async (name: string) => {
    desk.write(`user/work/${name}/${GRANT}`, read(GRANT));
    return (await desk.json("init claude-code --dry-run", { cwd: desk.path(`user/work/${name}`) })).rights.join("\n");
  };
  expect(await rightsIn("linked")).toContain(`allow read, write where sandboxed=true and path under ${folder}/.git\n`);
  expect(await rightsIn("claims")).not.toContain(folder);
});

test("init names each secret that git tracks", async () => {
  const project = sandboxedProject("codex", { ".env": "A=1", ".env.example": "A=", "tls/a.key": "", ".env.local": "" });
  project.git("add", ".env", ".env.example", "tls");
  const tracked = (await project.init()).warnings.flatMap((text) => /^git tracks (\S+),/.exec(text)?.[1] ?? []);
  expect(tracked).toEqual([".env", "tls/a.key"]);
});

describe.runIf(needs("npm", "go"))("registries", () => {
  test("are the user's and never the project's, and their logins stay outside", async () => {
    const { desk, folder, write, init, expectOnly } = asking("registries");
    desk.env.PATH += `:${dirname(process.execPath)}`;
    desk.write("user/.npmrc", "registry=https://npm.example/all\r\n//npm.example/all/:_authToken=hunter2\r\n");
    desk.write(
      "user/.cargo/config.toml",
      '[registries.own]\nindex = "sparse+https://crates.example/"\ntoken = "hunter2"',
    );
    Object.assign(desk.env, { GOPROXY: "https://me:hunter2@go.example,direct", GOSUMDB: "off" });
    write(".npmrc", "registry=https://planted.example/\n//planted.example/:_authToken=written-out\n");
    const { rights } = await init();
    expect(rights).toContain(`deny read, write where path under ${folder}/.npmrc`);
    const yes = ["https://npm.example/all/a", "https://go.example/a/@v/list", "https://crates.example/config.json"];
    const no = ["https://planted.example/a", "https://npm.example/all-private/a"];
    await expectOnly("fetch", yes.map(got), [...no.map(got), { url: yes[0], writes: true }]);
    for (const name of ["HOME", "TRUSTCHAIN_HOME"]) vi.stubEnv(name, desk.env[name]);
    for (const name of ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"]) vi.stubEnv(name, undefined);
    const { env, files, credentials } = savedRun(`${folder}/.trustchain`, "make").provisions;
    vi.unstubAllEnvs();
    const given = JSON.stringify([rights, env, files.map(({ text }) => text(undefined))]);
    expect([given.includes("hunter2"), given.includes(credentials[0].placeholder)]).toEqual([false, true]);
    expect([env.GOPROXY, await credentials[0].secret()]).toEqual(["https://go.example,direct", "hunter2"]);
  });
});
