/** Findings that need the whole of every log: what was learned after a call, or at another gate. */

import { formatTime, instant } from "../../core/base/time.js";
import type { Did } from "../../core/crypto/identity.js";
import { type Revocation, revokesChain } from "../../core/statements/revocation.js";
import type { Finding } from "./findings.js";
import type { TempStore } from "./temp-store.js";

interface Allowed {
  readonly log: number;
  readonly seq: number;
  readonly time: number;
  readonly token: string;
}

/** With no `roots`, each chain's own root is the one believed about a compromise. */
export function* lateKnowledge(
  scratch: TempStore,
  revocations: readonly Revocation[],
  roots: readonly Did[],
): Generator<Finding> {
  if (revocations.length > 0) scratch.run("CREATE INDEX IF NOT EXISTS allowed_by_token ON allowed (token, time)");
  for (const revocation of revocations) {
    const { signer, signedAt, payload } = revocation;
    for (const { chain } of scratch.tokensThrough(payload.subject)) {
      if (!revokesChain(revocation, chain)) continue;
      const fromRoot = signer === chain.root && (roots.length === 0 || roots.includes(signer));
      const compromised =
        fromRoot && payload.compromised_at !== undefined ? instant(payload.compromised_at) : undefined;
      const [type, since, what] =
        compromised === undefined
          ? (["after-revocation", signedAt + 1, "revoked"] as const)
          : (["after-compromise", Math.min(compromised, signedAt + 1), "compromised"] as const);
      for (const { log, seq } of scratch.each<Allowed>(
        "SELECT log, seq FROM allowed WHERE token = ? AND time >= ?",
        chain.leaf.id,
        since,
      )) {
        const message = `allowed after ${payload.subject} was ${what}, at ${formatTime(compromised ?? signedAt)}`;
        yield { type, log, record: seq, agent: chain.leaf.delegate, message };
      }
    }
  }
}

/** Records are told apart by id, so two exports of one ledger are one gate, and two copies that went on apart are two. */
export function* doubleSpends(scratch: TempStore, names: readonly string[]): Generator<Finding> {
  scratch.run("CREATE INDEX IF NOT EXISTS allowed_by_instruction ON allowed (instruction)");
  const sql = `SELECT later.log, later.seq, later.token, min(earlier.log) AS otherLog, earlier.seq AS otherSeq
    FROM allowed later JOIN allowed earlier ON earlier.instruction = later.instruction AND earlier.log < later.log AND earlier.id != later.id
    GROUP BY later.log, later.seq`;
  for (const { log, seq, token, otherLog, otherSeq } of scratch.each<Allowed & { otherLog: number; otherSeq: number }>(
    sql,
  )) {
    const agent = scratch.chain(token)?.leaf.delegate ?? null;
    yield {
      type: "double-spend",
      log,
      record: seq,
      agent,
      message: `the same proof was allowed as record ${otherSeq} of ${names[otherLog]}`,
    };
  }
}
