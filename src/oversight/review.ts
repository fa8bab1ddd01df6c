/** One look at stopped calls: what each still needs, and what would have to change for that to differ. */

import type { Refusal } from "../core/base/refusal.js";
import { CLOCK_SKEW, instant } from "../core/base/time.js";
import { definitionOf, valuesOfType } from "../core/caveats/index.js";
import type { Did } from "../core/crypto/identity.js";
import type { Kernel } from "../core/kernel/policy.js";
import type { Approval } from "../core/statements/approval.js";
import type { Authenticated } from "../core/statements/proof.js";
import { checkRevocation } from "../core/statements/revocation.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import { checkCaveats } from "../core/verify/check-caveats.js";
import { allRevoked } from "../core/verify/decide.js";
import { whoMayAnswer } from "../core/verify/weigh-approvals.js";
import { answersOf, standingOf, usageOf } from "../ledger/facts/facts.js";
import { freezesFor, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { objectionTo } from "../ledger/facts/objection.js";
import { type FactKey, FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { type Request, recordedToken } from "./requests.js";

export interface Finding {
  readonly kernel: Kernel | undefined;
  readonly stop: Refusal | undefined;
  /** The ids of the answers that the call has had. */
  readonly answers: readonly string[];
  /** The keys that may answer it and have not. */
  readonly awaits: ReadonlySet<Did>;
  /** It holds until one of these facts changes, or until this time. */
  readonly reads: readonly string[];
  readonly until: number;
}

/** Notes which facts were asked for. */
class NotingSheet extends FactSheet {
  readonly reads = new Set<string>();

  override get<T>(key: FactKey<T>): T | undefined {
    this.reads.add(key);
    return super.get(key);
  }
}

const timesOf = ({ links }: Chain, type: "expires_at" | "not_before"): number[] =>
  valuesOfType(caveatsOf(links), type).map(instant);

/** Each time at which something that a verdict rests on starts or ceases to count. */
function turningPoints(proof: Authenticated, answers: readonly Approval[]): number[] {
  const statements = [...answers, ...proof.approvals, ...proof.assessments];
  const ends = [
    ...timesOf(proof.chain, "expires_at"),
    ...proof.beliefs.map(({ expiresAt }) => expiresAt),
    ...statements.map(({ payload }) => instant(payload.expires_at)),
  ];
  const starts = [...timesOf(proof.chain, "not_before"), ...statements.map(({ signedAt }) => signedAt - CLOCK_SKEW)];
  return [...starts, ...ends.map((end) => end + 1)];
}

export class Review {
  readonly sheet: NotingSheet;
  private readonly ended = new Map<string, boolean>();

  /** `tokens` are those that earlier reviews opened, by id. */
  constructor(
    private readonly ledger: Ledger,
    private readonly tokens: Map<string, Chain>,
    private readonly lists: readonly RevocationList[],
    readonly now: number,
  ) {
    this.sheet = new NotingSheet(ledger);
  }

  async token(id: string): Promise<Chain | undefined> {
    const chain = this.tokens.get(id) ?? (await recordedToken(this.ledger, id, this.sheet));
    if (chain) this.tokens.set(id, chain);
    return chain;
  }

  /** Whether a token is expired or revoked. Only another list of revocations could undo that. */
  async hasEnded(id: string): Promise<boolean> {
    const known = this.ended.get(id);
    if (known !== undefined) return known;
    const chain = await this.token(id);
    const revoked = chain && allRevoked({ ...(await standingOf(chain, this.sheet)), lists: this.lists });
    const isExpired = chain !== undefined && timesOf(chain, "expires_at").some((end) => end < this.now);
    const hasEnded = isExpired || Boolean(chain && revoked && checkRevocation(chain, revoked));
    this.ended.set(id, hasEnded);
    return hasEnded;
  }

  /** Whether the uses and the budget that are left would still cover a call. */
  async isCovered({ chain, invocation: { action, args, audience } }: Authenticated): Promise<boolean> {
    const usage = await usageOf(chain, this.sheet);
    const call = { action, args, audience, now: this.now, classes: new Set<never>(), usage };
    return !checkCaveats(chain, { ...call, skips: (caveat) => definitionOf(caveat).needs !== "ledger" });
  }

  async find({ proof, recorder, time }: Request): Promise<Finding> {
    const { sheet, lists, now } = this;
    sheet.reads.clear();
    const kernel = await kernelInForce(await freezesFor(recorder, sheet));
    const stop = await objectionTo({ proof, kernel }, { sheet, lists, now }, true);
    const { answers = [], spentApprovals } = await answersOf(proof, sheet);
    // A key has answered if it has denied the call since it stopped, or has an answer that the call has yet to use.
    const stands = ({ id, signedAt, payload }: Approval): boolean =>
      (!spentApprovals?.has(id) && now <= instant(payload.expires_at)) ||
      (payload.decision === "deny" && signedAt >= time);
    const awaits = whoMayAnswer(proof);
    for (const { signer } of answers.filter(stands)) awaits.delete(signer);
    const until = Math.min(...turningPoints(proof, answers).filter((point) => point > now));
    return { kernel, stop, answers: answers.map(({ id }) => id), awaits, reads: [...sheet.reads], until };
  }
}
