/**
 * Which rule stopped a call. A record keeps only the refusal's code and message, so the call is put to its token's
 * caveats again. That works for a log of any age.
 */

import { attempt, clip, kindOf, type Refusal } from "../../core/base/refusal.js";
import type { Consent } from "../../core/caveats/definition.js";
import { describeCaveat } from "../../core/caveats/index.js";
import { classesUnder } from "../../core/kernel/check.js";
import type { Chain } from "../../core/token/chain.js";
import { checkCaveats } from "../../core/verify/check-caveats.js";
import { touchesOf } from "../../ledger/records/action.js";
import { startsRun } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";

type Stopped = Pick<Reviewed, "record" | "invocation"> & Partial<Pick<Reviewed, "chain">>;

/** The rules that are in no token, or that depend on more than the call. */
const BY_CODE: Readonly<Record<string, string>> = {
  kernel_denied: "the gate's kernel",
  paused: "a pause",
  denied: "a person's answer",
  uses_exhausted: "the token's limit on uses",
  budget_exceeded: "the token's budget",
};

/** What the token's caveats hold against a recorded call, leaving out those that count what was spent. */
export function objectionTo({ record, chain, invocation }: Stopped, consent?: Consent): Refusal | undefined {
  const { payload, attachment, time } = record;
  if (payload.kind !== "action" || startsRun(payload) || !chain || !invocation) return undefined;
  const { action, args } = invocation;
  return attempt(() =>
    checkCaveats(chain, {
      action,
      args,
      now: time,
      audience: payload.audience ?? undefined,
      classes: classesUnder(undefined, chain, action),
      usage: undefined,
      consent,
      touches: touchesOf(attachment),
      rules: payload.rules,
      skips: ({ type }) => type === "max_uses" || type === "budget",
    }),
  );
}

/** The words are the token's own. None comes from the call's arguments, so a redacted row may keep them. */
function ruleBehind({ kind, details: { caveat, link } }: Refusal, { links }: Chain): string | undefined {
  if (!caveat || !link) return undefined;
  const { type, allows } = caveat;
  if (type === "entries" || type === "shell_entries")
    return kind === "NeedsHuman" || allows.startsWith("deny ") ? allows : "no entry of the grant allows it";
  const ofType = (links[link.number - 1]?.caveats ?? []).filter((one) => one.type === type).map(describeCaveat);
  return `the token allows ${clip(ofType.includes(allows) ? allows : ofType.join("; "), 400)}`;
}

/** Undefined for a call that no rule stopped, and where the record no longer has what would show the rule. */
export function ruleOf(stopped: Stopped): string | undefined {
  const { payload } = stopped.record;
  if (payload.kind !== "action") return undefined;
  const code = payload.unmet ?? payload.verdict;
  if (code === "off_limits" && payload.gate === "hook")
    return "no agent may reach trustchain's keys or change its own guard";
  if (Object.hasOwn(BY_CODE, code)) return BY_CODE[code];
  const kind = kindOf(code);
  if (kind !== "CaveatViolation" && kind !== "NeedsHuman") return undefined;
  const objection = objectionTo(stopped);
  return objection?.code === code ? ruleBehind(objection, stopped.chain as Chain) : undefined;
}
