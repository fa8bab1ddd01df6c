/** Who signed a request to read. Keys are the only login. */

import * as v from "valibot";
import { recent } from "../core/base/recent.js";
import { Refusal } from "../core/base/refusal.js";
import { clockReading, formatDuration, formatTime, instant, MILLISECONDS } from "../core/base/time.js";
import { type Did, didOf } from "../core/crypto/identity.js";
import { anyObject } from "../core/json/shape.js";
import type { JsonObject } from "../core/json/value.js";
import { PROTOCOL, REQUEST, SESSION } from "../gate/remote/protocol.js";
import { FACT } from "../ledger/facts/keys.js";
import type { Ledger } from "../ledger/ledger.js";

export const loginFields = { request: anyObject, session: v.optional(anyObject) };

export interface Login {
  readonly key: Did;
  readonly query: JsonObject;
  /** The request's own id. */
  readonly id: string;
  readonly signedAt: number;
}

const refuse = (fault: string): Refusal => new Refusal("not_authorised", `the signed request ${fault}`);

export function openLogin(
  fields: { request: unknown; session?: unknown },
  gate: Did,
  route: string,
  now: number,
): Login {
  const { id, signer, signedAt, payload } = REQUEST.open(fields.request);
  if (payload.gate !== gate) throw refuse("is for another gate");
  if (payload.route !== route) throw refuse("is for another route");
  if (!(Math.abs(now - signedAt) <= PROTOCOL.requestAge)) {
    const message = `the signed request's time is more than ${formatDuration(PROTOCOL.requestAge)} from the gate's: it is dated ${formatTime(signedAt)}, and ${clockReading(now, "the gate's")}`;
    throw new Refusal(signedAt > now ? "dated_ahead" : "too_old", message, { hint: "check both clocks" });
  }
  if (fields.session === undefined) return { id, signedAt, key: signer, query: payload.query };
  const session = SESSION.open(fields.session);
  const left = instant(session.payload.expires_at) - now;
  if (session.payload.gate !== gate || didOf(session.payload.key) !== signer) throw refuse("is not of that session");
  if (!(left >= 0 && left <= PROTOCOL.sessionLife + PROTOCOL.requestAge))
    throw refuse(`has a session that is over, or lasts more than ${formatDuration(PROTOCOL.sessionLife)}`);
  return { id, signedAt, key: session.signer, query: payload.query };
}

const replayed = (): Refusal => new Refusal("replayed", "this signed request was already used");

/** Long past a request's own life, since the clocks of servers on one ledger may differ. */
const KEPT = 10 * MILLISECONDS.m;

/** Signed requests that were answered. Any key can sign one, so those of keys with a role are remembered apart. */
export class UsedLogins {
  private readonly ofRoles = recent<string, true>(2 ** 18);
  private readonly ofOthers = recent<string, true>(2 ** 17);
  private sweptAt = 0;

  constructor(private readonly ledger: Ledger) {}

  /** Spends it at this server, which costs a stranger's request no write. */
  spend({ id }: Login, hasRole: boolean): void {
    if (this.ofRoles.has(id) || this.ofOthers.has(id)) throw replayed();
    (hasRole ? this.ofRoles : this.ofOthers).set(id, true);
  }

  /** Spends it at every server of the ledger, and past a restart. This comes before any of the log is given out. */
  async spendInLedger({ id, signedAt }: Login): Promise<void> {
    const key = FACT.answered(signedAt, id);
    const isNew = await this.ledger.write(async (writer) => {
      if ((await writer.facts([key])).size > 0) return false;
      const changes = new Map<string, string | null>([[key, "true"]]);
      const now = Date.now();
      if (now - this.sweptAt > MILLISECONDS.m) {
        this.sweptAt = now;
        for (const old of (await writer.factsUnder(FACT.answered(""))).keys())
          if (now - Number(old.split(":")[1]) > KEPT) changes.set(old, null);
      }
      await writer.append([], changes);
      return true;
    });
    if (!isNew) throw replayed();
  }
}
