/** Our hook's entries in an agent's settings. All else in the file keeps its value, its order and its indentation. */

import type { Agent } from "../agents/agent.js";
import { attempt, Refusal } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import { field, isList, isObject, type Json, type JsonObject } from "../core/json/value.js";
import { writeJson } from "../core/json/write.js";
import { type HookLine, readHookLine } from "./hook-line.js";
import { type Project, textIfAny } from "./project.js";

export interface Settings {
  readonly text: string | undefined;
  readonly value: JsonObject;
}

export function parseAgentSettings(path: string, text: string | undefined): Settings {
  const refuse = (cause: string): Refusal =>
    new Refusal("unreadable", `${path}: ${cause}`, { hint: "it was left as it is; correct it, and try again" });
  const value = text?.trim() ? attempt(() => parseJson(text)) : {};
  if (value instanceof Refusal) {
    const hasComments = /\/[/*]/.test(text?.replace(/"(?:[^"\\]|\\.)*"/g, "") ?? "");
    throw refuse(hasComments ? "it has comments, which would be lost" : value.message);
  }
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
    const [have, want] = [settings, { hooks }].map((value) => installedHook(value, agent, event));
    if (!have || !want) return `there is no hook for ${event}`;
    if (have.matcher !== want.matcher) return `the hook for ${event} does not have the matcher ${want.matcher}`;
    const names = [...Object.keys(want.handler), "async", "if"].filter((name) => command || name !== "command");
    const odd = names.find((name) => have.handler[name] !== want.handler[name]);
    if (odd) return `the hook for ${event} has the wrong "${odd}"`;
  }
  return undefined;
}

/** A group, an event or `hooks` itself goes too, if it held only our entries. */
export function withoutHook(settings: JsonObject, agent: Agent): JsonObject {
  const pruned = (list: readonly Json[], kept: readonly Json[]): boolean => list.length > 0 && kept.length === 0;
  const groupWithout = (group: Json): Json[] => {
    const handlers = listIn(field(group, "hooks"));
    const hooks = handlers.filter((handler) => !ourLine(handler, agent));
    if (hooks.length === handlers.length) return [group];
    return hooks.length > 0 ? [{ ...(group as JsonObject), hooks }] : [];
  };
  const events = Object.entries((settings.hooks ?? {}) as JsonObject).flatMap(([event, groups]) => {
    const kept = listIn(groups).flatMap(groupWithout);
    return pruned(listIn(groups), kept) ? [] : [[event, isList(groups) ? kept : groups]];
  });
  return { ...settings, hooks: events.length > 0 ? Object.fromEntries(events) : undefined };
}

export function withHook(settings: JsonObject, agent: Agent, command: string, timeout: number): JsonObject {
  const hooks = { ...(withoutHook(settings, agent).hooks as JsonObject | undefined) };
  for (const [event, groups] of Object.entries(agent.settings.hooks(command, timeout))) {
    if (hooks[event] !== undefined && !isList(hooks[event]))
      throw new Refusal("unreadable", `${agent.settings.file}: "hooks.${event}" is not a list`);
    hooks[event] = [...listIn(hooks[event]), ...groups];
  }
  return { ...settings, hooks };
}

/** Lays a value out with the indentation and line ends of `like`. Numbers keep their exact digits. */
export function settingsText(value: Json, like = "\n"): string {
  const [step, end] = [/^[ \t]+(?=")/m.exec(like)?.[0] ?? "  ", like.includes("\r\n") ? "\r\n" : "\n"];
  const layOut = (part: Json, indent: string): string => {
    if (!isList(part) && !isObject(part)) return writeJson(part);
    const [open, close] = isList(part) ? "[]" : "{}";
    const items = Object.entries(part).flatMap(([key, item]) =>
      item === undefined
        ? []
        : `${indent}${step}${isList(part) ? "" : `${writeJson(key)}: `}${layOut(item, indent + step)}`,
    );
    return items.length > 0 ? `${open}${end}${items.join(`,${end}`)}${end}${indent}${close}` : `${open}${close}`;
  };
  return layOut(value, "") + end;
}
