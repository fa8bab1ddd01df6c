/**
 * The gate: verify, then record, and only then may anything act. It authenticates first; then, under the ledger's
 * write lock, it reads the clock and the facts, decides, and appends the verdict. No record, no admission.
 */

import { closedOptions } from "../core/base/options.js";
import { attempt, caught, graver, Refusal } from "../core/base/refusal.js";
import { RULES_VERSION } from "../core/base/rules-version.js";
import { type Signer, toDid } from "../core/crypto/identity.js";
import { checkTerms, type RootSet } from "../core/crypto/terms.js";
import type { Authenticated } from "../core/statements/proof.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import { checkTrust, DEFAULT_MAX_AGE, decideUnauthenticated } from "../core/verify/decide.js";
import type { Call, Policy } from "../core/verify/inputs.js";
import { pausesOf, usualFacts } from "../ledger/facts/facts.js";
import { checkFrozenFor, freezesFor, type KernelCopy, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FACT } from "../ledger/facts/keys.js";
import type { Ledger } from "../ledger/ledger.js";
import { Recorder, type Transaction } from "../ledger/recorder.js";
import { claimedAction, NOBODY, Presentation, unsignedEvidence } from "../ledger/records/action.js";
import { recordToken } from "../ledger/records/entries.js";
import type { Body } from "../ledger/records/kinds.js";
import { checkRecorder, type Dated, recordedAgainst } from "../ledger/roots.js";
import type { Admission, Attempt, Gatekeeper, Outcome, Refused, UnsignedAdmission } from "./gatekeeper.js";
import { type GateState, type Judgement, judge } from "./judge.js";
import { type Outside, outsideRevocations } from "./outside-revocations.js";

export interface GateOptions extends Pick<Policy, "audience" | "requireSealed"> {
  readonly ledger: Ledger;
  readonly recorder: Signer;
  /** DIDs or hex public keys. */
  readonly roots: readonly string[];
  /** Further roots, and when each key counts. It is asked on every call; if it rejects, the call is not decided. */
  readonly trust?: () => Promise<RootSet>;
  /** In milliseconds. A gate always has one. */
  readonly maxAge?: number;
  /** Revocations besides the ledger's own. It is asked under the lock, on every call; if it throws a refusal, the call is refused. */
  readonly lists?: () => readonly RevocationList[];
  readonly revokedIds?: readonly string[];
  /** The gate always works under the kernel frozen in its ledger. With this, it also stops if its own copy differs. */
  readonly kernelCopy?: KernelCopy;
  readonly clock?: () => number;
}

const checkGateOptions = closedOptions<GateOptions>("the gate's options", {
  ledger: "any",
  recorder: "any",
  roots: "list",
  trust: "any",
  audience: "any",
  maxAge: "any",
  requireSealed: "any",
  lists: "any",
  revokedIds: "list",
  kernelCopy: "any",
  clock: "any",
});

const checkAttempt = closedOptions<Attempt>("the attempt", {
  proof: "any",
  call: "any",
  via: "any",
  objection: "any",
  resumes: "any",
  observe: "any",
  amountsTo: "list",
});

type GatePolicy = Policy & { readonly maxAge: number };

export class Gate implements Gatekeeper {
  private readonly recorder: Recorder;
  /** The facts that it reads whatever the call. */
  private readonly ownFacts: readonly string[];
  private policy: GatePolicy;
  /** What `trust` last gave. */
  private trusted: RootSet | undefined;
  private readonly outside: () => Outside;

  constructor(private readonly options: GateOptions) {
    checkGateOptions(options);
    const { ledger, recorder, clock, roots, audience, maxAge = DEFAULT_MAX_AGE, requireSealed } = options;
    if (!Number.isSafeInteger(maxAge) || maxAge < 0) {
      throw new Refusal(
        "usage",
        "a gate needs a maximum age for proofs, since logs hold proofs that could be presented again",
      );
    }
    this.recorder = new Recorder(ledger, recorder, clock);
    this.ownFacts = [FACT.revoked(recorder.did), FACT.kernel(recorder.did), FACT.latestFreeze, FACT.roots, FACT.terms];
    this.policy = { roots: roots.map(toDid), audience, maxAge, requireSealed };
    this.outside = outsideRevocations(() => options.lists?.() ?? [], options.revokedIds ?? []);
  }

