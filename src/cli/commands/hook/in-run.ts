/** The hook as `run` answers it. Events come from inside the sandbox, and everything else from the run. */

import { toRefusal, within } from "../../../core/index.js";
import {
  AGENTS,
  type Agent,
  type HookEvent,
  type HookTimes,
  type HookVerdict,
  handleEvent,
  memoriesInProcess,
  timesInRun,
} from "../../../guards/hooks/index.js";
import { type HookAnswerer, type Running, toldInside } from "../../../guards/sandbox/inside/index.js";
import { decode } from "../../../system/index.js";
import { escapeControls, withoutSecrets } from "../../io/terminal.js";
import type { Where } from "../../views/recorded.js";
import { answerEvent } from "./answer.js";
import { type HookFlags, offLimitsOf, subGrantOf } from "./flags.js";

/** `fixed` are the guard's files besides those that the flags name. The grant for sub-agents is read once, here. */
export async function hookAnswerer(
  running: Running,
  ledger: Where,
  flags: HookFlags,
  fixed: readonly string[] = [],
): Promise<HookAnswerer> {
  const sub = flags.sub ? await subGrantOf(flags.sub) : undefined;
  const named = offLimitsOf(flags, ledger);
  const offLimits = { secret: named.secret, fixed: [...named.fixed, ...fixed] };
  const memories = memoriesInProcess();
  const timesOf = (agent: Agent): HookTimes => timesInRun(flags.timeout ?? agent.timeout, running.wait);

  const warn = (message: string): void => running.warn(withoutSecrets(message));
  const forInside = (verdict: HookVerdict): HookVerdict =>
    verdict.ok ? verdict : { ...verdict, error: toldInside(verdict.error, { warn }) };

  const decide = (event: HookEvent, agent: Agent, deadline: number, gone: AbortSignal): Promise<HookVerdict> => {
    const { looking, wait } = timesOf(agent);
    return handleEvent(event, {
      agent,
      holder: async () => ({ signer: running.signer, chain: running.chain() }),
      sub,
      gate: running.gate,
      audience: running.audience,
      observe: running.observe,
      offLimits,
      looking,
      deadline,
      gone,
      denials: running.denials,
      memories,
      run: running,
      wait: wait > 0 ? { ...running.whileWaiting, until: Date.now() + wait, signal: gone } : undefined,
      warn: running.warn,
    })
      .catch((error): HookVerdict => ({ ok: false, error: toRefusal(error) }))
      .then(forInside);
  };

  return {
    patience: new Map(AGENTS.map((agent) => [agent.name, timesOf(agent).wait + 1.5 * timesOf(agent).work])),
    async answer(name, bytes, gone) {
      const agent = AGENTS.find((one) => one.name === name) as Agent;
      const warnings: string[] = [];
      const { status, stdout, reason } = await answerEvent({
        agent,
        flags,
        times: timesOf(agent),
        read: () => bytes().then((read) => within("stdin", () => decode(read), "unreadable")),
        decide: (event, deadline) => decide(event, agent, deadline, gone),
        warn: (message) => void warnings.push(`warning: ${message}`),
      });
      return { status, stdout, stderr: [...warnings, ...reason].map((line) => `${escapeControls(line)}\n`).join("") };
    },
  };
}
