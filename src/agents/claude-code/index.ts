/** Claude Code, as of 2.1.358. */

import { resolve } from "node:path";
import { anyObject, shaped } from "../../core/json/shape.js";
import type { JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { type Agent, OR_BLOCK, optionalTextIn, search, type ToolReader, textIn } from "../agent.js";
import { filesIn, literal, tool } from "../reading.js";
import { inside } from "./inside/index.js";
import { setup } from "./setup.js";

const shell: ToolReader = (input) => [{ action: "shell", command: textIn(input, "command") }];

const COMMAND = "command description timeout run_in_background dangerouslyDisableSandbox allowed_domains";

const write =
  (path: string, content: string): ToolReader =>
  (input) => [{ action: "write", path: textIn(input, path), content: textIn(input, content) }];

/** It watches a command or a WebSocket. */
const monitor: ToolReader = (input, ...rest) => [
  ...(input.command == null ? [] : shell(input, ...rest)),
  ...(input.ws == null ? [] : [{ action: "fetch" as const, url: textIn(shaped(anyObject, input.ws, "ws"), "url") }]),
];

/** A pattern with no folder in it matches at any depth. */
const glob: ToolReader = (input) => {
  const pattern = textIn(input, "pattern");
  return search(optionalTextIn(input, "path"), pattern.includes("/") ? literal(pattern) : "");
};

const folder: ToolReader = (input) => search(optionalTextIn(input, "path"));

export const claudeCode: Agent = {
  name: "claude-code",
  events: { before: "PreToolUse", after: "PostToolUse", failed: "PostToolUseFailure" },
  tools: {
    Bash: tool(COMMAND, shell),
    PowerShell: tool(COMMAND, shell),
    Monitor: tool("command ws description timeout_ms persistent allowed_domains", monitor),
    Read: tool("file_path offset limit pages allow_large", (input) => [
      { action: "read", path: textIn(input, "file_path") },
    ]),
    Glob: tool("pattern path", glob),
    Grep: tool("pattern path glob type output_mode -A -B -C -i -n -o context head_limit offset multiline", folder),
    Write: tool("file_path content", write("file_path", "content")),
    Edit: tool("file_path old_string new_string replace_all", write("file_path", "new_string")),
    NotebookEdit: tool("notebook_path new_source cell_id cell_type edit_mode", write("notebook_path", "new_source")),
    WebFetch: tool("url prompt offset", (input) => [{ action: "fetch", url: textIn(input, "url") }]),
    // Earlier releases have these two.
    LS: tool("path ignore", folder),
    MultiEdit: tool("file_path edits", (input) => [
      { action: "write", path: textIn(input, "file_path"), content: writeJson(input.edits ?? null) },
    ]),
  },
  planning: [
    ...["TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskStop", "EnterPlanMode", "ExitPlanMode"],
    ...["AskUserQuestion", "ToolSearch", "ReportFindings", "Agent", "ListAgents", "SendMessage", "SubagentHandback"],
    ...["Skill", "LSP", "ReadNotifications", "ScheduleWakeup", "StructuredOutput", "TaskOutput", "SendUserMessage"],
    ...["Workflow", "ProposeGoal", "EnterWorktree", "ExitWorktree", "CronCreate", "CronDelete", "CronList"],
  ],
  timeout: 600_000,
  approval: { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } },
  settings: {
    // Unlike settings.json, this file is also found when the agent starts in a subfolder.
    file: ".claude/settings.local.json",
    guarded: () => [
      ...filesIn(".claude", process.env.CLAUDE_CONFIG_DIR, [
        "settings.json",
        "settings.local.json",
        "remote-settings.json",
        "plugins",
        "hooks",
        "skills",
        "commands",
        "agents",
      ]),
      ...(process.env.CLAUDE_CONFIG_DIR ? [resolve(process.env.CLAUDE_CONFIG_DIR, ".claude.json")] : []),
      ".claude.json",
      ".mcp.json",
      "/etc/claude-code",
      "/Library/Application Support/ClaudeCode",
    ],
    hooks(command, timeout) {
      const entry = (rest: JsonObject = {}): JsonObject[] => [
        { matcher: "*", hooks: [{ type: "command", command, timeout: timeout / 1000, ...rest }] },
      ];
      return {
        PreToolUse: entry({ command: `${command} ${OR_BLOCK}`, onFailure: "block" }),
        PostToolUse: entry(),
        PostToolUseFailure: entry(),
      };
    },
  },
  setup,
  sandbox: {
    program: "claude",
    launchFiles: [
      ".mcp.json",
      ".claude.json",
      ...[
        "settings.json",
        "settings.local.json",
        "hooks",
        "plugins",
        "skills",
        "commands",
        "agents",
        "workflows",
        "scheduled_tasks.json",
      ].map((name) => `.claude/${name}`),
    ],
    ...inside,
  },
};
