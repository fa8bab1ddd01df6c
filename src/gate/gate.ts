/**
 * The gate: verify, then record, and only then may anything act. It authenticates first; then, under the ledger's
 * write lock, it reads the clock and the facts, decides, and appends the verdict. No record, no admission.
 */

import { attempt, caught, graver, quote, Refusal } from "../core/base/refusal.js";
import { RULES_VERSION } from "../core/base/rules-version.js";
import { usage } from "../core/base/usage.js";
import { sha256 } from "../core/crypto/hash.js";
import { toDid } from "../core/crypto/identity.js";
import { checkTerms, type RootSet } from "../core/crypto/terms.js";
import { writeJson } from "../core/json/write.js";
import type { Kernel } from "../core/kernel/policy.js";
import { callId, termsOf } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import { listedAgainst } from "../core/statements/revocation.js";
import type { Chain } from "../core/token/chain.js";
import { withEnclosures } from "../core/verify/authenticate.js";
import { checkTrust, DEFAULT_MAX_AGE, decideUnauthenticated } from "../core/verify/decide.js";
import type { Policy } from "../core/verify/inputs.js";
import { pausesOf, usualFacts } from "../ledger/facts/facts.js";
import { checkFrozenFor, freezesFor, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FACT, type Ticket } from "../ledger/facts/keys.js";
import { objectionTo } from "../ledger/facts/objection.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { lineAt } from "../ledger/ledger.js";
import { Recorder, type Transaction } from "../ledger/recorder.js";
import { claimedAction, NOBODY, Presentation, touchesOf, unsignedEvidence } from "../ledger/records/action.js";
import { recordToken } from "../ledger/records/entries.js";
import { type Attachment, type Body, RUN_ID } from "../ledger/records/kinds.js";
import { openRecord } from "../ledger/records/record.js";
import { checkRecorder, type Dated, recordedAgainst } from "../ledger/roots.js";
import {
  type Admission,
  type Attempt,
  checkAttempt,
  checkOutcome,
  checkUnsignedCall,
  type Gatekeeper,
  hearGuard,
  type Outcome,
  type Refused,
  type UnsignedAdmission,
  type UnsignedCall,
} from "./gatekeeper.js";
import { type GateState, type Judgement, judge } from "./judge.js";
import { checkGateOptions, type GateOptions, type Stopped } from "./options.js";
import { type Outside, outsideRevocations } from "./outside-revocations.js";
import { compareWithRequest } from "./retry.js";
import { type TokenStanding, tokenStanding } from "./token-standing.js";

/** About what an action record takes in a log, without its attachment. */
const RECORD_BYTES = 1500;

type GatePolicy = Policy & { readonly maxAge: number };

/** What the gate reads its state from. */
type Moment = Pick<Transaction, "facts" | "now">;

function checkRunId(run: unknown): void {
  if (run === undefined || (typeof run === "string" && RUN_ID.test(run))) return;
  throw usage("a run's id must be 1 to 64 letters, digits, hyphens or underscores");
}

function checkMaxAge(maxAge: number): void {
  if (Number.isSafeInteger(maxAge) && maxAge >= 0) return;
  throw usage("a gate needs a maximum age for proofs, since logs hold proofs that could be presented again");
}

function checkTicket(open: Ticket | undefined, secret: string, of: number, { awaits }: Outcome): void {
  if (open?.hash === sha256(secret) && (!awaits || awaits.instruction === open.instruction)) return;
  throw new Refusal(
    "not_authorised",
    `only whoever was admitted in record ${of} may record its outcome, and only once`,
  );
}

/** The conditions under which a gate decides, which each action record signs. */
function conditions(
  gate: Body<"action">["gate"],
  policy: GatePolicy,
  { hash }: Outside,
): Pick<Body<"action">, "kind" | "gate" | "rules" | "roots" | "terms" | "audience" | "max_age" | "revocations"> {
  const { roots, audience = null, maxAge } = policy;
  const terms = policy.terms?.filter(({ role }) => role === "root");
  return {
    kind: "action",
    gate,
    rules: RULES_VERSION,
    roots: [...roots],
    terms: terms?.length ? terms : undefined,
    audience,
    max_age: maxAge,
    revocations: hash,
  };
}

export class Gate implements Gatekeeper {
  readonly keepsOrder = true;
  private readonly recorder: Recorder;
  /** The facts that it reads whatever the call. */
  private readonly ownFacts: readonly string[];
  private policy: GatePolicy;
  /** What `trust` last gave. */
  private trusted: RootSet | undefined;
  private refreshed: Promise<unknown> = Promise.resolve();
  private readonly outside: () => Outside;

