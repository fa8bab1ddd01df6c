/** From an event to the signed calls that the gate is asked to admit. */

import type { Agent } from "../../agents/agent.js";
import { AGENTS } from "../../agents/index.js";
import { attempt } from "../../core/base/refusal.js";
import { invokeUnder } from "../../core/mint/mint.js";
import type { Chain } from "../../core/token/chain.js";
import { decideToken } from "../../core/verify/decide.js";
import { underOwnRoot } from "../../core/verify/own-root.js";
import { checkOwnProof } from "../../core/verify/verify.js";
import type { Attempt } from "../../gate/gatekeeper.js";
import { callsIn, type HookCall } from "./calls.js";
import type { HookEvent } from "./event.js";
import type { Memories } from "./memory.js";
import { type Scrutiny, scrutinise } from "./objections.js";
import { Fence, type OffLimits } from "./off-limits.js";
import { type Holder, type SubGrant, subAgentOf } from "./sub-agent.js";
import { type HookRun, surroundingsOf } from "./surroundings.js";
import { timeLimit } from "../../gate/time-limit.js";

export interface AttemptOptions {
  readonly agent: Agent;
  /** It is asked only before a tool. */
  holder(): Promise<Holder>;
  /** The grant for sub-agents. Without one, they act under the holder's own token. */
  readonly sub?: SubGrant;
  readonly audience?: string;
  readonly observe?: boolean;
  readonly offLimits: OffLimits;
  /** The most that the hook spends on finding out which files an event names, in milliseconds. */
  readonly looking: number;
  readonly memories: Memories;
  /** The run that the agent is in, if any. */
  readonly run?: HookRun;
}

export interface HookAttempt {
  readonly attempt: Attempt;
  /** Whether the token refuses the call's arguments only because it is not made in a run. */
  needsRun(): boolean;
}

function needsRun(chain: Chain, { action, args }: HookCall, audience: string | undefined): boolean {
  const isRefused = (given: HookCall["args"]): boolean =>
    decideToken(chain, { action, args: given }, { roots: [chain.root], audience }, {}, Date.now())?.code ===
    "argument_not_allowed";
  const inRun = { ...args, sandboxed: true };
  const isFile = action === "read" || action === "write";
  return isRefused(args) && (!isRefused(inRun) || (isFile && !isRefused({ ...inRun, private: true })));
}

/** Calls that are likely to be refused come first, and then those that need a human, so that fewer are spent in vain. */
export async function attemptsFor(event: HookEvent, options: AttemptOptions): Promise<HookAttempt[]> {
  const { agent, sub, audience, observe, offLimits, memories, run } = options;
  const own = await options.holder();
  const { signer, chain } = sub && event.subagent ? await subAgentOf(own, event.subagent, sub, memories) : own;
  const around = surroundingsOf(run);
  const inTime = timeLimit(options.looking);
  const calls = inTime(() => callsIn(event, agent, chain, around));
  const guarded = AGENTS.flatMap(({ settings }) => settings.guarded());
  const fence = new Fence({ secret: offLimits.secret, fixed: [...guarded, ...offLimits.fixed] }, event.cwd, around);
  const ranked: (HookAttempt & { rank: number })[] = [];
  for (const call of calls) {
    const { action, args } = call;
    const { objection, amountsTo } = inTime(() => scrutinise(call, fence, around, agent.planning));
    const scrutiny: Scrutiny = { amountsTo, objection: (proof) => attempt(() => inTime(() => objection(proof))) };
    const proof = await invokeUnder(signer, chain, { action, args, audience, now: Date.now() });
    const genuine = calls.length > 1 ? underOwnRoot(proof) : undefined;
    const likely = genuine && (scrutiny.objection(genuine) ?? checkOwnProof(genuine, Date.now()));
    ranked.push({
      rank: !likely ? 2 : likely.kind === "NeedsHuman" ? 1 : 0,
      attempt: { proof, call: { action, args }, via: "hook", run: run?.id, observe, ...scrutiny },
      needsRun: () => !run && needsRun(chain, call, audience),
    });
  }
  return ranked.sort((a, b) => a.rank - b.rank);
}
