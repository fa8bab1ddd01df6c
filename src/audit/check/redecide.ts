/** Deciding an allowed call again, from its record and the ones before it, with the gate's own `decide`. */

import { attempt, caught, Refusal } from "../../core/base/refusal.js";
import type { RootSet } from "../../core/crypto/terms.js";
import { parseJson } from "../../core/json/parse.js";
import { jsonEqual } from "../../core/json/write.js";
import type { Kernel } from "../../core/kernel/policy.js";
import type { Chain, Invocation } from "../../core/token/chain.js";
import { bind, checkRoot, withEnclosures } from "../../core/verify/authenticate.js";
import { decide, decideToken, decideUnauthenticated } from "../../core/verify/decide.js";
import { RUN } from "../../core/verify/run-start.js";
import { continuedBy, judgeOn, pausesOf, spendingOf, standingOf } from "../../ledger/facts/facts.js";
import { checkFrozenFor, freezesFor, kernelInForce } from "../../ledger/facts/kernel-in-force.js";
import { FACT } from "../../ledger/facts/keys.js";
import type { FactSheet } from "../../ledger/facts/sheet.js";
import { enclosuresOf, type Names, namesOf, touchesOf } from "../../ledger/records/action.js";
import { spentProof, startsRun } from "../../ledger/records/kinds.js";
import { type CustodyRecord, isRedacted } from "../../ledger/records/record.js";
import { isUnknown } from "../../ledger/records/unknown.js";

interface Recorded {
  readonly record: CustodyRecord<"action">;
  readonly chain: Chain | undefined;
  readonly invocation: Invocation | Refusal | undefined;
}

/** Why the call should not have been allowed; undefined if it holds. */
type Refute = (
  recorded: Recorded,
  trusted: RootSet,
  sheet: FactSheet,
  kernel: Kernel | undefined,
) => Promise<string | undefined>;

const UNAWAITED = "no outcome was waiting for this continuation";

/** For a call whose invocation was redacted: what its token and the signed part of its record can still refute. */
const refuteRedacted: Refute = async ({ record: { payload, time }, chain }, { roots, terms }, sheet, kernel) => {
  if (!chain || payload.nonce === null) return "its token or invocation is not on record";
  if (payload.agent !== chain.leaf.delegate) return "the record's agent is not the proof's";
  const spent = await sheet.read(FACT.nonce(payload.agent, payload.nonce));
  const { continues, instruction } = payload;
  if (spent !== undefined && !continues) return "this proof was already used";
  if (continues && (await sheet.read(FACT.awaits(instruction ?? "", continues.state))) !== continues.of)
    return UNAWAITED;
  const isStart = startsRun(payload);
  if (isStart && (payload.action !== RUN || payload.charges.length > 0)) return "it is not the start of a run";
  const refusal =
    attempt(() => checkRoot(chain, roots)) ??
    decideToken(
      chain,
      isStart ? {} : { action: payload.action ?? undefined },
      { roots, terms, rules: payload.rules, observing: payload.verdict === "observed" },
      await standingOf(chain, sheet, kernel),
      time,
    );
  const approved = payload.approvals?.length || payload.continues;
  return approved && refusal?.kind === "NeedsHuman" ? undefined : refusal?.message;
};

const refuteUnauthenticated: Refute = async (
  { record: { payload, attachment, time } },
  { roots, terms },
  sheet,
  kernel,
) => {
  const call = {
    action: payload.action ?? "",
    args: attachment?.args === undefined ? undefined : parseJson(attachment.args),
    touches: touchesOf(attachment),
  };
  return decideUnauthenticated(
    call,
    { roots, terms, rules: payload.rules },
    { kernel, pauses: await pausesOf([], sheet) },
    time,
  )?.message;
};

const refuteSigned: Refute = async (
  { record: { payload, time, attachment }, chain, invocation },
  { roots, terms },
  sheet,
  kernel,
) => {
  if (invocation instanceof Refusal) return invocation.message;
  if (!chain || !invocation) return "its token or invocation is not on record";
  const proof = withEnclosures(bind(invocation, chain, roots), enclosuresOf(attachment));

  const names = namesOf(proof);
  const wrong = (Object.keys(names) as (keyof Names)[]).find((name) => names[name] !== payload[name]);
  if (wrong) return `the record's ${wrong} is not the proof's`;
  const continued = await continuedBy(proof, payload.continues?.state, sheet);
  if (continued !== payload.continues?.of) return UNAWAITED;

  const policy = {
    roots,
    terms,
    audience: payload.audience ?? undefined,
    maxAge: payload.max_age,
    rules: payload.rules,
    observing: payload.verdict === "observed",
    startsRun: startsRun(payload),
  };
  const spending = await spendingOf(proof, sheet, continued !== undefined);
  // Whatever a gate's own lists set aside, the approvals that its record spends must be enough.
  const spends = new Set(payload.approvals?.map(({ id }) => id));
  const decision = await judgeOn(proof, sheet, kernel, (facts) => {
    const unspent = [...proof.approvals, ...(facts.answers ?? [])].map(({ id }) => id).filter((id) => !spends.has(id));
    const spentApprovals = new Set([...(facts.spentApprovals ?? []), ...(payload.revocations === null ? [] : unspent)]);
    return decide(proof, {}, policy, Object.assign({}, facts, { spending, spentApprovals }), time);
  });
  if (!decision.ok) return decision.error.message;
  const { charges, approvals, level } = decision.effects;
  if (!jsonEqual(charges, payload.charges)) return "it was not charged what it cost";
  // A gate's own revocation lists may have set aside an approver or a mediator that the log knows nothing against.
  if (payload.revocations !== null) return undefined;
  if (!jsonEqual(approvals, payload.approvals ?? [])) return "it did not spend the approvals that it needed";
  return level === payload.level ? undefined : "the record's level is not that of its assessments";
};

/** Why the call should not have gone ahead; undefined if it holds. With no `roots`, the gate's own are taken. */
export async function redecide(recorded: Recorded, given: RootSet, sheet: FactSheet): Promise<string | undefined> {
  const { payload, recorder } = recorded.record;
  const redacted = isRedacted(recorded.record);
  const refute = !spentProof(payload.verdict) ? refuteUnauthenticated : redacted ? refuteRedacted : refuteSigned;
  const { roots, terms } = given.roots.length > 0 ? given : payload;
  const work = async (): Promise<string | undefined> => {
    const freezes = await freezesFor(recorder, sheet);
    checkFrozenFor(recorder, freezes);
    if (payload.kernel !== (freezes.own?.hash ?? null)) return "the record does not name the kernel that was in force";
    return refute(recorded, { roots, terms }, sheet, await kernelInForce(freezes, { roots, terms }));
  };
  const result = await caught(work());
  if (!(result instanceof Refusal)) return result;
  if (isUnknown(result)) throw result;
  return result.message;
}
