/** `trustchain/openai-agents`: guards the tools of the OpenAI Agents SDK. */

import type { FunctionTool, Tool } from "@openai/agents";
import { attempt, Refusal } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import { isList, isObject, type Json } from "../core/json/value.js";
import { writeJson } from "../core/json/write.js";
import type { Agent } from "./agent/agent.js";
import { cannotGuard, checkToolOptions, resultOf, type ToolOptions } from "./tools.js";

/** By default a tool catches its own error, and answers with these words. The record must still say that it failed. */
const FAILED = "An error occurred while running the tool.";

class CaughtByTool extends Error {}

type Schema = {
  readonly default?: Json;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly items?: Schema;
  readonly anyOf?: readonly Schema[];
};

/** The tool would fill in its schema's defaults after the gate had looked, so they are filled in first. */
function withDefaults(value: Json, { properties = {}, items = {}, anyOf = [] }: Schema): Json {
  const [only, other] = anyOf.filter((choice) => choice.properties || choice.items);
  if (only && !other) return withDefaults(value, only);
  if (isList(value)) return value.map((item) => withDefaults(item, items));
  if (!isObject(value)) return value;
  const known = Object.entries(properties).flatMap(([name, schema]) => {
    const usual = [schema, ...(schema.anyOf ?? [])].find((choice) => "default" in choice)?.default;
    const given = Object.hasOwn(value, name) ? value[name] : usual;
    return given === undefined ? [] : [[name, withDefaults(given, schema)]];
  });
  return { ...value, ...Object.fromEntries(known) };
}

function guarded<C>(agent: Agent, tool: Tool<C>, { wait }: ToolOptions): FunctionTool<C> {
  if (tool.type !== "function") throw cannotGuard(tool.name, `it is a ${tool.type} tool, and not a function`);
  const invoke: FunctionTool<C>["invoke"] = async (context, input, details) => {
    const args = attempt(() => parseJson(input || "{}"));
    if (args instanceof Refusal) return resultOf({ ok: false, error: args });
    const run = async (signed: Json): Promise<unknown> => {
      const output = await tool.invoke(context, writeJson(signed), details);
      if (typeof output === "string" && output.startsWith(FAILED)) throw new CaughtByTool(output);
      return output;
    };
    try {
      const result = await agent.call(tool.name, withDefaults(args, tool.parameters as Schema), run, {
        wait,
        signal: details?.signal,
      });
      return result.ok ? result.value : resultOf(result);
    } catch (error) {
      if (error instanceof CaughtByTool) return error.message;
      throw error;
    }
  };
  // The tool still checks its own output. A refusal is text, which would not fit.
  return { ...tool, outputSchema: undefined, invoke };
}

/** Gives the tools that the agent's token names, each behind the gate. A refusal reaches the model as the tool's result. */
export function guardTools<C>(agent: Agent, tools: readonly Tool<C>[], options: ToolOptions = {}): FunctionTool<C>[] {
  checkToolOptions(options);
  return tools.map((tool) => guarded(agent, tool, options)).filter(({ name }) => agent.offers(name));
}
