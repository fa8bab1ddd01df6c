/** What the hook needs to know about one coding agent. Each agent's tools come down to the same four actions. */

import { quote, Refusal } from "../core/base/refusal.js";
import { field, type Json, type JsonObject } from "../core/json/value.js";
import type { Provisions } from "./provisions.js";

export const HOOK_ACTIONS = ["shell", "read", "write", "fetch"] as const;

/** One thing that a tool is about to do. A relative path starts at the event's folder. */
export type ToolUse =
  | {
      readonly action: "shell";
      readonly command: string /** Where it runs, if not in the event's folder. */;
      readonly cwd?: string;
    }
  | { readonly action: "read"; readonly path: string }
  | {
      readonly action: "write";
      readonly path: string /** The new text, or the edit's. Only its hash is signed. */;
      readonly content: string;
    }
  | { readonly action: "fetch"; readonly url: string };

/** Throws a refusal for an input that it cannot read. Only `isThere` may be asked about the agent's files. */
export type ToolReader = (input: JsonObject, cwd: string, isThere: (path: string) => boolean) => ToolUse[];

/**
 * Ends the line that runs before a tool. A shell exits 127 when the program is missing, and an agent would then run the
 * tool. Gemini CLI blocks only if some text comes with the status.
 */
export const OR_BLOCK = "|| { echo 'The call is blocked.' >&2; exit 2; }";

export interface AgentSettings {
  /** The file that `init` adds the hook to, from the project's folder. */
  readonly file: string;
  /** Every file that could add, change or turn off a hook. A relative one counts in any folder. */
  guarded(): string[];
  /** What to put under `hooks`, by event, so that the agent runs this command line and waits `timeout` milliseconds. */
  hooks(commandLine: string, timeout: number): Record<string, JsonObject[]>;
}

/** What `init` and `doctor` need to know. The hook's bundle leaves this out. */
export interface AgentSetup {
  /** What the user must do or know for the hook to run. No file of ours shows whether they have. */
  readonly step: string;
  /** A rule for the files outside the project in which the agent keeps its plans. */
  readonly plans?: string;
  /** How the path of the file that holds its login ends. A starter grant denies it to every agent. */
  readonly login: string;
  /** Whether its events say which sub-agent makes a call. */
  readonly namesSubAgents?: boolean;
  /** Whether it reads a settings file that has comments. If not, it passes over the whole file. */
  readonly readsComments?: boolean;
  /** The user's own settings, which hold in every project. */
  userFiles(): string[];
  /** The other files that can turn hooks off. A relative one is in the project. */
  otherFiles(): string[];
  /** The parts of a settings file that are laid over the rest. */
  overlays?(settings: JsonObject): JsonObject[];
  /** Each setting, with dots between its names, and whether a value of it turns the hook off. */
  readonly offSettings: Readonly<Record<string, (value: Json | undefined) => boolean>>;
  /** These turn it off from the shell, or from `env` in a settings file. */
  readonly offVariables?: readonly string[];
}

/** Where a run takes place. */
export interface RunFolders {
  readonly project: string;
  /** `HOME`, as the program sees it. */
  readonly home: string;
}

/** What the agent needs in order to work inside `trustchain run`. The hook's bundle leaves this out. */
export interface AgentInside {
  /** The URL prefixes that its model needs: its maker's, and those of a server that the user's own settings name. */
  modelUrls(): string[];
  /** Its settings and a placeholder for its login. It starts no process. */
  provide(folders: RunFolders): Promise<Provisions>;
  /** Adds the flags that it needs inside to a command that starts it. */
  command(words: readonly string[]): string[];
}

export interface AgentSandbox extends AgentInside {
  /** The name of its command. */
  readonly program: string;
  /** Files and folders that it runs by itself at a later launch, from the project's folder. */
  readonly launchFiles: readonly string[];
}

export interface Agent {
  readonly name: string;
  /** The values of `hook_event_name`. */
  readonly events: { readonly before: string; readonly after: string; readonly failed?: string };
  /** Any other tool is an action of its own name, or the action `tool`. */
  readonly tools: Readonly<Record<string, ToolReader>>;
  /** Its own tools, which plan, ask, keep notes or steer sub-agents. A starter grant allows them. */
  readonly planning: readonly string[];
  /** How long the agent waits for a hook unless its settings say otherwise, in milliseconds. */
  readonly timeout: number;
  /** What to print so that the agent skips its own prompt. Undefined if it cannot. */
  readonly approval?: JsonObject;
  /** The part of a tool's input that is the same in its two events, if the agent changes the rest. */
  steadyInput?(tool: string, input: JsonObject): JsonObject;
  /** How a tool ended, where the event after it does not say so in the usual way. */
  statusOf?(tool: string, response: Json | undefined): string | undefined;
  readonly settings: AgentSettings;
  readonly setup: AgentSetup;
  readonly sandbox: AgentSandbox;
}

/** What a hook prints to skip the agent's own prompt. It throws for an agent on which that would have no effect. */
export function approvalFor({ name, approval }: Agent): JsonObject {
  if (approval) return approval;
  const message = `a hook cannot skip ${name}'s own prompt, so approving for it would have no effect`;
  throw new Refusal("usage", message, { topic: "cannot_approve" });
}

export function textIn(input: JsonObject, name: string): string {
  const value = field(input, name);
  if (typeof value !== "string") throw new Refusal("malformed", `the tool's input has no text called ${quote(name)}`);
  return value;
}

export function optionalTextIn(input: JsonObject, name: string): string | undefined {
  return field(input, name) == null ? undefined : textIn(input, name);
}

/** A search of a folder. A pattern may itself lead elsewhere, so the part before its first wildcard is read too. */
export function search(folder: string | undefined, pattern = ""): ToolUse[] {
  const fixed = pattern.replace(/(?<![^/])[^/]*[*?[{(].*/s, "");
  // Web frameworks have file names such as `[...slug]`, which lead nowhere else.
  if (/\.\.|[{,(|][/~]/.test(pattern.slice(fixed.length).replace(/\[\.\.\.(?=\w)/g, "[")))
    throw new Refusal("argument_unsafe", `the pattern ${quote(pattern)} could lead to any folder`);
  const start = folder || ".";
  return [{ action: "read", path: /^[/~]/.test(fixed) ? fixed : `${start}/${fixed}` }];
}
