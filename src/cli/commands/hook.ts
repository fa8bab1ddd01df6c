import { existsSync } from "node:fs";
import { usage } from "../../core/index.js";
import type { GuardHandle } from "../../gate/handle/index.js";
import {
  AGENTS,
  type Agent,
  approvalFor,
  type Holder,
  type HookEvent,
  type HookTimes,
  type HookVerdict,
  handleEvent,
  hookTimes,
  memoriesIn,
} from "../../guards/hooks/index.js";
import { hookFolder, readText } from "../../system/index.js";
import { heldToken } from "../flags/held-token.js";
import { renewalHint, warnNearEnd } from "../flags/renewal.js";
import { signerOf } from "../flags/signer.js";
import { withGate } from "../flags/verifier.js";
import { type Command, defineCommand } from "../framework/command.js";
import type { Output } from "../io/output.js";
import { answerEvent, BLOCK } from "./hook/answer.js";
import { HOOK_FLAGS, type HookFlags, offLimitsOf, subGrantOf } from "./hook/flags.js";

async function decideEvent(
  agent: Agent,
  event: HookEvent,
  flags: HookFlags,
  times: HookTimes & { waitUntil: number; deadline: number },
  out: Output,
): Promise<HookVerdict> {
  const holder = async (): Promise<Holder> => {
    const { chain, key } = await heldToken(flags.token, flags.key);
    warnNearEnd(chain, flags.grant ? `renew it with: trustchain init ${agent.name}` : renewalHint(flags, chain));
    return { chain, signer: await signerOf({ ...flags, key }, chain.leaf.delegate) };
  };
  // The agent could write the missing file, and the user might then sign it.
  if (flags.grant && event.phase === "before" && !existsSync(flags.grant))
    throw usage(
      `the grant file ${flags.grant} is missing`,
      `put it back, correct --grant, or get a starter grant with: trustchain init ${agent.name}`,
    );
  const sub = flags.sub && event.subagent && event.phase === "before" ? await subGrantOf(flags.sub) : undefined;
  const decide = async (gate: GuardHandle): Promise<HookVerdict> =>
    handleEvent(event, {
      agent,
      holder,
      sub,
      gate,
      audience: flags.audience,
      observe: flags.observe,
      offLimits: offLimitsOf(flags, gate.ledger),
      looking: times.looking,
      deadline: times.deadline,
      denials: async ({ chain, signer }) => (await gate.standing(chain, signer)).deny,
      memories: memoriesIn(hookFolder()),
      wait: flags.wait ? { until: times.waitUntil } : undefined,
      warn: out.warn,
    });
  return withGate(flags, decide, Math.round(times.work / 2));
}

function hookFor(agent: Agent): Command {
  return defineCommand({
    name: `hook ${agent.name}`,
    summary: `Gate one use of a tool by ${agent.name}`,
    details:
      "It reads one event on stdin, signs the call with the holder's key, and sends it through the gate. The event after the tool records the outcome. trustchain init sets it up. Inside trustchain run, the run answers it under its own flags.",
    flags: HOOK_FLAGS,
    examples: [{ does: "as the agent's settings run it", line: `hook ${agent.name} --token coder.token --root root` }],
    exits: { 0: "the call is allowed, and on record", [BLOCK]: "the call is blocked, whatever the cause" },
    failsWith: BLOCK,
    async run(flags: HookFlags, _operands, out) {
      if (out.json) throw usage("a hook takes no --json: its stdout belongs to the agent");
      if (flags.autoApprove) approvalFor(agent);
      const times = hookTimes(flags.timeout ?? agent.timeout, flags.wait);
      const waitUntil = Date.now() + times.wait;
      const { status, stdout, reason, isLate } = await answerEvent({
        agent,
        flags,
        times,
        read: () => readText("-"),
        decide: (event, deadline) => decideEvent(agent, event, flags, { ...times, waitUntil, deadline }, out),
        warn: out.warn,
      });
      if (reason.length > 0) out.say(...reason);
      if (stdout) out.write(stdout);
      return isLate ? process.exit(status) : status;
    },
  });
}

const hook = defineCommand({
  name: "hook",
  summary: "Put a coding agent's own tools behind a token",
  flags: {},
  examples: [{ does: "guard Claude Code", line: "hook claude-code --token coder.token --root root" }],
  exits: { 0: "done" },
});

export const HOOK_COMMANDS: readonly Command[] = [hook, ...AGENTS.map(hookFor)];
