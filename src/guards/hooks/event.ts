/** One event from a coding agent, and the calls that it comes to. */

import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import * as v from "valibot";
import { type Agent, HOOK_ACTIONS, type ToolReader, type ToolUse } from "../../agents/agent.js";
import { attempt, quote, Refusal, within } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { foldName } from "../../core/caveats/rules/fold.js";
import { sha256 } from "../../core/crypto/hash.js";
import { parseJson } from "../../core/json/parse.js";
import { anyJson, anyObject, shaped, text } from "../../core/json/shape.js";
import { field, type Json, type JsonObject } from "../../core/json/value.js";
import { fingerprint } from "../../core/json/write.js";
import type { RealPaths } from "../../system/real-path.js";

const eventShape = v.looseObject({
  hook_event_name: v.string(),
  cwd: text(/^\//, "an absolute path"),
  tool_name: v.string(),
  tool_input: anyObject,
  session_id: v.nullish(v.string()),
  tool_use_id: v.nullish(v.string()),
  agent_id: v.nullish(v.string()),
  tool_response: v.optional(anyJson),
});

export interface HookEvent {
  readonly phase: "before" | "after" | "failed";
  readonly cwd: string;
  readonly tool: string;
  readonly input: JsonObject;
  /** The same for the events before and after one use of a tool. */
  readonly id: string;
  /** Names the sub-agent, if the tool is one's. */
  readonly subagent: string | undefined;
  readonly response: Json | undefined;
}

/** A tool's result is only hashed, so it need not be JSON that could be signed. */
function parseEvent(json: string, { events }: Agent): Json {
  const strict = attempt(() => parseJson(json));
  if (!(strict instanceof Refusal)) return strict;
  try {
    const lenient: Json = JSON.parse(json);
    if (field(lenient, "hook_event_name") !== events.before) return lenient;
  } catch {
    // The strict reader's message is the one that names the place.
  }
  throw strict;
}

export function readEvent(json: string, agent: Agent): HookEvent {
  const event = within("the event on stdin", () =>
    shaped(eventShape, shaped(anyObject, parseEvent(json, agent), "event"), "event"),
  );
  const { hook_event_name: name, cwd, tool_name: tool, tool_input: input, session_id: session, agent_id: sub } = event;
  const phase = (["before", "after", "failed"] as const).find((one) => agent.events[one] === name);
  if (!phase) throw usage(`${quote(name)} is not one of ${agent.name}'s events before or after a tool`);
  const id = sha256(JSON.stringify([agent.name, session, event.tool_use_id ?? [tool, fingerprint(input)]]));
  return {
    phase,
    cwd,
    tool,
    input,
    id,
    subagent: sub ? `${session} ${sub}` : undefined,
    response: event.tool_response,
  };
}

export interface HookCall {
  readonly action: string;
  readonly args: JsonObject;
  /** Where its relative names start. */
  readonly cwd: string;
}

const unclear = (name: string): Refusal =>
  new Refusal("argument_unsafe", `the path ${quote(name)} could mean more than one place`, {
    hint: "give its plain, absolute path",
  });

/** A name as a shell or a tool would read it, with any `..` still in it. */
export function fromFolder(cwd: string, name: string): string {
  if (/^~(?:\/|$)/.test(name)) return homedir() + name.slice(1);
  const path = isAbsolute(name) ? name : `${cwd}/${name}`;
  // The hook would follow `/proc/self/cwd` to its own folder, and the tool to another.
  if (!/^\/(?:proc|dev)\/(?:.*\/)?cwd(?:\/|$)/s.test(resolve(path.replace(/\/cwd\/.*/s, "/cwd")))) return path;
  throw unclear(name);
}

/** Tools differ over whether `link/..` leads to the link's parent or to its target's, so the two must agree. */
function absolute(cwd: string, name: string, paths: RealPaths): string {
  const written = fromFolder(cwd, name);
  if (name.trim() === name && name !== "" && !/^~[^/]|^file:|\0/.test(name)) {
    if (!name.includes("..") || paths.of(written)[0] === paths.of(resolve(written))[0]) return resolve(written);
  }
  throw unclear(name);
}

function callFor(use: ToolUse, cwd: string, paths: RealPaths): HookCall {
  const { action } = use;
  if (action === "shell") return { action, args: { command: use.command }, cwd: absolute(cwd, use.cwd || ".", paths) };
  if (action === "fetch") return { action, args: { url: use.url }, cwd };
  const written = action === "write" && { sha256: sha256(use.content), bytes: Buffer.byteLength(use.content) };
  return { action, args: { path: absolute(cwd, use.path, paths), ...written }, cwd };
}

/** There is always at least one. */
export function callsIn({ tool, input, cwd }: HookEvent, { tools }: Agent, paths: RealPaths): HookCall[] {
  if (!Object.hasOwn(tools, tool)) {
    // Its input would be taken for the arguments of that action, whatever the tool makes of it.
    if (HOOK_ACTIONS.some((action) => action === foldName(tool)))
      throw new Refusal(
        "argument_unsafe",
        `the tool ${quote(tool)} is not known, and has the name of a built-in action`,
      );
    return [{ action: tool, args: input, cwd }];
  }
  const uses = (tools[tool] as ToolReader)(input, cwd);
  if (uses.length === 0) throw new Refusal("malformed", `it is not clear what this use of ${quote(tool)} would touch`);
  return uses.map((use) => callFor(use, cwd, paths));
}
