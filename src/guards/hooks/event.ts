/** One event from a coding agent. */

import * as v from "valibot";
import type { Agent } from "../../agents/agent.js";
import { attempt, quote, Refusal, within } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { sha256 } from "../../core/crypto/hash.js";
import { parseJson } from "../../core/json/parse.js";
import { anyJson, anyObject, shaped, text } from "../../core/json/shape.js";
import { field, isObject, type Json, type JsonObject } from "../../core/json/value.js";
import { fingerprint } from "../../core/json/write.js";
import { RUN_ID } from "../../gate/gatekeeper.js";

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
  /** The agent's own id for its conversation, in a form that a record can hold. */
  readonly conversation: string | undefined;
  /** Why the event could not be read. The other fields then have what could be made out. */
  readonly fault?: Refusal;
}

function conversationOf(session: unknown): string | undefined {
  if (typeof session !== "string" || session === "") return undefined;
  // `last` stands for the latest run, and a flag's value cannot start with a hyphen.
  return RUN_ID.test(session) && !/^last$|^-/.test(session) ? session : sha256(session.toWellFormed()).slice(0, 32);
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
  const steady = agent.steadyInput?.(tool, input) ?? input;
  const id = sha256(JSON.stringify([agent.name, session, event.tool_use_id ?? [tool, fingerprint(steady)]]));
  return {
    phase,
    cwd,
    tool,
    input,
    id,
    subagent: sub ? `${session} ${sub}` : undefined,
    response: event.tool_response,
    conversation: conversationOf(session),
  };
}

/** What can be made out of an event that `readEvent` refused. Undefined if it says that it comes before no tool. */
export function unreadEvent(json: string, { events }: Agent, fault: Refusal): HookEvent | undefined {
  let event: Json = null;
  try {
    event = JSON.parse(json);
  } catch {
    // Then only the fault is recorded.
  }
  const name = field(event, "hook_event_name");
  if (typeof name === "string" && name !== events.before) return undefined;
  const tool = field(event, "tool_name");
  const input = field(event, "tool_input");
  return {
    phase: "before",
    cwd: "/",
    tool: typeof tool === "string" ? tool : "",
    input: isObject(input) ? input : {},
    id: "",
    subagent: undefined,
    response: undefined,
    conversation: conversationOf(field(event, "session_id")),
    fault,
  };
}
