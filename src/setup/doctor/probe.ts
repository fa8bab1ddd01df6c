/** Running the installed hook on made-up events, as the agent would. No tool runs. */

import { join } from "node:path";
import { attempt, Refusal } from "../../core/base/refusal.js";
import { shellWord } from "../../core/base/shell-word.js";
import { field, type JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import type { Chain } from "../../core/token/chain.js";
import { rightsOf } from "../../core/token/rights.js";
import { capture } from "../../system/process/capture.js";
import type { Project } from "../project.js";

/** A tool's name and its input. */
export type ToolCall = readonly [string, JsonObject];

export interface ProbeAnswer {
  readonly status: number;
  readonly said: string;
}

/** No grant names this tool, so no call of it can wait for a human or spend a use. */
export const PROBE_TOOL = "trustchain-doctor";

/** Runs a shell command in the project. It gives the status, and the first line that is not a warning. */
export async function ask({ folder }: Project, command: string, input = ""): Promise<ProbeAnswer> {
  const options = { env: process.env, input, timeout: 60_000, maxBytes: 2 ** 20 };
  const ran = await capture(`cd ${shellWord(folder)} && (\n${command}\n) 2>&1; printf '\\n%s' $?`, options);
  if ("fault" in ran) return { status: -1, said: `it ${ran.fault}` };
  const lines = ran.stdout.toString().split("\n");
  return { status: Number(lines.pop()), said: lines.find((line) => !/^(?:warning|note):/.test(line)) ?? "" };
}

export function probe(
  project: Project,
  command: string,
  [tool, input]: ToolCall,
  event?: string,
): Promise<ProbeAnswer> {
  const fields = {
    hook_event_name: event ?? project.agent.events.before,
    session_id: PROBE_TOOL,
    cwd: project.folder,
    tool_name: tool,
    tool_input: input,
  };
  return ask(project, command, writeJson(fields));
}

/** The first of these inputs that one of the agent's tools takes for `action`. */
function useFor({ agent, folder }: Project, action: string, ...inputs: JsonObject[]): ToolCall[] {
  const uses = inputs.flatMap((input) => Object.keys(agent.tools).map((tool): ToolCall => [tool, input]));
  const actionOf = ([tool, input]: ToolCall): unknown =>
    field(
      attempt(() => agent.tools[tool]?.(input, folder, () => true)[0]),
      "action",
    );
  return uses.filter((use) => actionOf(use) === action).slice(0, 1);
}

/** Uses of the agent's own tools that nearly every grant allows, or asks about. */
export function ordinaryUses(project: Project): ToolCall[] {
  return [
    ...useFor(project, "shell", { command: "git status" }),
    ...useFor(project, "read", { file_path: join(project.folder, "README.md") }),
    [project.agent.planning[0] as string, {}],
  ];
}

/** A token that offers `tool` would hold an unknown tool for a human, so that one is tried with a write to the top folder. */
export function forbiddenUse(project: Project, chain: Chain | Refusal): ToolCall {
  const path = `/${PROBE_TOOL}`;
  const patch = `*** Begin Patch\n*** Add File: ${path}\n*** End Patch`;
  const [write] = useFor(project, "write", { file_path: path, content: "" }, { command: patch });
  const offersTool = !(chain instanceof Refusal) && rightsOf(chain).actions?.some(({ name }) => name === "tool");
  return write && offersTool ? write : [PROBE_TOOL, {}];
}

/** Tries them until one passes. */
export async function probeOrdinary(project: Project, command: string): Promise<ProbeAnswer> {
  const answers: ProbeAnswer[] = [];
  for (const use of ordinaryUses(project)) {
    const answer = await probe(project, command, use);
    if (answer.status === 0) return probe(project, command, use, project.agent.events.after);
    answers.push(answer);
  }
  return answers[0] as ProbeAnswer;
}
