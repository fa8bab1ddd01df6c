/** The gate before a coding agent's own tools. One event admits the tool's calls, and a later one records how they ended. */

import { join } from "node:path";
import type { Agent } from "../../agents/agent.js";
import { AGENTS } from "../../agents/index.js";
import { attempt, Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import { field } from "../../core/json/value.js";
import { invokeUnder } from "../../core/mint/mint.js";
import { underOwnRoot } from "../../core/verify/own-root.js";
import { checkOwnProof } from "../../core/verify/verify.js";
import type { Admission, Attempt, Gatekeeper, Refused } from "../../gate/gatekeeper.js";
import { concludeCall, type Pass, passFor, type Warn } from "../../gate/step.js";
import { RealPaths } from "../../system/real-path.js";
import { callsIn, type HookEvent } from "./event.js";
import { HookMemory } from "./memory.js";
import { type Scrutiny, scrutinise } from "./objections.js";
import { Fence, type OffLimits } from "./off-limits.js";
import { type Holder, type SubGrant, subAgentOf } from "./sub-agent.js";
import { timeLimit } from "./time-limit.js";

export interface HookOptions {
  readonly agent: Agent;
  readonly gate: Gatekeeper;
  /** It is asked only before a tool. */
  holder(): Promise<Holder>;
  /** The grant for sub-agents. Without one, they act under the holder's own token. */
  readonly sub?: SubGrant;
  readonly audience?: string;
  readonly observe?: boolean;
  readonly offLimits: OffLimits;
  /** The most that the hook spends on finding out which files an event names, in milliseconds. */
  readonly looking: number;
  /** Where the hook keeps what it must remember. */
  readonly folder: string;
  /** Resolves with whether the calls in these records were all answered in time. Without it, nothing is waited for. */
  answered?(records: readonly number[]): Promise<boolean>;
  readonly warn: Warn;
}

/** `observed` holds what the token would have refused. */
export type HookVerdict = { readonly ok: true; readonly observed: readonly Refusal[] } | Refused;

type Running = { readonly records: readonly number[]; readonly tickets?: readonly string[]; readonly since: number };

const runningIn = ({ folder }: HookOptions): HookMemory<Running> => new HookMemory(join(folder, "running"));

/** Calls that are likely to be refused come first, and then those that need a human, so that fewer are spent in vain. */
async function attemptsFor(event: HookEvent, options: HookOptions): Promise<Attempt[]> {
  const { agent, sub, observe, offLimits, folder } = options;
  const paths = new RealPaths();
  const inTime = timeLimit(options.looking);
  const calls = inTime(() => callsIn(event, agent, paths));
  const own = await options.holder();
  const { signer, chain } = sub && event.subagent ? await subAgentOf(own, event.subagent, sub, folder) : own;
  const guarded = AGENTS.flatMap(({ settings }) => settings.guarded());
  const fence = new Fence(
    { secret: [folder, ...offLimits.secret], fixed: [...guarded, ...offLimits.fixed] },
    event.cwd,
    paths,
  );
  const ranked: [number, Attempt][] = [];
  for (const call of calls) {
    const { action, args } = call;
    const { objection, amountsTo } = inTime(() => scrutinise(call, fence, paths, agent.planning));
    const scrutiny: Scrutiny = { amountsTo, objection: (proof) => attempt(() => inTime(() => objection(proof))) };
    const proof = await invokeUnder(signer, chain, { action, args, audience: options.audience, now: Date.now() });
    const genuine = calls.length > 1 ? underOwnRoot(proof) : undefined;
    const likely = genuine && (scrutiny.objection(genuine) ?? checkOwnProof(genuine, Date.now()));
    ranked.push([
      !likely ? 2 : likely.kind === "NeedsHuman" ? 1 : 0,
      { proof, call: { action, args }, via: "hook", observe, ...scrutiny },
    ]);
  }
  return ranked.sort(([a], [b]) => a - b).map(([, one]) => one);
}

/** The tool runs only if all its calls are admitted. Every call that needs a human is put on record before it gives up. */
async function admitAll(event: HookEvent, options: HookOptions): Promise<{ verdict: HookVerdict; waiting: number[] }> {
  const { gate, warn } = options;
  const passes: Pass<Admission & { ok: true }>[] = [];
  const stops: Refused[] = [];
  for (const one of await attemptsFor(event, options)) {
    const pass = await passFor(gate, gate.admit(one), warn);
    if (pass.ok) passes.push(pass);
    else if (stops.unshift(pass) && pass.error.kind !== "NeedsHuman") break;
  }
  const [stop] = stops;
  if (stop) {
    await Promise.all(passes.map(({ conclude }) => conclude({ status: "not started", duration_ms: 0 })));
    return {
      verdict: stop,
      waiting: stop.error.kind === "NeedsHuman" ? stops.flatMap(({ record }) => record ?? []) : [],
    };
  }
  const running = runningIn(options);
  running.remove(event.id);
  running.add(event.id, {
    records: passes.map(({ admission }) => admission.record),
    tickets: passes.flatMap(({ admission }) => admission.ticket ?? []),
    since: Date.now(),
  });
  return { verdict: { ok: true, observed: passes.flatMap(({ admission }) => admission.observed ?? []) }, waiting: [] };
}

function statusOf({ phase, response }: HookEvent): string {
  return phase === "failed" || field(response, "error") ? "error" : "ok";
}

async function conclude(event: HookEvent, options: HookOptions): Promise<HookVerdict> {
  const running = runningIn(options);
  const { records = [], tickets = [], since = 0 } = running.get(event.id) ?? {};
  const output = event.response === undefined ? null : sha256(JSON.stringify(event.response));
  const conclusion = {
    status: options.agent.statusOf?.(event.tool, event.response) ?? statusOf(event),
    duration_ms: Math.max(0, Date.now() - since),
    output,
  };
  const written = await Promise.all(
    records.map((record, at) => concludeCall(options.gate, { record, ticket: tickets[at] }, conclusion, options.warn)),
  );
  if (written.includes(null))
    return { ok: false, error: new Refusal("ledger_unavailable", "its outcome could not be recorded") };
  running.remove(event.id);
  running.forgetOld();
  return { ok: true, observed: [] };
}

/** Handles one event. The tool may run only if this resolves with `ok`. */
export async function handleEvent(event: HookEvent, options: HookOptions): Promise<HookVerdict> {
  if (event.phase !== "before") return conclude(event, options);
  const { verdict, waiting } = await admitAll(event, options);
  if (waiting.length === 0 || !(await options.answered?.(waiting))) return verdict;
  return (await admitAll(event, options)).verdict;
}
