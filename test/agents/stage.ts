/**
 * Where a real agent runs: a network namespace that has loopback alone, a scratch HOME, dummy secrets and none of our
 * environment. `stage.mjs` serves all that it can reach.
 */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { type Desk, finished, PROJECT } from "../support/cli.js";
import { needs } from "../support/programs.js";
import { Terminal } from "../support/terminal.js";

const PACKAGES = join(PROJECT, "test/agents/node_modules");
const ISOLATED = ["--map-root-user", "--net"];
const SYSTEM_PATH = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;

const PROGRAMS = {
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: "@openai/codex/bin/codex.js",
  gemini: "@google/gemini-cli/bundle/gemini.js",
};

/** The stage's proxy answers for these itself. */
const HOSTS = [
  "api.anthropic.com",
  "*.openai.com",
  "chatgpt.com",
  "*.chatgpt.com",
  "*.googleapis.com",
  "*.githubusercontent.com",
  "github.com",
  "*.github.com",
];

const CERTIFICATES = `cd stage; key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'
  openssl req -x509 $key -subj /CN=authority -keyout ca-key.pem -out ca.pem
  openssl req -x509 $key -subj /CN=stage -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca-key.pem \\
    -addext basicConstraints=CA:FALSE -addext 'subjectAltName=DNS:localhost,${HOSTS.map((host) => `DNS:${host}`)}'`;

export function hasAgents() {
  const isolates = spawnSync("unshare", [...ISOLATED, "ip", "link", "set", "lo", "up"], { env: { PATH: SYSTEM_PATH } });
  if (isolates.status !== 0)
    console.warn("skipping the real agents: unshare and ip cannot make a network namespace here");
  else if (!existsSync(PACKAGES)) console.warn("skipping the real agents: test/agents/package.json is not installed");
  return isolates.status === 0 && existsSync(PACKAGES) && needs("nsenter", "openssl");
}

/** Starts the servers. The model makes these tool calls, one a turn. The desk's `project` is where commands start. */
export async function newStage(desk: Desk, calls) {
  desk.write("stage/calls.json", JSON.stringify(calls));
  desk.write("stage/requests.jsonl", "");
  desk.write("user/.profile", "");
  mkdirSync(desk.path("tools/bin"), { recursive: true });
  for (const [name, file] of Object.entries(PROGRAMS))
    symlinkSync(realpathSync(join(PACKAGES, file)), desk.path(`tools/bin/${name}`));
  await desk.sh(`git init -q -b main project; git init -q --bare stage/app.git; ${CERTIFICATES}`);

  const script = join(PROJECT, "test/agents/stage.mjs");
  const server = desk.spawn("unshare", [...ISOLATED, process.execPath, script], {
    cwd: desk.path("stage"),
    env: { PATH: SYSTEM_PATH },
  });
  onTestFinished(() => void server.stdin.end());
  const failed = finished(server).then(({ stderr }) => [JSON.stringify({ error: stderr })]);
  const ports = JSON.parse((await Promise.race([once(server.stdout, "data"), failed]))[0]);
  if ("error" in ports) throw new Error(`the stage did not start: ${ports.error}`);

  const env: Record<string, string> = {
    PATH: `${desk.path(".bin")}:${desk.path("tools/bin")}:${SYSTEM_PATH}`,
    HOME: desk.path("user"),
    TRUSTCHAIN_HOME: desk.home,
    TERM: "xterm-256color",
    NODE_EXTRA_CA_CERTS: desk.path("stage/ca.pem"),
  };
  const cwd = desk.path("project");
  const entering = (line: string) => [
    ...["nsenter", "--target", `${server.pid}`, "--user", "--net", "--preserve-credentials"],
    ...["env", "-i", ...Object.entries(env).map(([name, value]) => `${name}=${value}`), "sh", "-c", line],
  ];
  const requests = () =>
    desk
      .read("stage/requests.jsonl")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));

  return {
    /** All the variables that a command gets. Add to them. */
    env,
    model: `http://127.0.0.1:${ports.model}`,
    secureModel: `https://localhost:${ports.secure}`,
    /** As `HTTPS_PROXY`, it stands in for the makers' hosts. A run does not use it. */
    proxy: `http://127.0.0.1:${ports.proxy}`,
    remote: `http://127.0.0.1:${ports.git}/app.git`,
    /** What reached the model, or any HTTPS host. */
    requests,
    /** The body of the model's last turn, which holds the whole conversation. */
    heard: () => requests().findLast(({ isTurn }) => isTurn)?.body ?? "",
    sh(line: string) {
      const child = desk.spawn("timeout", ["40", ...entering(line)], { cwd });
      onTestFinished(() => void child.kill());
      child.stdin.end();
      return finished(child);
    },
    terminal(line: string) {
      const words = entering(line).map((word) => `'${word.replaceAll("'", "'\\''")}'`);
      return new Terminal(desk, `exec ${words.join(" ")}`, { cwd });
    },
  };
}
