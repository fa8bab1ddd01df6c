import { AGENTS } from "../../guards/hooks/index.js";
import { type Diagnosis, diagnose, findProject, isSetUp, noteOn } from "../../setup/index.js";
import { LEDGER_FLAG } from "../flags/ledger.js";
import { AGENT_NAMES, agentNamed, setupOptions } from "../flags/setup.js";
import { defineCommand } from "../framework/command.js";
import { type Line, styled, withoutSecrets } from "../io/terminal.js";

const STYLES = { ok: "green", warning: "yellow", failed: "red" } as const;

function linesFor({ check, status, message, mend }: Diagnosis & { check: string }): Line[] {
  const line = ["  ", styled(STYLES[status], status.padEnd(9)), `${check}: ${withoutSecrets(message)}`];
  return mend ? [line, `           to mend it: ${mend}`] : [line];
}

export const doctor = defineCommand({
  name: "doctor",
  summary: "Check a coding agent's guard, and say how to mend it",
  details:
    "It starts a real run, and tries to read a secret, the home and a key from inside. It runs the installed hook on a call that must be refused, which leaves one refusal in the ledger, and on one that must pass. It also checks the token, the ledger or the served gate, and the root's key.",
  operands: [{ syntax: "[agent]", help: "the default is each agent that is set up here", completes: AGENT_NAMES }],
  flags: LEDGER_FLAG,
  examples: [{ does: "check this project", line: "doctor" }],
  exits: { 0: "no check failed, though there may be warnings", 1: "a check failed, or no agent is set up" },
  async run(flags, [name], out) {
    const projects = name
      ? [findProject(process.cwd(), agentNamed(name))]
      : AGENTS.map((agent) => findProject(process.cwd(), agent)).filter(isSetUp);
    const agents = [];
    for (const project of projects) {
      const checks = await diagnose(project, setupOptions(flags));
      agents.push({ agent: project.agent.name, project: project.folder, checks, note: noteOn(project) });
    }
    const ok = agents.length > 0 && agents.every(({ checks }) => checks.every(({ status }) => status !== "failed"));
    const lines = agents.flatMap(({ agent, project, checks, note }) => [
      `${agent} in ${project}`,
      ...checks.flatMap(linesFor),
      `  note     ${note}`,
    ]);
    const none = `No agent is set up here. Run trustchain init with one of: ${AGENT_NAMES.join(", ")}`;
    out.result({ ok, agents }, () => (agents.length > 0 ? lines : [none]));
    return ok ? 0 : 1;
  },
});
