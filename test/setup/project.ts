/** A scratch project with a scratch HOME, and the installed hook run as an agent runs it. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { AGENTS } from "../../src/guards/hooks/index.js";
import { finished, newDesk, type Words } from "../support/cli.js";

type Files = Record<string, string | Buffer>;

/** Its `init` sets up no sandbox, and its `doctor` leaves out the warning about that. */
export function newProject(name = "claude-code", files: Files = {}, folderName = "project", hasSandbox = false) {
  const [desk, agent] = [newDesk(), AGENTS.find((one) => one.name === name)];
  const folder = desk.path(folderName);
  const moved = { CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined };
  Object.assign(desk.env, { HOME: desk.path("user"), XDG_DATA_HOME: undefined, XDG_CONFIG_HOME: undefined }, moved);
  mkdirSync(`${folder}/.git`, { recursive: true });
  const write = (file: string, text: string | Buffer) => desk.write(`${folderName}/${file}`, text);
  const read = (file: string) => desk.read(`${folderName}/${file}`);
  for (const [file, text] of Object.entries(files)) write(file, text);
  const run = (words: Words, cwd = folder) => desk.run(words, { cwd });
  const settings = () => JSON.parse(read(agent.settings.file));
  const mode = (flags: string[]) => (hasSandbox || flags.includes("--sandbox") ? [] : ["--no-sandbox"]);
  return {
    desk,
    folder,
    write,
    read,
    run,
    settings,
    settingsFile: agent.settings.file,
    edit: (file: string, from: string | RegExp, to: string) => write(file, read(file).replaceAll(from, to)),
    async init(...flags: string[]) {
      const { exit, ...result } = await desk.json(["init", name, ...mode(flags), ...flags], { cwd: folder });
      if (exit !== 0) throw new Error(`init exited ${exit}: ${JSON.stringify(result)}`);
      return result;
    },
    /** Gives the exit status, and each check that is not ok. */
    async doctor() {
      const { exit, agents } = await desk.json(["doctor", name], { cwd: folder });
      const faults = agents[0].checks.filter(
        ({ status, message }) => status !== "ok" && (hasSandbox || !message.includes("has no sandbox")),
      );
      return { exit, ...Object.fromEntries(faults.map(({ check, message, mend }) => [check, `${message}; ${mend}`])) };
    },
    /** The line runs in another folder, and with an environment that names another home. */
    use(tool_name: string, tool_input: object) {
      const { command } = settings().hooks[agent.events.before].at(-1).hooks[0];
      const env = { PATH: "/nowhere", TRUSTCHAIN_HOME: desk.path("other"), XDG_DATA_HOME: desk.path("other") };
      const child = desk.spawn("/bin/sh", ["-c", command], { cwd: dirname(folder), env });
      const event = { hook_event_name: agent.events.before, session_id: "s", cwd: folder, tool_name, tool_input };
      child.stdin.end(JSON.stringify(event));
      return finished(child);
    },
  };
}

/** A real repository that `init` gives a sandbox. Its PATH has none of this machine's own toolchains. */
export function sandboxedProject(name = "claude-code", files: Files = {}, folderName = "project") {
  const project = newProject(name, files, folderName, true);
  const { desk, folder } = project;
  for (const variable of Object.keys(desk.env))
    if (/^(?:npm_|PIP_|GO|CARGO_|RUSTUP_|ANTHROPIC_|OPENAI_|GEMINI_|GIT_)/i.test(variable)) delete desk.env[variable];
  desk.env.PATH = `${desk.path(".bin")}:/usr/bin:/bin`;
  mkdirSync(desk.path("user"), { recursive: true });
  const git = (...words: string[]) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...words], {
      cwd: folder,
      env: desk.env,
      stdio: "pipe",
    });
  git("init", "-q");
  const { events } = AGENTS.find((one) => one.name === name);
  return {
    ...project,
    git,
    /** Gives what the installed line makes of each use, all in one run: "runs", "asks" or "refused". */
    async inRun(uses: [string, object][], shell = "sh") {
      const { command } = project.settings().hooks[events.before].at(-1).hooks[0];
      const event = ([tool_name, tool_input]: [string, object]) =>
        `${JSON.stringify({ hook_event_name: events.before, session_id: "s", cwd: folder, tool_name, tool_input })}\n`;
      const script = `while read -r event; do said=$(printf %s "$event" | ${shell} -c "$0" 2>&1); echo $? $said; done`;
      const input = uses.map(event).join("");
      const { stdout, stderr } = await desk.run(["run", "--", "sh", "-fc", script, command], { cwd: folder, input });
      if (!stdout) throw new Error(stderr);
      const outcome = (line: string) => (line.startsWith("0") ? "runs" : /approv/.test(line) ? "asks" : "refused");
      return stdout.trim().split("\n").map(outcome);
    },
  };
}
