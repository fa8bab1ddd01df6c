/** A project under a scratch HOME, with a token for it, in which programs run through the real command. */
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { finished, newDesk } from "../../support/cli.js";
import { needs } from "../../support/programs.js";

export const hasSandbox = () => process.platform === "linux" && needs("bwrap", "socat", "git", "script");

export const SECRETS = "path matches **/.env*, **/*.pem except **/.env.example, **/node_modules/**";

/** `lists` gives the grant's entries besides reading and writing the project. */
export async function newSandbox(files = {}, lists = (_project) => ({})) {
  const desk = newDesk();
  Object.assign(desk.env, { HOME: desk.path("user"), XDG_DATA_HOME: undefined, XDG_CONFIG_HOME: undefined });
  const project = desk.path("user/app");
  mkdirSync(project, { recursive: true });
  desk.write("user/.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n");
  const write = (name, text = "text", mode = 0o644) => desk.write(`user/app/${name}`, text, mode);
  for (const [name, text] of Object.entries(files)) write(name, text);
  await desk.keys("root", "coder");
  const sign = async ({ allow = [], deny = [], ...rest } = lists(project)) => {
    const own = { actions: ["read", "write"], where: `path under ${project}` };
    const grant = {
      version: 1,
      allow: [own, ...allow],
      deny: [{ actions: ["read", "write"], where: SECRETS }, ...deny],
    };
    desk.write("grant.json", JSON.stringify({ ...grant, ...rest }));
    await desk.ok("delegate --key root --to coder --grant grant.json -o coder.token");
  };
  await sign();
  const flags = ["run", "--token", desk.path("coder.token"), "--root", "root"];
  const start = (script, more = [], options = {}) =>
    desk.start([...flags, ...more, "--", "bash", "-c", script], { cwd: project, ...options });
  return {
    desk,
    project,
    write,
    sign,
    flags,
    read: (name) => desk.read(`user/app/${name}`),
    outside: (script) => desk.sh(script, { cwd: project }),
    inside(script, more = [], options = {}) {
      const child = start(script, more, options);
      child.stdin.end();
      return finished(child);
    },
    /** A shell inside that answers each command with one line. */
    async shell(more = []) {
      const child = start('echo ready; while read -r line; do eval "$line" 2>&1 | tr "\\n" " "; echo; done', more);
      onTestFinished(() => void child.kill("SIGKILL"));
      const ended = finished(child);
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      const first = await lines.next();
      if (first.done) throw new Error((await ended).stderr);
      const ask = async (line) => {
        child.stdin.write(`${line}\n`);
        return (await lines.next()).value?.trim();
      };
      return { child, ended, ask, exited: once(child, "exit") };
    },
  };
}
