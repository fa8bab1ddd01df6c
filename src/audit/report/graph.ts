/**
 * Works out who delegated to whom. When there are too many links to show, it keeps those that were revoked, often
 * refused or often used, and the links above them.
 */

import { checkRevocation, type Revocation } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { openToken } from "../../core/verify/authenticate.js";
import type { TempStore } from "../check/temp-store.js";

export const LINKS_SHOWN = 100;
/** This many links fit on a sheet of paper. */
export const LINKS_DRAWN = 14;

export interface Calls {
  readonly allowed: number;
  /** The number of calls that were refused, needed a human, or could not be decided. */
  readonly stopped: number;
}

/** The last link of `chain`, with the calls that its holder made under it. */
export interface GraphLink extends Calls {
  readonly chain: Chain;
  /** Says why the link no longer holds, if it, a link above it or one of their keys was revoked. */
  readonly revoked: string | undefined;
}

export interface Graph {
  /** The most notable links come first, but a link never comes before its parent. */
  readonly links: readonly GraphLink[];
  readonly total: number;
}

export const CALL_COUNTS =
  "total(verdict = 'allowed') AS allowed, total(verdict NOT IN ('allowed', 'observed')) AS stopped";

/**
 * Takes links alternately from the most refused and the most used, so that neither group crowds out the other. A few
 * revoked links come before both.
 */
const CANDIDATES = `
  WITH weighed AS (
    SELECT id, links.token, number, min(seq) AS seq, ifnull(allowed, 0) AS allowed, ifnull(stopped, 0) AS stopped,
      id IN revoked OR holder IN revoked AS named
    FROM links LEFT JOIN used ON used.token = id GROUP BY id),
  ranked AS (
    SELECT *, row_number() OVER (ORDER BY named DESC, allowed + stopped DESC, seq DESC) AS by_revocation,
      row_number() OVER (ORDER BY stopped DESC, allowed DESC, seq DESC) AS by_refusal,
      row_number() OVER (ORDER BY allowed DESC, seq DESC) AS by_use FROM weighed)
  SELECT token, number FROM ranked
  ORDER BY named AND by_revocation <= ? DESC, min(by_refusal, by_use, iif(named, by_revocation, by_use)), id LIMIT ?`;

function upTo(chain: Chain, number: number): Chain {
  const link = chain.links[number - 1];
  return link && link !== chain.leaf ? openToken(link.token) : chain;
}

export function graphOf(scratch: TempStore, revocations: readonly Revocation[]): Graph {
  scratch.exec(`
    CREATE TABLE revoked (subject TEXT PRIMARY KEY);
    CREATE TABLE used (token TEXT PRIMARY KEY, allowed INTEGER, stopped INTEGER);
    INSERT INTO used SELECT token, ${CALL_COUNTS} FROM noted WHERE kind = 'action' AND token NOTNULL GROUP BY token`);
  for (const { payload } of revocations) scratch.run("INSERT OR IGNORE INTO revoked VALUES (?)", payload.subject);
  const chosen = new Map<string, Chain>();
  for (const { token, number } of scratch.each<{ token: string; number: number }>(
    CANDIDATES,
    LINKS_DRAWN / 2,
    LINKS_SHOWN,
  )) {
    const chain = scratch.chain(token) as Chain;
    const added = chain.links.slice(0, number).filter(({ id }) => !chosen.has(id));
    if (chosen.size + added.length > LINKS_SHOWN) continue;
    for (const link of added) chosen.set(link.id, upTo(chain, link.number));
  }
  const links = [...chosen.values()].map((chain) => ({
    chain,
    revoked: checkRevocation(chain, { revocations })?.message,
    allowed: 0,
    stopped: 0,
    ...scratch.first<Calls>("SELECT allowed, stopped FROM used WHERE token = ?", chain.leaf.id),
  }));
  return {
    links,
    total: scratch.first<{ total: number }>("SELECT count(DISTINCT id) AS total FROM links")?.total ?? 0,
  };
}
