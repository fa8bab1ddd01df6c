/**
 * This folder has the parts of `hook`, which answers one event of a coding agent.
 *
 * One event's answer, in the form that agents read. The hook command and a run both give it.
 */

import { attempt, caught, formatDuration, Refusal, toRefusal } from "../../../core/index.js";
import { explainToModel } from "../../../gate/index.js";
import {
  type Agent,
  approvalFor,
  type HookEvent,
  type HookRefusal,
  type HookTimes,
  type HookVerdict,
  readEvent,
  unreadEvent,
} from "../../../guards/hooks/index.js";
import { nameOf, shellWord } from "../../../system/index.js";
import { renewalHint } from "../../flags/renewal.js";
import { withHint, withHints } from "../../io/hints.js";
import { jsonLine } from "../../io/output.js";
import { withoutSecrets } from "../../io/terminal.js";
import type { HookFlags } from "./flags.js";

/** Coding agents run the tool unless a hook exits with this status and says why on stderr. */
export const BLOCK = 2;

export interface Question {
  readonly agent: Agent;
  readonly flags: HookFlags;
  /** When these have all passed, the call is blocked, even though `decide` may still be at work. */
  readonly times: HookTimes;
  read(): Promise<string>;
  decide(event: HookEvent, deadline: number): Promise<HookVerdict>;
  warn(message: string): void;
}

export interface Answer {
  readonly status: number;
  readonly stdout: string;
  /** The lines for stderr. */
  readonly reason: readonly string[];
  readonly isLate?: boolean;
}

/** What the user can do about a refusal, where the hook knows better than the usual hints. */
function remedy({ agent, flags }: Question, { code }: Refusal, event: HookEvent | undefined): string | undefined {
  const signing = `trustchain init ${agent.name}`;
  if (code === "expired")
    return flags.grant
      ? `renew it with: ${signing}`
      : flags.gate
        ? renewalHint(flags, { links: [] })
        : `have its root sign a new token with trustchain delegate${flags.token ? `, and save it as ${nameOf(flags.token)}` : ""}`;
  // A helper or a sub-agent may have been stopped by its own, narrower grant.
  const isNarrowed = process.env.TRUSTCHAIN_TOKEN || (flags.sub && event?.subagent);
  return flags.grant && !isNarrowed && (code === "action_not_allowed" || code === "argument_not_allowed")
    ? `to allow it, edit ${shellWord(flags.grant)} and run: ${signing}`
    : undefined;
}

function reasonFor(question: Question, { error, record, needsRun }: HookRefusal, event: HookEvent | undefined): string {
  if (event && event.phase !== "before") return `trustchain: the tool ran, but ${error.message}. Tell the user.`;
  if (needsRun)
    return [
      "trustchain refused this call, and the tool did not run: the token holds only inside a sandbox, and this agent was started outside one.",
      "Sending the same call again will not help. Tell the user.",
      `For the user: leave the agent, and start it with: trustchain run ${question.agent.sandbox.program}`,
    ].join("\n");
  const hint = remedy(question, error, event);
  const refusal = hint ? withHint(error, hint) : withHints(error);
  return explainToModel(refusal, record);
}

async function eventOf({ read, agent }: Question): Promise<HookEvent> {
  const json = await caught(read());
  const event = json instanceof Refusal ? json : attempt(() => readEvent(json, agent));
  if (!(event instanceof Refusal)) return event;
  const unread = unreadEvent(json instanceof Refusal ? "" : json, agent, event);
  if (!unread) throw event;
  return unread;
}

/** It never rejects. */
export async function answerEvent(question: Question): Promise<Answer> {
  const { agent, flags, times } = question;
  const within = times.work + times.wait;
  const deadline = Date.now() + within;
  let event: HookEvent | undefined;
  const block = (refused: HookRefusal): Answer => ({
    status: BLOCK,
    stdout: "",
    reason: withoutSecrets(reasonFor(question, refused, event)).split("\n"),
  });
  const decide = async (): Promise<Answer> => {
    const approval = flags.autoApprove ? approvalFor(agent) : undefined;
    event = await eventOf(question);
    const { fault } = event;
    if (fault) {
      // It is decided only to be recorded. Its own fault is the one to tell, even if the gate has another.
      await question.decide(event, deadline).catch(() => undefined);
      throw fault;
    }
    const verdict = await question.decide(event, deadline);
    if (!verdict.ok) return block(verdict);
    for (const { message } of verdict.observed) question.warn(`observing, not enforcing: ${message}`);
    const approves = approval && event.phase === "before" && verdict.observed.length === 0;
    return { status: 0, stdout: approves ? jsonLine(approval) : "", reason: [] };
  };
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<Answer>((resolve) => {
    const error = new Refusal("timed_out", `the hook could not decide within ${formatDuration(within)}`);
    timer = setTimeout(() => resolve({ ...block({ ok: false, error }), isLate: true }), within + times.windingUp);
  });
  const answer = await Promise.race([decide().catch((error) => block({ ok: false, error: toRefusal(error) })), late]);
  clearTimeout(timer);
  return answer;
}
