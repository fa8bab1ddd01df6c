/** Claude Code. */

import type { JsonObject } from "../../../core/json/value.js";
import { writeJson } from "../../../core/json/write.js";
import { type Agent, optionalTextIn, search, type ToolReader, textIn } from "../agent.js";

const shell: ToolReader = (input) => [{ action: "shell", command: textIn(input, "command") }];

const write =
  (path: string, content: string): ToolReader =>
  (input) => [{ action: "write", path: textIn(input, path), content: optionalTextIn(input, content) ?? "" }];

export const claudeCode: Agent = {
  name: "claude-code",
  events: { before: "PreToolUse", after: "PostToolUse", failed: "PostToolUseFailure" },
  tools: {
    Bash: shell,
    Monitor: shell,
    PowerShell: shell,
    Read: (input) => [{ action: "read", path: textIn(input, "file_path") }],
    Glob: (input) => search(optionalTextIn(input, "path"), textIn(input, "pattern")),
    Grep: (input) => search(optionalTextIn(input, "path")),
    LS: (input) => search(optionalTextIn(input, "path")),
    Write: write("file_path", "content"),
    Edit: write("file_path", "new_string"),
    MultiEdit: (input) => [
      { action: "write", path: textIn(input, "file_path"), content: writeJson(input.edits ?? null) },
    ],
    NotebookEdit: write("notebook_path", "new_source"),
    WebFetch: (input) => [{ action: "fetch", url: textIn(input, "url") }],
  },
  planning: [
    "TodoWrite",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "EnterPlanMode",
    "ExitPlanMode",
    "AskUserQuestion",
    "ToolSearch",
    "Agent",
  ],
  timeout: 600_000,
  approval: { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } },
  settings: {
    file: ".claude/settings.local.json",
    guarded: () => [".claude/settings.json", ".claude/settings.local.json", "/etc/claude-code"],
    hooks(command, timeout) {
      const entry = (rest: JsonObject = {}): JsonObject[] => [
        { matcher: "*", hooks: [{ type: "command", command, timeout: timeout / 1000, ...rest }] },
      ];
      return { PreToolUse: entry({ onFailure: "block" }), PostToolUse: entry(), PostToolUseFailure: entry() };
    },
  },
};