  /** Decides a call and records the verdict. It resolves with `ok` only after the record is durable. */
  async admit(given: Attempt): Promise<Admission> {
    const misuse = attempt(() => checkAttempt(given)) ?? (this.options.trust && (await this.refresh()));
    if (misuse) return { ok: false, error: misuse };
    const { proof, call, via = "verify", objection, resumes, observe, amountsTo } = given;
    const presentation = new Presentation(proof, this.policy.roots, (chain) =>
      checkTrust(chain, this.policy, this.options.clock?.() ?? Date.now()),
    );
    const { result } = presentation;
    const genuine = result instanceof Refusal ? undefined : result;
    const objected = genuine && attempt(() => objection?.(genuine));
    return this.transact(genuine ? usualFacts(genuine) : [], async (transaction) => {
      const state = await this.state(transaction);
      const { error, observed, ...verdict }: Judgement = genuine
        ? await judge({ proof: genuine, call, resumes, observe, amountsTo, objected }, this.policy, state, transaction)
        : { error: result as Refusal, verdict: (result as Refusal).code, charges: [] };
      const { attachment, presented, whole } = presentation.evidence(error, observed);
      if (whole && genuine) await recordToken(transaction, genuine.chain);
      const body = { ...this.conditions(via, state), ...presentation.names(), ...verdict, presented };
      const { seq: record } = await transaction.add(body, attachment);
      return error
        ? { ok: false, record, error }
        : { ok: true, record, authenticated: result as Authenticated, ...(observed && { observed }) };
    });
  }

  /** Records a call that a guard was told to accept with no proof. The kernel and a pause still apply. */
  async admitUnauthenticated(call: Required<Call>): Promise<UnsignedAdmission> {
    const unread = await this.refresh();
    if (unread) return { ok: false, error: unread };
    return this.transact([FACT.paused(null)], async (transaction) => {
      const state = await this.state(transaction);
      const [{ kernel, lists, fault }, pauses] = [state, await pausesOf([], transaction.facts)];
      const error =
        kernel instanceof Refusal
          ? kernel
          : graver(fault, decideUnauthenticated(call, this.policy, { kernel, pauses, lists }, transaction.now));
      const { attachment, presented } = unsignedEvidence(call.args, error);
      const names = { ...NOBODY, action: claimedAction(call.action) };
      const verdict = { verdict: error?.code ?? "unauthenticated", charges: [], presented };
      const { seq: record } = await transaction.add(
        { ...this.conditions("mcp", state), ...names, ...verdict },
        attachment,
      );
      return error ? { ok: false, record, error } : { ok: true, record };
    });
  }

  /** Records how an admitted call ended. Rejects if the record cannot be written. */
  async recordOutcome(of: number, outcome: Outcome): Promise<number> {
    // The call has run, so its outcome is recorded under the roots last known even if they cannot be read now.
    await this.refresh();
    return this.recorder.transact(async (transaction) => {
      await this.checkRecorder(transaction);
      return (await transaction.add({ kind: "outcome", of, ...outcome })).seq;
    }, this.ownFacts);
  }

  /** Brings the policy up to date with `trust`, or says why it cannot. */
  private async refresh(): Promise<Refusal | undefined> {
    const read = async (): Promise<undefined> => {
      const trusted = await this.options.trust?.();
      if (!trusted || trusted === this.trusted) return;
      checkTerms(trusted.terms);
      const roots = [...new Set([...this.options.roots, ...trusted.roots].map(toDid))];
      [this.trusted, this.policy] = [trusted, { ...this.policy, roots, terms: trusted.terms }];
    };
    return caught(read());
  }

  private async state(transaction: Transaction): Promise<GateState> {
    const outside = await this.checkRecorder(transaction);
    const { did } = this.recorder.signer;
    const freezes = await freezesFor(did, transaction.facts);
    checkFrozenFor(did, freezes);
    const checks = { roots: this.policy.roots, terms: this.policy.terms, copy: this.options.kernelCopy };
    return { ...outside, kernel: await caught(kernelInForce(freezes, checks)) };
  }

  private async checkRecorder({ facts, now }: Transaction): Promise<Outside> {
    const { did } = this.recorder.signer;
    const [recorded, outside] = [await recordedAgainst(did, facts), this.outside()];
    const listed = outside.lists.flatMap(({ revocations }) =>
      revocations.filter(({ payload }) => payload.subject === did),
    );
    checkRecorder(did, [...recorded, ...listed.map((revocation): Dated => [revocation, now])], this.policy, now);
    return outside;
  }

  /** The conditions under which this gate decides, which each action record signs. */
  private conditions(
    gate: Body<"action">["gate"],
    { hash }: Outside,
  ): Pick<Body<"action">, "kind" | "gate" | "rules" | "roots" | "terms" | "audience" | "max_age" | "revocations"> {
    const { roots, audience = null, maxAge } = this.policy;
    const terms = this.policy.terms?.filter(({ role }) => role === "root");
    return {
      kind: "action",
      gate,
      rules: RULES_VERSION,
      roots: [...roots],
      ...(terms?.length && { terms }),
      audience,
      max_age: maxAge,
      revocations: hash,
    };
  }

  private async transact<T>(
    reads: readonly string[],
    job: (transaction: Transaction) => Promise<T>,
  ): Promise<T | Refused> {
    const result = await caught(this.recorder.transact(job, [...this.ownFacts, ...reads]));
    return result instanceof Refusal ? { ok: false, error: result } : result;
  }
}
