/** Codex CLI, as of 0.177.3. An event's folder is already the one in which its command or patch runs. */

import { quote, Refusal } from "../../core/base/refusal.js";
import type { JsonObject } from "../../core/json/value.js";
import { type Agent, OR_BLOCK, type ToolUse, textIn } from "../agent.js";
import { filesIn, literal, tool } from "../reading.js";
import { inside } from "./inside/index.js";
import { setup } from "./setup.js";

const FILE_LINE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.*)$/s;
const OTHER_LINE = /^\*\*\* (?:Begin Patch|End Patch|End of File)$/;

/** Codex trims each line of what Unicode calls white space, which is not quite what JavaScript trims. */
function trimmed(line: string): string {
  const first = line.search(/\P{White_Space}/u);
  const last = line.split("").findLastIndex((character) => /\P{White_Space}/u.test(character));
  return line.slice(first, last + 1);
}

/** Each file that a patch adds, changes, deletes or moves to, with its part of the patch. */
function patch(input: JsonObject): ToolUse[] {
  const files: { action: "write"; path: string; content: string }[] = [];
  for (const line of textIn(input, "command").split("\n")) {
    const bare = line.includes("***") ? trimmed(line) : line;
    const path = FILE_LINE.exec(bare)?.[1];
    if (path !== undefined) files.push({ action: "write", path: literal(path), content: "" });
    else if ((line.startsWith("***") && !OTHER_LINE.test(bare)) || bare.startsWith("*** Environment ID"))
      throw new Refusal("malformed", `the patch's line ${quote(bare)} is not one that trustchain knows`);
    const file = files.at(-1);
    if (file) file.content += `${line}\n`;
  }
  return files;
}

/** Tools for sub-agents. Codex has two sets, and a provider that takes no namespaces gets the bare names. */
const STEERING = [
  "spawn_agent",
  "wait_agent",
  "list_agents",
  "send_message",
  "followup_task",
  "interrupt_agent",
  "stop_agent",
];
const EARLIER_STEERING = ["send_input", "resume_agent", "close_agent"];

export const codex: Agent = {
  name: "codex",
  events: { before: "PreToolUse", after: "PostToolUse" },
  tools: {
    Bash: tool("command", (input) => [{ action: "shell", command: textIn(input, "command") }]),
    apply_patch: tool("command", patch),
    view_image: tool("path detail", (input) => [{ action: "read", path: literal(textIn(input, "path")) }]),
  },
  // Codex joins a tool's namespace to its name with nothing between, except for its goals.
  planning: [
    ...["update_plan", "request_user_input", "request_user_input_async", "send_message_to_user_async"],
    ...["message_userrequest_user_input", "clockcurr_time", "clocksleep", "get_goal", "create_goal", "update_goal"],
    ...["get_context_remaining", "new_context", "list_agent_models", "skillslist", "skillsread"],
    ...["", "collaboration"].flatMap((namespace) => STEERING.map((name) => namespace + name)),
    ...["", "multi_agent_v1"].flatMap((namespace) => EARLIER_STEERING.map((name) => namespace + name)),
    "multi_agent_v1wait_agent",
  ],
  timeout: 600_000,
  // The event after a command has its output, but not its exit status.
  statusOf: (name) => (name === "Bash" ? "ended" : undefined),
  settings: {
    file: ".codex/hooks.json",
    guarded: () => [
      ...filesIn(".codex", process.env.CODEX_HOME, [
        "hooks.json",
        "config.toml",
        "plugins",
        "hooks",
        "agents",
        "rules",
      ]),
      "/etc/codex",
    ],
    hooks(command, timeout) {
      const entry = (rest: JsonObject = {}): JsonObject[] => [
        { matcher: ".*", hooks: [{ type: "command", command, timeout: Math.ceil(timeout / 1000), ...rest }] },
      ];
      return { PreToolUse: entry({ command: `${command} ${OR_BLOCK}`, onFailure: "block" }), PostToolUse: entry() };
    },
  },
  setup,
  sandbox: {
    program: "codex",
    launchFiles: ["config.toml", "hooks.json", "hooks", "plugins", "agents", "rules", "skills"].map(
      (name) => `.codex/${name}`,
    ),
    ...inside,
  },
};
