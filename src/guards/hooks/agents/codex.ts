/** Codex CLI. */
import type { JsonObject } from "../../../core/json/value.js";
import { type Agent, type ToolUse, textIn } from "../agent.js";

const FILE_LINE = /^\s*\*\*\* (?:Add File|Update File|Delete File|Move to): (.*)$/gm;

/** Each file that a patch adds, changes, deletes or moves to, with its part of the patch. */
function patch(input: JsonObject): ToolUse[] {
  const text = textIn(input, "command");
  const files = [...text.matchAll(FILE_LINE)];
  return files.map(({ 1: path = "", index }, at) => ({
    action: "write",
    path: path.trim(),
    content: text.slice(index, files[at + 1]?.index),
  }));
}

export const codex: Agent = {
  name: "codex",
  events: { before: "PreToolUse", after: "PostToolUse" },
  tools: {
    Bash: (input) => [{ action: "shell", command: textIn(input, "command") }],
    apply_patch: patch,
  },
  planning: ["update_plan"],
  timeout: 600_000,
  settings: {
    file: ".codex/hooks.json",
    guarded: () => [".codex/hooks.json", ".codex/config.toml"],
    hooks(command, timeout) {
      const entry = [{ matcher: ".*", hooks: [{ type: "command", command, timeout: timeout / 1000 }] }];
      return { PreToolUse: entry, PostToolUse: entry };
    },
  },
};
