// How many recorded calls of real agents run with no stop under the starter grant. Each goes to the real hook, inside a
// real run, as the text of an event. No recorded command is ever run.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { row } from "./measure.js";

const BIN = fileURLToPath(new URL("../bin/trustchain.js", import.meta.url));

const patch = (path) => `*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch`;

const TOOLS = {
  "claude-code": {
    shell: ({ command }) => ["Bash", { command }],
    read: ({ path }) => ["Read", { file_path: path }],
    write: ({ path }) => ["Write", { file_path: path, content: "text" }],
    fetch: ({ url }) => ["WebFetch", { url }],
  },
  codex: {
    shell: ({ command }) => ["Bash", { command }],
    write: ({ path }) => ["apply_patch", { command: patch(path) }],
  },
};

const EACH_EVENT = `while IFS= read -r event; do
  said=$("$TRUSTCHAIN_RUN/hook" "$0" <<<"$event" 2>&1); echo "$? \${said%%$'\\n'*}"
done`;

function eventFor({ agent, cwd, action, args }, at) {
  const [tool_name, tool_input] = TOOLS[agent][action]?.(args) ?? [action, args];
  return { hook_event_name: "PreToolUse", session_id: "s", tool_use_id: String(at), cwd, tool_name, tool_input };
}

/** Gives the hook's answer to each call: its status, and the first line of its reason. */
function replay(agent, calls, folder) {
  const project = join(folder, agent, "app");
  const home = join(folder, agent, "user");
  for (const made of [project, home]) mkdirSync(made, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home };
  const trustchain = (words, input) =>
    execFileSync(process.execPath, [BIN, ...words], { cwd: project, env, input, stdio: "pipe", maxBuffer: 2 ** 28 });
  execFileSync("git", ["init", "-q"], { cwd: project, env });
  trustchain(["init", agent, "--yes"]);
  const moved = (line) => line.replace(/(?<![\w.-])\/app(?![\w.-])/g, project).replaceAll("/home/user", home);
  const events = calls.map((call, at) => `${moved(JSON.stringify(eventFor(call, at)))}\n`);
  const answers = String(trustchain(["run", "--", "bash", "-c", EACH_EVENT, agent], events.join("")));
  return answers.trimEnd().split("\n");
}

/** A line of `file` is `{agent, cwd, action, args}`, with /app for the project and /home/user for the home. */
export function starter(file) {
  const calls = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  // Under /tmp, all that lies beside the project would count as the run's own. So this is made in the real home.
  const folder = realpathSync(mkdtempSync(join(homedir(), ".trustchain-bench-")));
  const stops = [];
  try {
    for (const agent of new Set(calls.map((call) => call.agent))) {
      const own = calls.filter((call) => call.agent === agent);
      const answers = replay(agent, own, folder);
      if (answers.length !== own.length) throw new Error(`${answers.length} answers came for ${own.length} calls`);
      stops.push(...own.flatMap(({ action }, at) => (answers[at].startsWith("0") ? [] : `${action}: ${answers[at]}`)));
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  const ran = calls.length - stops.length;
  const share = (100 * ran) / calls.length;
  const target = `at least 98%, ${share >= 98 ? "met" : "missed"}`;
  row("The starter, calls that run with no stop", String(ran), `${calls.length} calls`, `${share.toFixed(2)}%`, target);
  for (const stop of stops) console.error(stop);
}
