/** From an event to the signed calls that the gate is asked to admit. */

import type { Agent } from "../../agents/agent.js";
import { AGENTS } from "../../agents/index.js";
import { attempt, Refusal } from "../../core/base/refusal.js";
import type { Denial } from "../../core/kernel/policy.js";
import { invokeUnder } from "../../core/mint/mint.js";
import type { Chain } from "../../core/token/chain.js";
import { withEnclosures } from "../../core/verify/authenticate.js";
import { decideToken } from "../../core/verify/decide.js";
import { underOwnRoot } from "../../core/verify/own-root.js";
import { checkOwnProof } from "../../core/verify/verify.js";
import { decisionLimit, isPast, outOfTime } from "../../gate/deadline.js";
import type { Attempt } from "../../gate/gatekeeper.js";
import { type MaskedCall, maskCall } from "../../gate/masked-call.js";
import { timeLimit } from "../../gate/time-limit.js";
import { callsIn, type HookCall } from "./calls.js";
import type { HookEvent } from "./event.js";
import type { Memories } from "./memory.js";
import { type OffLimits, OffLimitsFiles } from "./off-limits.js";
import { type Holder, type SubGrant, subAgentOf } from "./sub-agent.js";
import { type HookRun, surroundingsOf } from "./surroundings.js";
import { examine } from "./touches.js";
import { unreadCall } from "./unread.js";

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
  /** When the hook must have its verdict, as `Date.now()` counts. */
  readonly deadline: number;
  /** The `deny` entries of the gate's kernel. */
  denials(holder: Holder): Promise<readonly Denial[]>;
  readonly memories: Memories;
  /** The run that the agent is in, if any. */
  readonly run?: HookRun;
}

export interface HookAttempt {
  readonly attempt: Attempt;
  /** Whether it is one of several calls, and its token alone shows that it needs a human. */
  readonly asks?: boolean;
  /** Why the call could not be understood. It is presented only so that it is on record. */
  readonly fault?: Refusal;
  /** Whether the token refuses the call's arguments only because it is not made in a run. */
  needsRun(): boolean;
}

const isOnFile = ({ action }: HookCall): boolean => action === "read" || action === "write";

function needsRun(chain: Chain, call: HookCall, audience: string | undefined): boolean {
  const { action, args } = call;
  const isRefused = (given: HookCall["args"]): boolean =>
    decideToken(chain, { action, args: given }, { roots: [chain.root], audience }, {}, Date.now())?.code ===
    "argument_not_allowed";
  const inRun = { ...args, sandboxed: true };
  return isRefused(args) && (!isRefused(inRun) || (isOnFile(call) && !isRefused({ ...inRun, private: true })));
}

/** Calls that are likely to be refused come first, and then those that need a human, so that fewer are spent in vain. */
export async function attemptsFor(event: HookEvent, options: AttemptOptions): Promise<HookAttempt[]> {
  const { agent, sub, audience, observe, offLimits, memories, run, deadline } = options;
  const own = await options.holder();
  const { signer, chain } = sub && event.subagent ? await subAgentOf(own, event.subagent, sub, memories) : own;
  const around = surroundingsOf(run);
  const inTime = timeLimit(Math.min(options.looking, deadline - Date.now()));
  const place = { via: "hook", run: run?.id ?? event.conversation, deadline } as const;
  const calls = event.fault ?? inTime(() => attempt(() => callsIn(event, agent, chain, around)));
  if (calls instanceof Refusal) {
    const { objection, ...call } = unreadCall(event, calls);
    const proof = await invokeUnder(signer, chain, { ...call, audience, now: Date.now() });
    return [{ attempt: { ...place, proof, call, objection }, fault: calls, needsRun: () => false }];
  }
  const guarded = AGENTS.flatMap(({ settings }) => settings.guarded());
  const forbidden = new OffLimitsFiles(
    { secret: offLimits.secret, fixed: [...guarded, ...offLimits.fixed] },
    event.cwd,
    around,
  );
  const ranked: (HookAttempt & { rank: number })[] = [];
  for (const call of calls) {
    if (isPast(deadline)) throw outOfTime();
    const findings = inTime(() => attempt(() => examine(call, chain, forbidden, around, agent.planning)));
    // A call that cannot be examined is refused on record.
    const found = findings instanceof Refusal ? { objection: findings, touches: undefined } : findings;
    const real = { action: call.action, args: call.args, touches: found.touches };
    // A file's call holds only its path, which is never masked.
    const masked: MaskedCall = isOnFile(call)
      ? { ...real, objection: (own) => own }
      : await maskCall(real, { signer, chain, denials: () => options.denials(own), inTime });
    const { action, args, touches } = masked;
    const objection = masked.objection(found.objection);
    const proof = await invokeUnder(signer, chain, { action, args, audience, now: Date.now() });
    const genuine = calls.length > 1 ? withEnclosures(underOwnRoot(proof), { touches }) : undefined;
    const likely =
      genuine && (objection ?? decisionLimit(genuine, undefined, deadline)(() => checkOwnProof(genuine, Date.now())));
    ranked.push({
      rank: !likely ? 2 : likely.kind === "NeedsHuman" ? 1 : 0,
      attempt: { ...place, proof, call: { action, args }, observe, touches, objection },
      needsRun: () =>
        !run && attempt(() => timeLimit(deadline - Date.now())(() => needsRun(chain, call, audience))) === true,
    });
  }
  return ranked.sort((a, b) => a.rank - b.rank).map(({ rank, ...one }) => ({ ...one, asks: rank === 1 }));
}
