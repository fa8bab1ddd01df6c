/** Findings that need the whole of every log: what was learned after a call, or at another gate. */

import { formatTime, instant } from "../../core/base/time.js";
import type { Did } from "../../core/crypto/identity.js";
import { type Revocation, revokesChain, revokesKey } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import type { Finding } from "./findings.js";
import { ROLES, type Role } from "./reliance.js";
import type { TempStore } from "./temp-store.js";

interface Allowed {
  readonly log: number;
  readonly seq: number;
  readonly time: number;
  readonly token: string;
}

interface Relied extends Allowed {
  readonly role: Role;
  readonly source: Did | null;
}

/** From when a revocation taints the calls under one chain, and how to say so. */
interface Taint {
  readonly type: "after-revocation" | "after-compromise";
  readonly since: number;
  readonly message: string;
}

function taintOf({ signer, signedAt, payload }: Revocation, chain: Chain, roots: readonly Did[]): Taint {
  const after = (what: string, time: number): string =>
    `allowed after ${payload.subject} was ${what}, at ${formatTime(time)}`;
  const isFromRoot = signer === chain.root && (roots.length === 0 || roots.includes(signer));
  if (!isFromRoot || payload.compromised_at === undefined)
    return { type: "after-revocation", since: signedAt + 1, message: after("revoked", signedAt) };
  const leaked = instant(payload.compromised_at);
  return { type: "after-compromise", since: Math.min(leaked, signedAt + 1), message: after("compromised", leaked) };
}

function* inChains(scratch: TempStore, revocation: Revocation, roots: readonly Did[]): Generator<Finding> {
  for (const { chain } of scratch.tokensThrough(revocation.payload.subject)) {
    if (!revokesChain(revocation, chain)) continue;
    const { type, since, message } = taintOf(revocation, chain, roots);
    const sql = "SELECT log, seq FROM allowed WHERE token = ? AND time >= ?";
    for (const { log, seq } of scratch.each<Allowed>(sql, chain.leaf.id, since))
      yield { type, log, record: seq, agent: chain.leaf.delegate, message };
  }
}

/** `calls` is the table or view to look in. */
function* onItsWord(
  scratch: TempStore,
  revocation: Revocation,
  roots: readonly Did[],
  calls: string,
): Generator<Finding> {
  const key = revocation.payload.subject;
  for (const { log, seq, time, token, role, source } of scratch.each<Relied>(
    `SELECT * FROM ${calls} WHERE key = ?`,
    key,
  )) {
    const chain = scratch.chain(token);
    if (!chain || !(revokesKey(revocation, key, chain.root) || revocation.signer === source)) continue;
    const { type, since, message } = taintOf(revocation, chain, roots);
    // A recorder that was only replaced keeps the records that its revocation lets stand.
    if (time < since || (role === "recorder" && type !== "after-compromise")) continue;
    yield { type, log, record: seq, agent: chain.leaf.delegate, message: `${message}: that key ${ROLES[role]} it` };
  }
}

/** With no `roots`, each chain's own root is the one believed about a compromise. */
export function* lateKnowledge(
  scratch: TempStore,
  revocations: readonly Revocation[],
  roots: readonly Did[],
  recorders: readonly string[],
): Generator<Finding> {
  if (revocations.length > 0) scratch.run("CREATE INDEX IF NOT EXISTS allowed_by_token ON allowed (token, time)");
  for (const revocation of revocations) {
    yield* inChains(scratch, revocation, roots);
    // Looking for a recorder reads every call, and a list may be long.
    yield* onItsWord(
      scratch,
      revocation,
      roots,
      recorders.includes(revocation.payload.subject) ? "reliance" : "relied",
    );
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
