/** What one key did, whom it delegated to, what went ahead on its word, and what all of them can still do. */

import { closedOptions } from "../../core/base/options.js";
import { instant } from "../../core/base/time.js";
import type { Usage } from "../../core/caveats/definition.js";
import { valuesOfType } from "../../core/caveats/index.js";
import type { Did } from "../../core/crypto/identity.js";
import { inForce, type Pause } from "../../core/statements/pause.js";
import { checkRevocation, isKeyRevoked } from "../../core/statements/revocation.js";
import { type Chain, keysOf } from "../../core/token/chain.js";
import { openToken } from "../../core/verify/authenticate.js";
import { UNUSED } from "../../core/verify/check-caveats.js";
import { decideToken } from "../../core/verify/decide.js";
import { pausesOf, usageOf } from "../../ledger/facts/facts.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import { spentProof } from "../../ledger/records/kinds.js";
import type { Reviewed } from "../../ledger/records/open.js";
import type { Audit, AuditResult } from "../check/audit.js";
import type { Role } from "../check/reliance.js";
import type { VerdictClass } from "../check/tally.js";
import { HeldAnswers } from "./held-answers.js";
import { type Named, namingsOf } from "./named.js";
import { passes, type RecordRow, RUN_START_NAME, rowOf } from "./rows.js";

/** All but `expired` and `revoked` may yet be used somewhere: uses and pauses hold in one ledger only. */
export type Standing = "live" | "not-yet-valid" | "paused" | "used-up" | "too-deep" | "expired" | "revoked";

export interface Reach {
  readonly chain: Chain;
  /** Whether the key holds it, issued it, or stands further up its chain. */
  readonly relation: "holds" | "issued" | "descends";
  readonly standing: Standing;
  /** Undefined if part of the log cannot be believed. */
  readonly usage: ReadonlyMap<string, Usage> | undefined;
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

const ENDED: Readonly<Record<string, Standing>> = {
  expired: "expired",
  not_yet_valid: "not-yet-valid",
  depth_exceeded: "too-deep",
};

function standingOf(chain: Chain, audit: Audit, usage: Reach["usage"], pauses: Pause[], now: number): Standing {
  if (checkRevocation(chain, { revocations: [...audit.revocations.values()] })) return "revoked";
  const ended = ENDED[decideToken(chain, {}, { roots: [chain.root] }, {}, now)?.code ?? ""];
  const usedUp = chain.links.some(({ id, caveats }) =>
    valuesOfType(caveats, "max_uses").some((limit) => (usage?.get(id) ?? UNUSED).uses >= Number(limit)),
  );
  return ended ?? (usedUp ? "used-up" : inForce(pauses, [chain.root]).length > 0 ? "paused" : "live");
}

/** After the run: every token on record that runs through the key. */
export async function reachOf(audit: Audit, { logs }: AuditResult, key: Did, now: number): Promise<Reach[]> {
  const found = new Map<string, Reach>();
  for (const { chain: whole, log: first, seq } of [...audit.scratch.tokensThrough(key)]) {
    // What a token has spent is known best to the log that reaches furthest.
    const shared = logs[first]?.shared;
    const log = shared && seq >= shared.from && seq <= shared.to ? shared.log : first;
    const { verified = 0, records } = logs[log] ?? {};
    if (seq > verified) continue;
    const sheet = verified === records ? new FactSheet(audit.scratch.factsOf(log)) : undefined;
    // A link on the way to a recorded token is a token too, even if no record holds it alone.
    const from = whole.links.findIndex(({ issuer, delegate }) => issuer === key || delegate === key);
    for (const link of whole.links.slice(from).filter(({ id }) => !found.has(id))) {
      const chain = link === whole.leaf ? whole : openToken(link.token);
      const [usage, pauses] = sheet ? [await usageOf(chain, sheet), await pausesOf(keysOf(chain), sheet)] : [];
      const relation = link.delegate === key ? "holds" : link.issuer === key ? "issued" : "descends";
      found.set(link.id, { chain, relation, usage, standing: standingOf(chain, audit, usage, pauses ?? [], now) });
    }
  }
  return [...found.values()];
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
    const standing = standingOf(chain, audit, undefined, [], now);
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
