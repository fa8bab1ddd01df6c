/** Our hook's entries in an agent's settings. All else in the file stays as it was written, comments too. */

import type { JSONPath } from "jsonc-parser";
import type { Agent } from "../agents/agent.js";
import { attempt, Refusal } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import { field, isList, isObject, type Json, type JsonObject } from "../core/json/value.js";
import { type HookLine, readHookLine } from "./hook-line.js";
import { nodeAt, withLast, without, withoutComments } from "./json-edits.js";
import { type Project, textIfAny } from "./project.js";

export interface Settings {
  readonly text: string | undefined;
  readonly value: JsonObject;
}

export function parseAgentSettings(path: string, text: string | undefined): Settings {
  const refuse = (cause: string): Refusal =>
    new Refusal("unreadable", `${path}: ${cause}`, { hint: "it was left as it is; correct it, and try again" });
  const bare = withoutComments(text ?? "");
  const value = bare.trim() ? attempt(() => parseJson(bare)) : {};
  if (value instanceof Refusal) throw refuse(value.message);
  if (!isObject(value)) throw refuse("it is not a JSON object");
  if (value.hooks !== undefined && !isObject(value.hooks)) throw refuse('"hooks" is not an object');
  return { text, value };
}

export const readAgentSettings = ({ settingsFile }: Project): Settings =>
  parseAgentSettings(settingsFile, textIfAny(settingsFile));

const listIn = (value: Json | undefined): readonly Json[] => (isList(value) ? value : []);

export interface InstalledHook {
  readonly matcher: Json | undefined;
  readonly handler: JsonObject;
  readonly command: string;
  readonly line: HookLine;
}

function ourLine(handler: Json, agent: Agent): HookLine | undefined {
  const command = field(handler, "command");
  return typeof command === "string" ? readHookLine(command, agent) : undefined;
}

export function installedHook(settings: JsonObject, agent: Agent, event: string): InstalledHook | undefined {
  for (const group of listIn(field(settings.hooks, event))) {
    for (const handler of listIn(field(group, "hooks")) as JsonObject[]) {
      const line = ourLine(handler, agent);
      if (line) return { matcher: field(group, "matcher"), handler, command: handler.command as string, line };
    }
  }
  return undefined;
}

/** Says how the installed entries fall short of those that run the hook for every tool. With no `command`, any line will do. */
export function shortfall(
  settings: JsonObject,
  agent: Agent,
  command: string | undefined,
  timeout: number,
): string | undefined {
  const hooks = agent.settings.hooks(command ?? `trustchain hook ${agent.name}`, timeout);
  for (const event of Object.keys(hooks)) {
    const have = installedHook(settings, agent, event);
    const want = installedHook({ hooks }, agent, event);
    if (!have || !want) return `there is no hook for ${event}`;
    if (have.matcher !== want.matcher) return `the hook for ${event} does not have the matcher ${want.matcher}`;
    const names = [...Object.keys(want.handler), "async", "if"].filter((name) => command || name !== "command");
    const odd = names.find((name) => have.handler[name] !== want.handler[name]);
    if (odd) return `the hook for ${event} has the wrong "${odd}"`;
  }
  return undefined;
}

/** Where our first handler is: its event, its group's number and its own. */
function firstHandler(text: string, agent: Agent): JSONPath | undefined {
  const { hooks = {} } = parseAgentSettings(agent.settings.file, text).value;
  for (const [event, groups] of Object.entries(hooks as JsonObject)) {
    for (const [number, group] of listIn(groups).entries()) {
      const at = listIn(field(group, "hooks")).findIndex((handler) => ourLine(handler, agent));
      if (at >= 0) return ["hooks", event, number, "hooks", at];
    }
  }
  return undefined;
}

/** Whether the list or object at `path` has neither an entry nor a comment. */
function isEmpty(text: string, path: JSONPath): boolean {
  const { offset = 0, length = 0 } = nodeAt(text, path) ?? {};
  return /^.\s*.$/.test(text.slice(offset, offset + length));
}

/** A group that held only our handler goes too. So do an event and `hooks` itself, unless they are to be filled again. */
export function withoutHook(text: string, agent: Agent, keepsEvents = false): string {
  const path = firstHandler(text, agent);
  if (!path) return text;
  let rest = without(text, path);
  if (isEmpty(rest, path.slice(0, 4))) rest = without(rest, path.slice(0, 3));
  for (const holder of keepsEvents ? [] : [path.slice(0, 2), path.slice(0, 1)])
    if (isEmpty(rest, holder)) rest = without(rest, holder);
  return withoutHook(rest, agent, keepsEvents);
}

export function withHook(text: string | undefined, agent: Agent, command: string, timeout: number): string {
  const hasObject = text !== undefined && nodeAt(text, []) !== undefined;
  let edited = hasObject ? withoutHook(text, agent, true) : `${text?.replace(/[^\n]$/, "$&\n") ?? ""}{}\n`;
  if (!nodeAt(edited, ["hooks"])) edited = withLast(edited, [], {}, "hooks");
  for (const [event, groups] of Object.entries(agent.settings.hooks(command, timeout))) {
    if (!nodeAt(edited, ["hooks", event])) edited = withLast(edited, ["hooks"], [], event);
    if (nodeAt(edited, ["hooks", event])?.type !== "array")
      throw new Refusal("unreadable", `${agent.settings.file}: "hooks.${event}" is not a list`);
    for (const group of groups) edited = withLast(edited, ["hooks", event], group);
  }
  return edited;
}