  constructor(private readonly options: GateOptions) {
    checkGateOptions(options);
    const { ledger, recorder, clock, roots, audience, maxAge = DEFAULT_MAX_AGE, requireSealed } = options;
    checkMaxAge(maxAge);
    this.recorder = new Recorder(ledger, recorder, clock);
    this.ownFacts = [FACT.revoked(recorder.did), FACT.kernel(recorder.did), FACT.latestFreeze, FACT.roots, FACT.terms];
    this.policy = { roots: roots.map(toDid), audience, maxAge, requireSealed };
    this.outside = outsideRevocations(() => options.lists?.() ?? [], options.revokedIds ?? []);
  }

  /** Decides a call and records the verdict. It resolves with `ok` only after the record is durable. */
  async admit(given: Attempt): Promise<Admission> {
    const misuse = attempt(() => checkAttempt(given)) ?? (this.options.trust && (await this.refresh()));
    if (misuse) return { ok: false, error: misuse };
    const policy = attempt(() => this.policyFor(given));
    if (policy instanceof Refusal) return { ok: false, error: policy };
    const { proof, call, via = "verify", resumes, ticket, deadline } = given;
    const observe = given.observe && !policy.startsRun;
    const presentation = new Presentation(proof, policy.roots, (chain) =>
      checkTrust(chain, policy, this.options.clock?.() ?? Date.now()),
    );
    const { result } = presentation;
    const genuine = result instanceof Refusal ? undefined : result;
    const { objection: objected, touches } = genuine ? hearGuard(given, genuine) : {};
    const judged = genuine && touches ? withEnclosures(genuine, { touches }) : genuine;
    let stopped: Stopped | undefined;
    const admission = await this.transact<Admission>(genuine ? usualFacts(genuine) : [], async (transaction) => {
      // The roots may have changed while the call waited for the lock.
      const state = await this.state(transaction);
      const current = this.policyFor(given);
      const {
        error,
        observed,
        recorded: verdict,
      }: Judgement = judged
        ? await judge({ proof: judged, call, resumes, observe, deadline, via, objected }, current, state, transaction)
        : { error: result as Refusal, recorded: { verdict: (result as Refusal).code, charges: [] } };
      const { attachment, presented, whole } = presentation.evidence(error, observed, touches);
      const cause = error ?? observed;
      if (cause && !this.keeps(cause, genuine, attachment, whole)) return { ok: false, error: cause };
      const stop = error && verdict.call && genuine ? { proof: genuine, stop: error } : undefined;
      const retry = stop && (await compareWithRequest(stop, attachment, transaction));
      if (stop && retry?.repeats) return { ok: false, record: retry.repeats, error: stop.stop };
      if (whole && genuine) await recordToken(transaction, genuine.chain);
      // Spreading this many objects would cost as much as the signature.
      const run = genuine && (policy.startsRun ? genuine.invocation.id : given.run);
      const rest = { presented, run, ticket: error ? undefined : ticket };
      const body = Object.assign(conditions(via, current, state), presentation.names(), verdict, rest);
      const { seq: record } = await transaction.add(body, attachment);
      if (stop && retry?.startsToWait)
        stopped = { ...stop, kernel: state.kernel as Kernel, record, time: transaction.now };
      return error
        ? { ok: false, record, error }
        : { ok: true, record, authenticated: result as Authenticated, ...(observed && { observed }) };
    });
    if (stopped && admission.record) this.options.onWaiting?.(stopped);
    return admission;
  }

  /** Records a call that a guard was told to accept with no proof. The kernel and a pause still apply. */
  async admitUnauthenticated(call: UnsignedCall, ticket?: string): Promise<UnsignedAdmission> {
    const unread = checkUnsignedCall(call) ?? (this.options.trust && (await this.refresh()));
    if (unread) return { ok: false, error: unread };
    return this.transact([FACT.paused(null)], async (transaction) => {
      const state = await this.state(transaction);
      const { kernel, lists, fault } = state;
      const pauses = await pausesOf([], transaction.facts);
      const error =
        kernel instanceof Refusal
          ? kernel
          : graver(fault, decideUnauthenticated(call, this.policy, { kernel, pauses, lists }, transaction.now));
      const { attachment, presented } = unsignedEvidence(call.args, error, call.touches);
      const names = { ...NOBODY, action: claimedAction(call.action) };
      const verdict = { verdict: error?.code ?? "unauthenticated", charges: [], presented, ...(!error && { ticket }) };
      const { seq: record } = await transaction.add(
        { ...conditions("mcp", this.policy, state), ...names, ...verdict },
        attachment,
      );
      return error ? { ok: false, record, error } : { ok: true, record };
    });
  }

  /** Records how an admitted call ended. Rejects if the record cannot be written. */
  async recordOutcome(of: number, outcome: Outcome, ticket?: string): Promise<number> {
    checkOutcome(outcome);
    // The call has run, so its outcome is recorded under the roots last known even if they cannot be read now.
    await this.refresh();
    return this.recorder.transact(async (transaction) => {
      await this.checkRecorder(transaction);
      if (ticket !== undefined) checkTicket(await transaction.facts.read(FACT.ticket(of)), ticket, of, outcome);
      return (await transaction.add({ kind: "outcome", of, ...outcome, ticket })).seq;
    }, this.ownFacts);
  }

