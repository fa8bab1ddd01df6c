/** Gemini CLI, as of 0.72.0. */

import { isAbsolute, resolve } from "node:path";
import * as v from "valibot";
import { quote, Refusal } from "../../core/base/refusal.js";
import { shaped } from "../../core/json/shape.js";
import { field, type JsonObject } from "../../core/json/value.js";
import { type Agent, OR_BLOCK, optionalTextIn, search, type ToolReader, textIn } from "../agent.js";
import { literal, tool } from "../reading.js";
import { inside } from "./inside/index.js";
import { setup } from "./setup.js";

const unclear = (path: string): Refusal =>
  new Refusal("argument_unsafe", `Gemini CLI may take the path ${quote(path)} for another`, {
    hint: "give its plain, absolute path",
  });

/** After the hook has answered, Gemini drops a leading `@` and decodes `%2E` and the like. Its globs read `\` as `/`. */
function plain(path: string, cwd: string): string {
  if (/^@|\\/.test(path) || /%[\da-f]{2}/i.test(isAbsolute(path) ? path : `${cwd}/${path}`)) throw unclear(path);
  return literal(path);
}

const fileIn = (input: JsonObject, cwd: string): string => plain(textIn(input, "file_path"), cwd);
const folderIn = (input: JsonObject, cwd: string): string => plain(optionalTextIn(input, "dir_path") ?? "", cwd);
const folder: ToolReader = (input, cwd) => search(folderIn(input, cwd));

/** Given a relative path that is not there, it edits any file in the project whose path ends that way. */
const replace: ToolReader = (input, cwd, isThere) => {
  const path = fileIn(input, cwd);
  if (!isAbsolute(path) && input.old_string !== "" && !isThere(resolve(cwd, path))) throw unclear(path);
  return [{ action: "write", path, content: textIn(input, "new_string") }];
};

/** A setting decides whether it fetches `url` or each URL in `prompt`, so both count. */
const webFetch: ToolReader = (input) => {
  const url = optionalTextIn(input, "url");
  const inPrompt = (optionalTextIn(input, "prompt") ?? "").split(/\s+/).filter((word) => word.includes("://"));
  return [...(url ? [url] : []), ...inPrompt].map((url) => ({ action: "fetch", url }));
};

/** A failed command has no `error`. Its status is among the last lines of the text for the model. */
const FAILED = /\n(?:Exit Code|Signal): \w+(?:\nBackground PIDs: [\d, ]+)?\nProcess Group PGID: \d+\s*(?:<\/\w+>)?$/;

/** The scheduler may add this input to any tool. */
const scheduled = (inputs: string, read: ToolReader): ToolReader => tool(`${inputs} wait_for_previous`, read);

export const gemini: Agent = {
  name: "gemini",
  events: { before: "BeforeTool", after: "AfterTool" },
  tools: {
    run_shell_command: scheduled(
      "command dir_path description is_background delay_ms additional_permissions",
      (input) => [
        { action: "shell", command: textIn(input, "command"), cwd: literal(optionalTextIn(input, "dir_path") ?? "") },
      ],
    ),
    read_file: scheduled("file_path start_line end_line", (input, cwd) => [
      { action: "read", path: fileIn(input, cwd) },
    ]),
    read_many_files: scheduled("include exclude recursive useDefaultExcludes file_filtering_options", (input, cwd) =>
      shaped(v.array(v.string()), input.include ?? null, "include").flatMap((pattern) =>
        search(".", plain(pattern, cwd)),
      ),
    ),
    list_directory: scheduled("dir_path ignore file_filtering_options", folder),
    grep_search: scheduled(
      "pattern dir_path include_pattern exclude_pattern names_only case_sensitive fixed_strings context before after no_ignore max_matches_per_file total_max_matches",
      folder,
    ),
    glob: scheduled("pattern dir_path case_sensitive respect_git_ignore respect_gemini_ignore", (input, cwd) =>
      search(folderIn(input, cwd), plain(textIn(input, "pattern"), cwd)),
    ),
    write_file: scheduled("file_path content modified_by_user ai_proposed_content", (input, cwd) => [
      { action: "write", path: fileIn(input, cwd), content: textIn(input, "content") },
    ]),
    replace: scheduled(
      "file_path old_string new_string instruction allow_multiple modified_by_user ai_proposed_content",
      replace,
    ),
    web_fetch: scheduled("prompt url", webFetch),
  },
  planning: [
    ...[
      "write_todos",
      "update_topic",
      "ask_user",
      "enter_plan_mode",
      "exit_plan_mode",
      "invoke_agent",
      "complete_task",
      "activate_skill",
      "get_internal_docs",
    ],
    ...["list_background_processes", "read_background_output", "tracker_create_task", "tracker_update_task"],
    ...["tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize"],
  ],
  timeout: 60_000,
  // A search with few matches sets its own `context`.
  steadyInput: (name, input) => (name === "grep_search" ? { ...input, context: null } : input),
  statusOf: (name, response) =>
    name === "run_shell_command" && FAILED.test(String(field(response, "llmContent"))) ? "error" : undefined,
  settings: {
    file: ".gemini/settings.json",
    guarded: () => [
      ...["settings.json", "trustedFolders.json", "extensions", ".env", "hooks", "agents", "commands"].map(
        (name) => `.gemini/${name}`,
      ),
      ...["SYSTEM_SETTINGS", "SYSTEM_DEFAULTS", "TRUSTED_FOLDERS"]
        .flatMap((name) => process.env[`GEMINI_CLI_${name}_PATH`] || [])
        .map((path) => resolve(path)),
      "/etc/gemini-cli",
      "/Library/Application Support/GeminiCli",
    ],
    hooks(commandLine, timeout) {
      const entry = (command: string): JsonObject[] => [
        { matcher: ".*", hooks: [{ type: "command", command, timeout }] },
      ];
      // Gemini has no setting to block on failure.
      return { BeforeTool: entry(`${commandLine} ${OR_BLOCK}`), AfterTool: entry(commandLine) };
    },
  },
  setup,
  sandbox: {
    program: "gemini",
    launchFiles: ["settings.json", ".env", "hooks", "extensions", "agents", "commands", "skills", "policies"].map(
      (name) => `.gemini/${name}`,
    ),
    ...inside,
  },
};
