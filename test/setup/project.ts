/** A scratch project with a scratch HOME, and the installed hook run as an agent runs it. */
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { AGENTS } from "../../src/guards/hooks/index.js";
import { finished, newDesk, type Words } from "../support/cli.js";

export function newProject(name = "claude-code", files: Record<string, string | Buffer> = {}, folderName = "project") {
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
      const { exit, ...result } = await desk.json(["init", name, ...flags], { cwd: folder });
      if (exit !== 0) throw new Error(`init exited ${exit}: ${JSON.stringify(result)}`);
      return result;
    },
    /** Gives the exit status, and each check that is not ok. */
    async doctor() {
      const { exit, agents } = await desk.json(["doctor", name], { cwd: folder });
      const faults = agents[0].checks.filter(({ status }) => status !== "ok");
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
