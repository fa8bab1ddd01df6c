/** Gemini CLI. */
import { type Agent, optionalTextIn, search, type ToolReader, textIn } from "../agent.js";

const write =
  (content: string): ToolReader =>
  (input) => [{ action: "write", path: textIn(input, "file_path"), content: textIn(input, content) }];

const folder: ToolReader = (input) => search(optionalTextIn(input, "dir_path"));

export const gemini: Agent = {
  name: "gemini",
  events: { before: "BeforeTool", after: "AfterTool" },
  tools: {
    run_shell_command: (input) => [
      { action: "shell", command: textIn(input, "command"), cwd: optionalTextIn(input, "dir_path") },
    ],
    read_file: (input) => [{ action: "read", path: textIn(input, "file_path") }],
    list_directory: folder,
    grep_search: folder,
    glob: (input) => search(optionalTextIn(input, "dir_path"), textIn(input, "pattern")),
    write_file: write("content"),
    replace: write("new_string"),
    web_fetch: (input) =>
      (optionalTextIn(input, "url") ?? textIn(input, "prompt"))
        .split(/\s+/)
        .filter((word) => word.includes("://"))
        .map((url) => ({ action: "fetch", url })),
  },
  planning: ["write_todos", "ask_user", "enter_plan_mode", "exit_plan_mode"],
  timeout: 60_000,
  settings: {
    file: ".gemini/settings.json",
    guarded: () => [".gemini/settings.json", "/etc/gemini-cli"],
    hooks(command, timeout) {
      const entry = [{ matcher: ".*", hooks: [{ type: "command", command, timeout }] }];
      return { BeforeTool: entry, AfterTool: entry };
    },
  },
};
