/** `trustchain/langchain`: guards the tools of LangChain. */

import { ToolMessage } from "@langchain/core/messages";
import {
  isStructuredTool,
  type StructuredToolInterface,
  ToolInputParsingException,
  type ToolRunnableConfig,
} from "@langchain/core/tools";
import { interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { messageOf, Refusal } from "../core/base/refusal.js";
import type { Agent } from "./agent/agent.js";
import { cannotGuard, checkToolOptions, isPlain, jsonFormOf, resultOf, type ToolOptions } from "./tools.js";

type ToolCall = { readonly type: "tool_call"; readonly id?: string; readonly args: unknown };

const isToolCall = (input: unknown): input is ToolCall => Object(input).type === "tool_call";

/** A tool's schema may fill in or change arguments, so the gate is shown what the tool's function will get. */
async function parsedBy({ schema }: StructuredToolInterface, args: unknown): Promise<unknown> {
  const given = typeof args === "string" ? { input: args } : args;
  if (!isInteropZodSchema(schema)) return given;
  const parsed = await interopParseAsync(schema, given).catch((error: unknown) => {
    const message = `Received tool input did not match expected schema: ${messageOf(error)}`;
    throw new ToolInputParsingException(message, JSON.stringify(args));
  });
  return jsonFormOf(isPlain(parsed) ? parsed : { input: parsed });
}

function guarded<T extends object>(agent: Agent, given: T, { wait }: ToolOptions): T {
  const tool = given as StructuredToolInterface;
  const name = tool.name ?? Object(given).type;
  if (!isStructuredTool(tool) || typeof tool.invoke !== "function") throw cannotGuard(name, "its provider runs it");
  const invoke = async (input: unknown, config?: ToolRunnableConfig): Promise<unknown> => {
    const call = isToolCall(input) ? input : undefined;
    const args = structuredClone(call ? call.args : input);
    let output: unknown;
    // The record hashes what the model will read, and not the message around it.
    const run = async (): Promise<unknown> => {
      output = await tool.invoke(call ? { ...call, args } : args, config);
      return ToolMessage.isInstance(output) ? output.content : output;
    };
    // LangChain would unwrap these once more, and so run other arguments than the signed ones.
    const result = isToolCall(args)
      ? { ok: false as const, error: new Refusal("malformed", 'the arguments may not have the type "tool_call"') }
      : await agent.call(name, await parsedBy(tool, args), run, { wait, signal: config?.signal });
    if (result.ok) return output;
    const id = call?.id ?? config?.toolCall?.id;
    return id
      ? new ToolMessage({ content: resultOf(result), name, tool_call_id: id, status: "error" })
      : resultOf(result);
  };
  // Every other way to run a tool, such as `batch` or `stream`, goes through these two.
  return Object.assign(Object.create(tool), { invoke, call: invoke });
}

/** Gives the tools that the agent's token names, each behind the gate. A refusal reaches the model as the tool's result. */
export function guardTools<T extends object>(agent: Agent, tools: readonly T[], options: ToolOptions = {}): T[] {
  checkToolOptions(options);
  return tools.map((tool) => guarded(agent, tool, options)).filter((tool) => agent.offers(Object(tool).name));
}
