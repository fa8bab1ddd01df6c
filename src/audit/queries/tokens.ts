/** The tokens on record, and how each one stands. */

import type { Usage } from "../../core/caveats/definition.js";
import type { Did } from "../../core/crypto/identity.js";
import { checkPauses, type Pause } from "../../core/statements/pause.js";
import { checkRevocation } from "../../core/statements/revocation.js";
import { type Chain, keysOf } from "../../core/token/chain.js";
import { remainingOf } from "../../core/token/remaining.js";
import { openToken } from "../../core/verify/authenticate.js";
import { checkTrust, decideToken } from "../../core/verify/decide.js";
import { pausesOf, usageOf } from "../../ledger/facts/facts.js";
import { FactSheet } from "../../ledger/facts/sheet.js";
import type { Audit, AuditResult } from "../check/audit.js";

/** All but `expired` and `revoked` may yet be used somewhere: uses and pauses hold in one ledger only. */
export type Standing = "live" | "not-yet-valid" | "paused" | "used-up" | "too-deep" | "expired" | "revoked";

export interface TokenOnRecord {
  readonly chain: Chain;
  readonly standing: Standing;
  /** Why it is not live. */
  readonly cause?: string;
  /** Undefined if part of the log cannot be believed. */
  readonly usage: ReadonlyMap<string, Usage> | undefined;
}

const ENDED: Readonly<Record<string, Standing>> = {
  expired: "expired",
  not_yet_valid: "not-yet-valid",
  depth_exceeded: "too-deep",
};

export function standingOf(
  chain: Chain,
  audit: Audit,
  usage: TokenOnRecord["usage"],
  pauses: Pause[],
  now: number,
): Pick<TokenOnRecord, "standing" | "cause"> {
  const revoked = checkRevocation(chain, { revocations: [...audit.revocations.values()] });
  if (revoked) return { standing: "revoked", cause: revoked.message };
  const ended = decideToken(chain, {}, { roots: [chain.root] }, {}, now);
  const standing = ENDED[ended?.code ?? ""];
  if (standing) return { standing, cause: ended?.message.replace(/, and .*clock.*/, "") };
  if ((remainingOf(chain, usage ?? new Map()).uses ?? 1) <= 0)
    return { standing: "used-up", cause: "all its uses are spent" };
  const paused = checkPauses(pauses, keysOf(chain), [chain.root]);
  return paused ? { standing: "paused", cause: paused.message } : { standing: "live" };
}

/** After the run: every token on record, or those that run through one key. */
export async function tokensOnRecord(
  audit: Audit,
  { logs }: AuditResult,
  now: number,
  key?: Did,
): Promise<TokenOnRecord[]> {
  const found = new Map<string, TokenOnRecord>();
  for (const { chain: whole, log: first, seq } of [...audit.scratch.tokensThrough(key)]) {
    // What a token has spent is known best to the log that reaches furthest.
    const shared = logs[first]?.shared;
    const log = shared && seq >= shared.from && seq <= shared.to ? shared.log : first;
    const { verified = 0, records } = logs[log] ?? {};
    if (seq > verified) continue;
    const sheet = verified === records ? new FactSheet(audit.scratch.factsOf(log)) : undefined;
    // A link on the way to a recorded token is a token too, even if no record holds it alone.
    const from = whole.links.findIndex(({ issuer, delegate }) => !key || issuer === key || delegate === key);
    for (const link of whole.links.slice(from).filter(({ id }) => !found.has(id))) {
      const chain = link === whole.leaf ? whole : openToken(link.token);
      const [usage, pauses = []] = sheet ? [await usageOf(chain, sheet), await pausesOf(keysOf(chain), sheet)] : [];
      found.set(link.id, { chain, usage, ...standingOf(chain, audit, usage, pauses, now) });
    }
  }
  return [...found.values()];
}

export interface ListedToken extends Omit<TokenOnRecord, "standing"> {
  readonly standing: Standing | "root-retired";
  /** Whether it can be used at this gate now, or will be once it starts or is resumed. */
  readonly isLive: boolean;
}

/** Runs the audit, and gives its tokens in the order in which they were recorded. */
export async function tokensOf(audit: Audit, now: number): Promise<{ result: AuditResult; tokens: ListedToken[] }> {
  audit.rewind();
  const result = await audit.run();
  const { terms } = audit.recorders.rootSet;
  const tokens = (await tokensOnRecord(audit, result, now)).map((token): ListedToken => {
    const isLive = ["live", "not-yet-valid", "paused"].includes(token.standing);
    const isOver = terms?.some(
      ({ key, role, until }) => key === token.chain.root && role === "root" && until !== undefined,
    );
    const retired = isLive && isOver ? checkTrust(token.chain, { roots: [token.chain.root], terms }, now) : undefined;
    return retired
      ? { ...token, standing: "root-retired", cause: retired.message, isLive: false }
      : { ...token, isLive };
  });
  return { result, tokens };
}
