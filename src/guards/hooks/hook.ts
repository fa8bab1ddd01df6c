/** The gate before a coding agent's own tools. One event admits the tool's calls, and a later one records how they ended. */

import { Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import { field } from "../../core/json/value.js";
import { isPast, outOfTime } from "../../gate/deadline.js";
import type { Admission, Gatekeeper, Refused } from "../../gate/gatekeeper.js";
import { concludeCall, type Pass, passFor, type Warn } from "../../gate/step.js";
import { type Presented, presentAndWait, type Stopped, type Wait } from "../../gate/waiting.js";
import { type AttemptOptions, attemptsFor } from "./attempts.js";
import type { HookEvent } from "./event.js";

export interface HookOptions extends AttemptOptions {
  readonly gate: Gatekeeper;
  /** Without it, no human is waited for. */
  readonly wait?: Wait;
  /** Is aborted once nobody waits for the verdict. */
  readonly gone?: AbortSignal;
  readonly warn: Warn;
}

/** `needsRun` says that the token holds only in a sandbox, and that the agent is in none. */
export type HookRefusal = Refused & { readonly needsRun?: boolean };

/** `observed` holds what the token would have refused. */
export type HookVerdict = { readonly ok: true; readonly observed: readonly Refusal[] } | HookRefusal;

type Admitted = Pass<Admission & { ok: true }>;

type Round = Presented<HookVerdict>;

/** Adds each call that is admitted to `passes`. Every call that needs a human is put on record before it gives up. */
async function admitEach(
  event: HookEvent,
  options: HookOptions,
  isAfterAnswer: boolean,
  passes: Admitted[],
): Promise<Round> {
  const { gate, warn } = options;
  const stops: HookRefusal[] = [];
  const waiting: Stopped[] = [];
  let isAsking = false;
  for (const { attempt, needsRun, fault, asks = false } of await attemptsFor(event, options)) {
    // The rest would be admitted in vain, and add records at every retry.
    if (isAsking && !asks) break;
    const pass = await passFor(gate, gate.admit(attempt), warn);
    if (pass.ok) passes.push(pass);
    if (fault) return { verdict: { ok: false, error: fault }, waiting: [] };
    if (pass.ok) continue;
    stops.unshift({ ...pass, needsRun: pass.error.code === "argument_not_allowed" && needsRun() });
    if (pass.error.kind !== "NeedsHuman") break;
    if (pass.record !== undefined) waiting.push({ attempt, record: pass.record, stop: pass.error });
    if (isAfterAnswer) break;
    isAsking ||= asks;
  }
  const [stop] = stops;
  if (stop) return { verdict: stop, waiting: stop.error.kind === "NeedsHuman" ? waiting : [] };
  if (isPast(options.deadline) || options.gone?.aborted) throw outOfTime();
  const { running } = options.memories;
  running.remove(event.id);
  running.add(event.id, {
    records: passes.map(({ admission }) => admission.record),
    tickets: passes.flatMap(({ admission }) => admission.ticket ?? []),
    since: Date.now(),
  });
  return { verdict: { ok: true, observed: passes.flatMap(({ admission }) => admission.observed ?? []) }, waiting: [] };
}

/** The tool runs only if all its calls are admitted in time. If it does not, for any cause, none stays on record as running. */
async function admitAll(event: HookEvent, options: HookOptions, isAfterAnswer: boolean): Promise<Round> {
  const ending = await options.run?.settle();
  if (ending) return { verdict: { ok: false, error: ending }, waiting: [] };
  const passes: Admitted[] = [];
  let round: Round | undefined;
  try {
    round = await admitEach(event, options, isAfterAnswer, passes);
    return round;
  } finally {
    if (!round?.verdict.ok)
      await Promise.all(passes.map(({ conclude }) => conclude({ status: "not started", duration_ms: 0 })));
  }
}

function statusOf({ phase, response }: HookEvent): string {
  return phase === "failed" || field(response, "error") ? "error" : "ok";
}

async function conclude(event: HookEvent, options: HookOptions): Promise<HookVerdict> {
  const { running } = options.memories;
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
  return presentAndWait(
    options.gate,
    (isAfterAnswer) => admitAll(event, options, isAfterAnswer),
    options.wait,
    options.warn,
  );
}
