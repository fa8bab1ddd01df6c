/** `trustchain/ai`: guards the tools of the AI SDK. */

import type { Tool, ToolSet } from "ai";
import type { Agent } from "./agent/agent.js";
import { cannotGuard, checkToolOptions, isRefusalResult, jsonFormOf, resultOf, type ToolOptions } from "./tools.js";

/** A tool that streams has acted only once its stream has ended, and its last value is its result. */
async function finalOf(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}

function guarded(agent: Agent, name: string, tool: Tool, { wait }: ToolOptions): Tool {
  const { execute, toModelOutput } = tool;
  if (!["function", "dynamic"].includes(tool.type ?? "function")) throw cannotGuard(name, "its provider may run it");
  if (!execute) throw cannotGuard(name, "it has no execute function");
  return {
    ...tool,
    outputSchema: undefined,
    async execute(input, context) {
      const run = (): Promise<unknown> => finalOf(execute.call(tool, input, context));
      const result = await agent.call(name, jsonFormOf(input), run, { wait, signal: context?.abortSignal });
      return result.ok ? result.value : resultOf(result);
    },
    toModelOutput:
      toModelOutput &&
      ((given) => (isRefusalResult(given.output) ? { type: "text", value: given.output } : toModelOutput(given))),
  } as Tool;
}

/** Gives the tools that the agent's token names, each behind the gate. A refusal reaches the model as the tool's result. */
export function guardTools<T extends ToolSet>(agent: Agent, tools: T, options: ToolOptions = {}): T {
  checkToolOptions(options);
  const all = Object.entries(tools).map(([name, tool]) => [name, guarded(agent, name, tool, options)] as const);
  return Object.fromEntries(all.filter(([name]) => agent.offers(name))) as T;
}
