/** Running the installed hook on made-up events, as the agent would. No tool runs. */

import { join } from "node:path";
import { attempt } from "../../core/base/refusal.js";
import { field, type JsonObject } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { capture } from "../../system/process/capture.js";
import { shellWord } from "../../system/shell-word.js";
import { type HookLine, writeHookLine } from "../hook-line.js";
import type { Project } from "../project.js";

export interface ProbeAnswer {
  readonly status: number;
  readonly said: string;
}

/** No grant names this tool, so no call of it can wait for a human or spend a use. */
export const PROBE_TOOL = "trustchain-doctor";

export async function probe(
  { agent, folder }: Project,
  command: string,
  [tool, input]: readonly [string, JsonObject],
  event = agent.events.before,
): Promise<ProbeAnswer> {
  const fields = { hook_event_name: event, session_id: PROBE_TOOL, cwd: folder, tool_name: tool, tool_input: input };
  const options = { env: process.env, input: writeJson(fields), timeout: 30_000, maxBytes: 2 ** 20 };
  const ran = await capture(`cd ${shellWord(folder)} && (\n${command}\n) 2>&1; printf '\\n%s' $?`, options);
  if ("fault" in ran) return { status: -1, said: `it ${ran.fault}` };
  const lines = ran.stdout.toString().split("\n");
  return { status: Number(lines.pop()), said: lines[0] ?? "" };
}

/** Uses of the agent's own tools that nearly every grant allows. */
function ordinaryUses({ agent, folder }: Project): [string, JsonObject][] {
  const inputs: [string, JsonObject][] = [
    ["shell", { command: "git status" }],
    ["read", { file_path: join(folder, "README.md") }],
  ];
  const uses = inputs.flatMap(([action, input]): [string, JsonObject][] => {
    const tool = Object.entries(agent.tools).find(
      ([, read]) =>
        field(
          attempt(() => read(input, folder, () => true)[0]),
          "action",
        ) === action,
    );
    return tool ? [[tool[0], input]] : [];
  });
  return [...uses, [agent.planning[0] as string, {}]];
}

/** Tries them until one passes. */
export async function probeOrdinary(project: Project, line: HookLine): Promise<ProbeAnswer> {
  const command = writeHookLine(line, project.agent);
  const answers: ProbeAnswer[] = [];
  for (const use of ordinaryUses(project)) {
    const answer = await probe(project, command, use);
    if (answer.status === 0) return probe(project, command, use, project.agent.events.after);
    answers.push(answer);
  }
  return answers[0] as ProbeAnswer;
}
