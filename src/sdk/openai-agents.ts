/** `trustchain/openai-agents`: guards the tools of the OpenAI Agents SDK. */

import type { FunctionTool, Tool } from "@openai/agents";
import { attempt, Refusal } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import { writeJson } from "../core/json/write.js";
import type { Agent } from "./agent/agent.js";
import { cannotGuard, checkToolOptions, resultOf, type ToolOptions } from "./tools.js";

function guarded<C>(agent: Agent, tool: Tool<C>, { wait }: ToolOptions): FunctionTool<C> {
  if (tool.type !== "function") throw cannotGuard(tool.name, `it is a ${tool.type} tool, and not a function`);
  const invoke: FunctionTool<C>["invoke"] = async (context, input, details) => {
    const args = attempt(() => parseJson(input || "{}"));
    if (args instanceof Refusal) return resultOf({ ok: false, error: args });
    const result = await agent.call(tool.name, args, (signed) => tool.invoke(context, writeJson(signed), details), {
      wait,
      signal: details?.signal,
    });
    return result.ok ? result.value : resultOf(result);
  };
  // The tool still checks its own output. A refusal is text, which would not fit.
  return { ...tool, outputSchema: undefined, invoke };
}

/** Gives the tools that the agent's token names, each behind the gate. A refusal reaches the model as the tool's result. */
export function guardTools<C>(agent: Agent, tools: readonly Tool<C>[], options: ToolOptions = {}): FunctionTool<C>[] {
  checkToolOptions(options);
  return tools.map((tool) => guarded(agent, tool, options)).filter(({ name }) => agent.offers(name));
}