  /** How a token stands now. It records nothing, and rejects if the ledger or the trusted roots cannot be read. */
  async standing(chain: Chain, audience?: string): Promise<TokenStanding> {
    const unread = await this.refresh();
    if (unread) throw unread;
    const facts = new FactSheet(this.options.ledger);
    const now = this.options.clock?.() ?? Date.now();
    await facts.load(this.ownFacts);
    const state = await caught(this.state({ facts, now }));
    const known = state instanceof Refusal ? { ...this.outside(), kernel: state } : state;
    return tokenStanding(chain, this.policyFor({ audience }), known, facts, now);
  }

  /** What stops a call that is on record as waiting. It records nothing, and rejects if the ledger cannot be read. */
  async stopOf(asked: Authenticated): Promise<Refusal | undefined> {
    const sheet = new FactSheet(this.options.ledger);
    const call = callId(termsOf(asked));
    await sheet.load([...this.ownFacts, ...usualFacts(asked), FACT.pending(call), FACT.answers(call)]);
    const line = await lineAt(this.options.ledger, sheet.get(FACT.pending(call)));
    if (line === undefined) return undefined;
    const proof = withEnclosures(asked, { touches: touchesOf(openRecord(line).attachment) });
    const { lists, isRevoked, fault } = this.outside();
    if (fault) throw fault;
    const kernel = await kernelInForce(await freezesFor(this.recorder.signer.did, sheet));
    return objectionTo({ proof, kernel }, { sheet, lists, isRevoked, now: this.options.clock?.() ?? Date.now() }, true);
  }

  /** Brings the policy up to date with `trust`, or says why it cannot. Callers go on in the order in which they came. */
  private refresh(): Promise<Refusal | undefined> {
    const read = async (): Promise<undefined> => {
      const trusted = await this.options.trust?.();
      if (!trusted || trusted === this.trusted) return;
      checkTerms(trusted.terms);
      const roots = [...new Set([...this.options.roots, ...trusted.roots].map(toDid))];
      this.trusted = trusted;
      this.policy = { ...this.policy, roots, terms: trusted.terms };
    };
    const turn = this.refreshed.then(() => caught(read()));
    this.refreshed = turn.catch(() => undefined);
    return turn;
  }

  private async state(transaction: Moment): Promise<GateState> {
    const outside = await this.checkRecorder(transaction);
    const { did } = this.recorder.signer;
    const freezes = await freezesFor(did, transaction.facts);
    checkFrozenFor(did, freezes);
    const checks = { roots: this.policy.roots, terms: this.policy.terms, copy: this.options.kernelCopy };
    const { lists, isRevoked, hash, fault } = outside;
    return { lists, isRevoked, hash, fault, kernel: await caught(kernelInForce(freezes, checks)) };
  }

  private async checkRecorder({ facts, now }: Moment): Promise<Outside> {
    const { did } = this.recorder.signer;
    const recorded = await recordedAgainst(did, facts);
    const outside = this.outside();
    const listed = outside.lists.flatMap(({ revocations }) => listedAgainst(did, revocations));
    checkRecorder(did, [...recorded, ...listed.map((revocation): Dated => [revocation, now])], this.policy, now);
    return outside;
  }

  /** The gate's policy, as far as this caller narrows it. */
  private policyFor({ audience, maxAge, via, run }: Omit<Attempt, "proof">): GatePolicy {
    checkRunId(run);
    const policy = via === "run" ? { ...this.policy, startsRun: true } : this.policy;
    if (audience === undefined && maxAge === undefined) return policy;
    if (audience !== undefined && audience !== (policy.audience ?? audience))
      throw usage(`this gate's audience is ${quote(policy.audience as string)}, not ${quote(audience)}`);
    checkMaxAge(maxAge ?? 0);
    return {
      ...policy,
      audience: audience ?? policy.audience,
      maxAge: Math.min(policy.maxAge, maxAge ?? policy.maxAge),
    };
  }

  private keeps(cause: Refusal, proof: Authenticated | undefined, attachment: Attachment, whole: boolean): boolean {
    if (!this.options.keeps) return true;
    const kept = writeJson([attachment, whole && proof ? proof.chain.leaf.token : null]);
    return this.options.keeps(cause, proof, RECORD_BYTES + Buffer.byteLength(kept));
  }

  private async transact<T>(
    reads: readonly string[],
    job: (transaction: Transaction) => Promise<T>,
  ): Promise<T | Refused> {
    const result = await caught(this.recorder.transact(job, [...this.ownFacts, ...reads]));
    return result instanceof Refusal ? { ok: false, error: result } : result;
  }
}
