/** Which recorders an audit believes, and up to which record. */

import { attempt } from "../../core/base/refusal.js";
import { type Did, didOf, toDid } from "../../core/crypto/identity.js";
import { parseJson } from "../../core/json/parse.js";
import { field } from "../../core/json/value.js";
import { FREEZE, type Freeze } from "../../core/kernel/policy.js";
import { REVOCATION, type Revocation } from "../../core/statements/revocation.js";
import type { SignedRecord } from "../../ledger/records/unknown.js";
import { type Problem, problem } from "./problem.js";

export interface Trust {
  /** DIDs or hex public keys. Allowed calls must descend from one of these, if any are given. */
  readonly roots: readonly string[];
  /** Recorders to believe without a root's attestation, as DIDs or hex public keys. */
  readonly recorders: readonly string[];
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
  private readonly revocations: Revocation[] = [];
  private readonly freezes: Freeze["payload"][] = [];

  constructor(private readonly trust: Trust) {
    this.roots = trust.roots.map(toDid);
    this.revokers = new Set(this.roots);
    this.named = new Set(trust.recorders.map(toDid));
    for (const revocation of trust.revocations ?? []) this.noteRevocation(revocation);
  }

  noteRevocation(revocation: Revocation): void {
    if (revocation.payload.subject.startsWith("did:")) this.revocations.push(revocation);
  }

  /** An audit that was given no root heeds a recorder's revocation by any root that a gate says it had. */
  noteGateRoots(roots: readonly Did[]): void {
    if (this.roots.length === 0) for (const root of roots) this.revokers.add(root);
  }

  /** A root's freeze vouches for its recorder throughout that one ledger. */
  noteFreeze({ signer, payload }: Freeze): void {
    if (this.roots.includes(signer)) this.freezes.push(payload);
  }

  /** Takes a freeze or a revocation from a record that is not otherwise read. Each has its own author's signature. */
  noteStatementIn({ wire }: SignedRecord): void {
    const text = field(wire.statement.payload, "statement");
    if (typeof text !== "string") return;
    attempt(() => this.noteFreeze(FREEZE.open(parseJson(text))));
    attempt(() => this.noteRevocation(REVOCATION.open(parseJson(text))));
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
          hint: "if that is your gate's key, name it with --recorder, or name with --root the root that froze its kernel",
        },
      );
    }
    const starts = this.revocations
      .filter(({ signer, payload }) => payload.subject === recorder && this.revokers.has(signer))
      .map(({ payload: { records_from: from } }) => (from?.ledger === ledger ? from.seq : 1));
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
