/** Which recorders an audit believes, and up to which record. */

import { attempt } from "../../core/base/refusal.js";
import { type Did, didOf, toDid } from "../../core/crypto/identity.js";
import { describeTerm, isInTerm, isRootAt, type RootSet, type Term } from "../../core/crypto/terms.js";
import { parseJson } from "../../core/json/parse.js";
import { field } from "../../core/json/value.js";
import { FREEZE, type Freeze } from "../../core/kernel/policy.js";
import { REVOCATION, type Revocation } from "../../core/statements/revocation.js";
import type { CustodyRecord } from "../../ledger/records/record.js";
import type { SignedRecord } from "../../ledger/records/unknown.js";
import type { Dated } from "../../ledger/roots.js";
import { type Problem, problem } from "./problem.js";

export interface Trust {
  /** DIDs or hex public keys. Allowed calls must descend from one of these, if any are given. */
  readonly roots: readonly string[];
  /** Recorders to believe without a root's attestation, as DIDs or hex public keys. */
  readonly recorders: readonly string[];
  /** When each of those keys counts, for those that do not always. */
  readonly terms?: readonly Term[];
  /** Revocations known from elsewhere. */
  readonly revocations?: readonly Revocation[];
}

/** A recorder, and the span of records that it signed. */
export interface Tenure {
  readonly publicKey: string;
  readonly first: number;
  last: number;
}

export class Recorders {
  readonly roots: readonly Did[];
  private readonly named: ReadonlySet<Did>;
  private readonly revokers: Set<Did>;
  private readonly revocations: Dated[] = [];
  /** With no roots given, the terms that the gates say their roots had. */
  private gateTerms: readonly Term[] = [];
  /** For each ledger, the latest time on any record so far, and each recorder's first record outside its term. */
  private readonly clocks = new Map<string, { latest: number; readonly strays: Map<Did, number> }>();
  private readonly freezes: Freeze["payload"][] = [];

  constructor(private readonly trust: Trust) {
    this.roots = trust.roots.map(toDid);
    this.revokers = new Set(this.roots);
    this.named = new Set(trust.recorders.map(toDid));
    for (const revocation of trust.revocations ?? []) this.noteRevocation(revocation, Date.now());
  }

  get terms(): readonly Term[] | undefined {
    return this.trust.terms;
  }

  /**
   * Takes in a record's time, and gives the time by which terms are judged. That is never before an earlier record's, so
   * a record cannot be dated back into a term that had ended.
   */
  noteTime({ recorder, seq, time, payload }: CustodyRecord): number {
    const clock = this.clocks.get(payload.ledger) ?? { latest: time, strays: new Map<Did, number>() };
    // Another export of the same ledger starts again.
    clock.latest = seq === 1 ? time : Math.max(clock.latest, time);
    this.clocks.set(payload.ledger, clock);
    if (!isInTerm(this.terms, "recorder", recorder, clock.latest))
      clock.strays.set(recorder, Math.min(seq, clock.strays.get(recorder) ?? seq));
    return clock.latest;
  }

  /** Sets a ledger's clock, for a log that starts after some of its records. */
  resumeTime(ledger: string, latest: number): void {
    this.clocks.set(ledger, { latest, strays: this.clocks.get(ledger)?.strays ?? new Map() });
  }

  /** `time` is when it was recorded. A revocation from a list counts as recorded now. */
  noteRevocation(revocation: Revocation, time: number | undefined): void {
    if (revocation.payload.subject.startsWith("did:")) this.revocations.push([revocation, time]);
  }

  /** An audit that was given no root heeds a recorder's revocation by any root that a gate says it had. */
  noteGateRoots(roots: readonly Did[], terms: readonly Term[] = []): void {
    if (this.roots.length > 0) return;
    for (const root of roots) this.revokers.add(root);
    if (terms.length > 0)
      this.gateTerms = [...this.gateTerms.filter(({ key }) => terms.every((term) => term.key !== key)), ...terms];
  }

  /** The roots that were given or, with none, those that the gates so far say they had. */
  get rootSet(): RootSet {
    return { roots: [...this.revokers], terms: [...(this.terms ?? []), ...this.gateTerms] };
  }

  /** A root's freeze vouches for its recorder throughout that one ledger. */
  noteFreeze({ signer, payload }: Freeze, time: number): void {
    if (isRootAt(this, signer, time)) this.freezes.push(payload);
  }

  /** Takes a freeze or a revocation from a record that is not otherwise read. Each has its own author's signature. */
  noteStatementIn({ wire }: SignedRecord): void {
    const text = field(wire.statement.payload, "statement");
    if (typeof text !== "string") return;
    const time = Date.parse(wire.statement.timestamp);
    attempt(() => this.noteFreeze(FREEZE.open(parseJson(text)), time));
    attempt(() => this.noteRevocation(REVOCATION.open(parseJson(text)), time));
  }

  /** Why this recorder's records in this span cannot all be believed. */
  doubt(recorder: Did, ledger: string, { first, last }: Pick<Tenure, "first" | "last">): Problem | undefined {
    const attested = this.freezes.some((freeze) => freeze.ledger === ledger && didOf(freeze.recorder) === recorder);
    if (!attested && !this.named.has(recorder)) {
      return problem(
        "untrusted_recorder",
        `record ${first} is signed by ${recorder}, which is not a trusted recorder`,
        {
          record: first,
          hint: "if that is your gate's key, name it as a recorder, or name the root that froze its kernel",
        },
      );
    }
    const stray = Math.max(first, this.clocks.get(ledger)?.strays.get(recorder) ?? Number.POSITIVE_INFINITY);
    if (stray <= last) {
      const message = `record ${stray} is signed by ${recorder}, which ${describeTerm(this.terms, "recorder", recorder)}`;
      return problem("untrusted_recorder", message, { record: stray });
    }
    const revokers = this.rootSet;
    const starts = this.revocations
      .filter(([{ signer, payload }, time]) => payload.subject === recorder && isRootAt(revokers, signer, time))
      .map(
        ([
          {
            payload: { records_from: from },
          },
        ]) => (from?.ledger === ledger ? from.seq : 1),
      );
    const record = Math.max(first, Math.min(...starts));
    return record > last
      ? undefined
      : problem("untrusted_recorder", `a root revoked recorder ${recorder}, which signed records from ${record} on`, {
          record,
        });
  }

  /** The keys that may sign a checkpoint of this size: named ones, and trusted ones met in the log. */
  checkpointKeys(ledger: string, size: number, met: Iterable<string>): string[] {
    const keys = new Set([
      ...met,
      ...this.freezes.map(({ recorder }) => recorder),
      ...this.trust.recorders.filter((key) => !key.startsWith("did:")),
    ]);
    return [...keys].filter((key) => !this.doubt(didOf(key), ledger, { first: size, last: size }));
  }
}
