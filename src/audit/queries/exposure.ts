/** What one key did, whom it delegated to, what went ahead on its word, and what all of them can still do. */

import { closedOptions } from "../../core/base/options.js";
import { instant } from "../../core/base/time.js";
import type { Did } from "../../core/crypto/identity.js";
import { isKeyRevoked } from "../../core/statements/revocation.js";
import { spentProof } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { Audit, AuditResult } from "../check/audit.js";
import type { Role } from "../check/reliance.js";
import type { VerdictClass } from "../check/tally.js";
import { HeldAnswers } from "./held-answers.js";
import { type Named, namingsOf } from "./named.js";
import { passes, type RecordRow, RUN_START_NAME, rowOf } from "./rows.js";
import { standingOf, type TokenOnRecord, tokensOnRecord } from "./tokens.js";

export interface Reach extends TokenOnRecord {
  /** Whether the key holds it, issued it, or stands further up its chain. */
  readonly relation: "holds" | "issued" | "descends";
}

/** One agent's calls of one action, with one class of verdict. */
export type Activity = {
  agent: Did;
  action: string;
  verdict: VerdictClass;
  count: number;
  first: string;
  last: string;
  /** For calls outside the key's own chains: what it was to them. */
  role?: Role;
};

export interface Exposure {
  readonly result: AuditResult;
  readonly activity: readonly Activity[];
  /** The latest calls, up to `CALLS_LISTED`. */
  readonly calls: readonly RecordRow[];
  readonly tokens: readonly Reach[];
  /** Where it still has a say in the calls of others. */
  readonly named: readonly Named[];
  /** The roots of the chains that it is in or has a say in. Each must revoke it. */
  readonly roots: readonly Did[];
  /** Who has revoked the key already; with `since`, only those who dated its compromise that early. */
  readonly revokedBy: readonly Did[];
}

export const CALLS_LISTED = 100;

/** After the run: every token on record that runs through the key. */
export async function reachOf(audit: Audit, result: AuditResult, key: Did, now: number): Promise<Reach[]> {
  return (await tokensOnRecord(audit, result, now, key)).map((token) => {
    const { issuer, delegate } = token.chain.leaf;
    return { ...token, relation: delegate === key ? "holds" : issuer === key ? "issued" : "descends" };
  });
}

function revokersOf({ revocations }: Audit, key: Did, since: number | undefined): Did[] {
  return [...revocations.values()]
    .filter(({ payload }) => payload.subject === key)
    .filter(({ payload: { compromised_at: at } }) => since === undefined || (at !== undefined && instant(at) <= since))
    .map(({ signer }) => signer);
}

/** What the key was to a call that went ahead, if anything. */
function roleIn({ scratch }: Audit, { log, record }: Reviewed, key: Did): Role | undefined {
  const sql = "SELECT role FROM relied WHERE key = ? AND log = ? AND seq = ?";
  const role = scratch.first<{ role: Role }>(sql, key, log, record.seq)?.role;
  return role ?? (record.recorder === key ? "recorder" : undefined);
}

/** After the run: the key's namings that no revocation or expiry has ended. */
export function stillNamed(audit: Audit, result: AuditResult, key: Did, now: number): Named[] {
  const revoked = { revocations: [...audit.revocations.values()] };
  const { roots } = audit.recorders.rootSet;
  return namingsOf(audit, result, key).filter(({ chain }) => {
    if (!chain) return roots.length === 0 || roots.some((root) => !isKeyRevoked(key, root, revoked));
    const { standing } = standingOf(chain, audit, undefined, [], now);
    return standing !== "expired" && standing !== "revoked" && !isKeyRevoked(key, chain.root, revoked);
  });
}

type Call = RecordRow & { readonly role?: Role };

const checkOptions = closedOptions<{ since?: number; now: number }>("the exposure's options", {
  since: "any",
  now: "any",
});

/** Runs the audit. `since` limits the calls, and never the tokens. */
export async function exposureOf(audit: Audit, key: Did, options: { since?: number; now: number }): Promise<Exposure> {
  checkOptions(options);
  const { since, now } = options;
  audit.rewind();
  const kept = new HeldAnswers<Call>(audit.scratch);
  const result = await audit.run({
    onRecord(reviewed) {
      const { payload } = reviewed.record;
      if (payload.kind !== "action" || !passes({ since }, reviewed)) return;
      if (passes({ agent: key, descendants: true }, reviewed)) return kept.add(reviewed, rowOf(reviewed));
      const role = spentProof(payload.verdict) ? roleIn(audit, reviewed, key) : undefined;
      if (role) kept.add(reviewed, { ...rowOf(reviewed), role });
    },
  });
  const activity = new Map<string, Activity>();
  const calls: RecordRow[] = [];
  const relying = new Set<string>();
  for (const row of kept.believed(result.logs)) {
    const { role, token } = row;
    if (role && token) relying.add(token);
    const { agent, verdict, time } = row as RecordRow & Pick<Activity, "agent" | "verdict">;
    const action = row.action ?? RUN_START_NAME;
    const name = JSON.stringify([agent, verdict, action, role]);
    const { count = 0, first = time, last = time } = activity.get(name) ?? {};
    const times = [first, last, time].sort() as [string, string, string];
    activity.set(name, {
      agent,
      action,
      verdict,
      count: count + 1,
      first: times[0],
      last: times[2],
      ...(role && { role }),
    });
    if (calls.push(row) > CALLS_LISTED) calls.shift();
  }
  const tokens = await reachOf(audit, result, key, now);
  const revokedBy = revokersOf(audit, key, since);
  const named = stillNamed(audit, result, key, now);
  const chains = [
    ...[...tokens, ...named].map(({ chain }) => chain),
    ...[...relying].map((id) => audit.scratch.chain(id)),
  ];
  const roots = [...new Set(chains.flatMap((chain) => chain?.root ?? []))];
  return { result, activity: [...activity.values()], calls, tokens, named, roots, revokedBy };
}
