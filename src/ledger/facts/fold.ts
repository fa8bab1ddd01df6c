/**
 * The facts are a fold over the records. The gate stores them as it appends; the audit and an import derive them
 * again with this same function.
 */

import { Refusal } from "../../core/base/refusal.js";
import { didOf } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { jsonEqual } from "../../core/json/write.js";
import { FREEZE, kernelHash, readKernel } from "../../core/kernel/policy.js";
import { APPROVAL, callId } from "../../core/statements/approval.js";
import { ASSESSMENT } from "../../core/statements/assessment.js";
import { PAUSE, RESUME } from "../../core/statements/pause.js";
import { ERASURE, PRUNE } from "../../core/statements/retention.js";
import { REVOCATION } from "../../core/statements/revocation.js";
import { charged } from "../../core/verify/check-caveats.js";
import { supersedes } from "../../core/verify/weigh-approvals.js";
import { type Payload, type RecordKind, spentProof } from "../records/kinds.js";
import type { CustodyRecord } from "../records/record.js";
import { FACT } from "./keys.js";
import { foldReply, foldRequest } from "./requests.js";
import type { FactSheet } from "./sheet.js";

type Fold<K extends RecordKind> = (payload: Payload<K>, facts: FactSheet, time: number) => Promise<void>;

const FOLDS: { [K in RecordKind]: Fold<K> } = {
  async action(
    { seq, verdict, agent, nonce, instruction, charges, approvals = [], call, continues, roots, terms = [], ticket },
    facts,
  ) {
    for (const root of roots) await facts.include(FACT.roots, root);
    const known = (await facts.read(FACT.terms)) ?? [];
    const latest = [...known.filter(({ key }) => !roots.includes(key)), ...terms];
    if (!jsonEqual(known, latest)) facts.set(FACT.terms, latest);
    if (ticket) facts.set(FACT.ticket(seq), { hash: ticket, instruction });
    if (call) facts.set(FACT.pending(call), spentProof(verdict) ? undefined : seq);
    if (!spentProof(verdict) || !agent || !nonce || !instruction) return;
    if (continues) facts.set(FACT.awaits(instruction, continues.state), undefined);
    else facts.set(FACT.nonce(agent, nonce), seq);
    for (const { id } of approvals) facts.set(FACT.spent(id), instruction);
    for (const { link, cost } of charges) {
      facts.set(FACT.usage(link), charged(await facts.read(FACT.usage(link)), cost));
    }
  },

  async grant({ id, seq }, facts) {
    facts.set(FACT.grant(id), seq);
  },

  async outcome({ of, awaits, ticket }, facts) {
    if (ticket) facts.set(FACT.ticket(of), undefined);
    if (awaits) facts.set(FACT.awaits(awaits.instruction, awaits.state), of);
  },

  async revocation({ statement }, facts, time) {
    const { id, payload } = REVOCATION.open(parseJson(statement));
    const isNew = !(await facts.read(FACT.revoked(payload.subject)))?.includes(statement);
    if (isNew && payload.subject.startsWith("did:") && (await facts.read(FACT.recorded(id))) === undefined)
      facts.set(FACT.recorded(id), time);
    await facts.include(FACT.revoked(payload.subject), statement);
  },

  async approval({ statement }, facts) {
    const answer = APPROVAL.open(parseJson(statement));
    const key = FACT.answers(callId(answer.payload));
    const answers = (await facts.read(key)) ?? {};
    const before = answers[answer.signer];
    if (supersedes(answer, before === undefined ? undefined : APPROVAL.open(parseJson(before)))) {
      facts.set(key, { ...answers, [answer.signer]: statement });
    }
  },

  async assessment({ statement, seq }, facts) {
    const { id, signer, payload } = ASSESSMENT.open(parseJson(statement));
    const levels = (await facts.read(FACT.assessed(payload.subject))) ?? {};
    facts.set(FACT.assessment(id), seq);
    if (payload.level <= (levels[signer] ?? -1)) return;
    facts.set(FACT.assessed(payload.subject), { ...levels, [signer]: payload.level });
  },

  async pause({ statement }, facts, recordedAt) {
    const { id, signer: by, signedAt: at, payload } = PAUSE.open(parseJson(statement));
    const { subject, reason } = payload;
    const pauses = (await facts.read(FACT.paused(subject))) ?? [];
    if (pauses.some((pause) => pause.id === id)) return;
    facts.set(FACT.paused(subject), [...pauses, { id, subject, by, at, reason, resumedBy: [], recordedAt }]);
  },

  async resume({ statement }, facts, time) {
    const { signer, payload } = RESUME.open(parseJson(statement));
    const pauses = ((await facts.read(FACT.paused(payload.subject))) ?? []).map((pause) =>
      payload.pauses.includes(pause.id) && !pause.resumedBy.includes(signer)
        ? { ...pause, resumedBy: [...pause.resumedBy, signer], resumedAt: { ...pause.resumedAt, [signer]: time } }
        : pause,
    );
    facts.set(FACT.paused(payload.subject), pauses);
  },

  async kernel({ statement, policy, file, ledger, seq }, facts, recordedAt) {
    const { signer: by, payload } = FREEZE.open(parseJson(statement));
    const { serial, policy: hash } = payload;
    const latest = (await facts.read(FACT.latestFreeze))?.serial ?? 0;
    const refuse = (fault: string): Refusal => new Refusal("not_authorised", `the freeze ${fault}`);
    if (payload.ledger !== ledger) throw refuse("is for another ledger");
    if (hash !== kernelHash(readKernel(parseJson(policy)))) throw refuse("is of another policy");
    if (serial <= latest) throw refuse(`has serial ${serial}, and this ledger has reached ${latest}`);
    const recorder = didOf(payload.recorder);
    facts.set(FACT.latestFreeze, { serial, recorder });
    facts.set(FACT.kernel(recorder), { record: seq, recordedAt, by, serial, hash, policy, file });
  },

  async erasure({ statement, call, ledger, seq }, facts) {
    const { payload } = ERASURE.open(parseJson(statement));
    if (payload.ledger !== ledger || payload.seq >= seq)
      throw new Refusal("not_authorised", "the erasure is not of an earlier record of this ledger");
    facts.set(FACT.erased(payload.seq), seq);
    if (call && (await facts.read(FACT.pending(call))) === payload.seq) facts.set(FACT.pending(call), undefined);
  },

  request: foldRequest,
  reply: foldReply,

  async prune({ statement, ledger, seq }) {
    const { payload } = PRUNE.open(parseJson(statement));
    if (payload.ledger !== ledger || payload.size >= seq)
      throw new Refusal("not_authorised", "the prune is not of earlier records of this ledger");
  },
};

/** Throws, before it changes anything, if a statement inside the record does not verify. */
export function fold({ payload, time }: CustodyRecord, facts: FactSheet): Promise<void> {
  return (FOLDS[payload.kind] as Fold<RecordKind>)(payload, facts, time);
}
