/** The requests for tokens that a served gate holds. It only keeps them: a root signs each token on its own machine. */

import { Refusal } from "../core/base/refusal.js";
import { MILLISECONDS } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import type { Did } from "../core/crypto/identity.js";
import { parseJson } from "../core/json/parse.js";
import { writeJson } from "../core/json/write.js";
import { checkPauses } from "../core/statements/pause.js";
import { checkRevocation, isKeyRevoked } from "../core/statements/revocation.js";
import type { RevocationList } from "../core/statements/revocation-list.js";
import {
  hashOfWanted,
  isAnswerTo,
  TOKEN_REQUEST,
  type TokenDenial,
  type TokenRequest,
} from "../core/statements/token-request.js";
import type { Chain } from "../core/token/chain.js";
import { nearEnd } from "../core/token/life.js";
import { remainingOf } from "../core/token/remaining.js";
import { rightsOf } from "../core/token/rights.js";
import { pausesOf, revocationsOf, standingOf, usageOf } from "../ledger/facts/facts.js";
import { type Asked, FACT } from "../ledger/facts/keys.js";
import { isWaiting, REQUEST_LIMITS } from "../ledger/facts/requests.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import { recordToken } from "../ledger/records/entries.js";
import { type LedgerAccess, transact } from "./recording.js";
import type { Trusted } from "./standing.js";
import { StoredTokens } from "./stored-tokens.js";

/** What has become of a request. With neither a token nor a denial, it still waits. */
export interface RequestState {
  readonly record: number;
  readonly token?: Chain;
  readonly denial?: string;
  /** For a new request: the denial of the last one for the same thing. */
  readonly deniedBefore?: string;
}

/** A request as a root is shown it. */
export interface WaitingRequest {
  readonly request: TokenRequest;
  readonly record: number;
  /** The last token that a root gave this key, and whether it was revoked. */
  readonly last?: { readonly chain: Chain; readonly isRevoked: boolean };
}

export class TokenRequests {
  constructor(
    private readonly access: LedgerAccess,
    private readonly trusted: Trusted,
    private readonly lists: readonly RevocationList[] = [],
  ) {}

  /**
   * Asking again for the same thing finds the request that waits, or the token that answered it. `held` is the id of a
   * token that the key has already, and wants no longer. `onNew` is told once a new request is on record.
   */
  async ask(
    request: TokenRequest,
    held: string | undefined,
    onNew: (waiting: WaitingRequest) => void,
  ): Promise<RequestState> {
    const { signer: agent, payload, wire } = request;
    const statement = writeJson(wire);
    if (payload.gate !== this.access.recorder.did) throw usage("the request is for another gate");
    if (Buffer.byteLength(statement) > REQUEST_LIMITS.bytes)
      throw new Refusal("too_large", `a request for a token may take ${REQUEST_LIMITS.bytes / 1024} KiB at most`);
    const hash = hashOfWanted(payload);
    const stop = await this.stopOf(agent);
    if (stop) throw stop;
    const last = await this.lastTokenOf(agent);
    if (!last && !this.trusted.others.includes(agent))
      throw new Refusal(
        "not_authorised",
        `${agent} may not ask for a token: the gate's trust file does not name it, and no root has granted to it`,
        {
          topic: "may_not_ask",
        },
      );
    const before = (await this.askedBy(agent)).findLast(({ wanted }) => wanted === hash);
    const token = before?.token && before.token !== held ? await this.tokens().endingIn(before.token) : undefined;
    if (before && token && (await this.serves(token))) return { record: before.record, token };
    // A denial stands for a while, so that whoever comes back for the token hears of it.
    if (before?.deniedAt && Date.now() - before.deniedAt < REQUEST_LIMITS.denial)
      return { record: before.record, denial: before.denial };

    const { record, isNew } = await transact(this.access, async ({ facts, add, now }) => {
      const asked = (await facts.read(FACT.asked(agent))) ?? [];
      const waiting = asked.filter((one) => isWaiting(one, now));
      const same = waiting.find(({ wanted }) => wanted === hash);
      if (same) return { record: same.record, isNew: false };
      const lately = asked.filter(({ time }) => now - time < MILLISECONDS.h);
      if (waiting.length >= REQUEST_LIMITS.waiting || lately.length >= REQUEST_LIMITS.anHour)
        throw new Refusal(
          "not_authorised",
          `a key may have ${REQUEST_LIMITS.waiting} requests waiting, and make ${REQUEST_LIMITS.anHour} in an hour`,
          {
            hint: "have a root answer the ones that wait, or ask later",
          },
        );
      return {
        record: (await add({ kind: "request", agent, statement, last: last?.leaf.id ?? null })).seq,
        isNew: true,
      };
    });
    if (isNew) onNew({ request, record, last: last && (await this.lastAs(last)) });
    return { record, deniedBefore: before?.denial };
  }

  async stateOf(agent: Did, record: number): Promise<RequestState> {
    const asked = (await this.askedBy(agent)).find((one) => one.record === record);
    if (asked?.token) return { record, token: await this.tokens().endingIn(asked.token) };
    if (asked?.denial !== undefined) return { record, denial: asked.denial };
    const stop =
      asked && isWaiting(asked, Date.now())
        ? await this.stopOf(agent)
        : usage(`no request of this key waits in record ${record}`);
    if (stop) throw stop;
    return { record };
  }

  /** Oldest first. Those of a key that is revoked or paused are left out. */
  async waiting(): Promise<WaitingRequest[]> {
    const found: WaitingRequest[] = [];
    for (const text of (await this.access.ledger.factsUnder(FACT.asked(""))).values()) {
      const requests = (JSON.parse(text) as Asked[])
        .filter((one) => isWaiting(one, Date.now()))
        .map(({ record, statement }) => ({ record, request: TOKEN_REQUEST.open(parseJson(statement as string)) }));
      const agent = requests[0]?.request.signer;
      if (!agent || (await this.stopOf(agent))) continue;
      // This reads every token, so it is done once for a key.
      const chain = await this.lastTokenOf(agent);
      const last = chain && (await this.lastAs(chain));
      found.push(...requests.map((one) => ({ ...one, last })));
    }
    return found.sort((a, b) => a.record - b.record);
  }

  /** Records a root's token or its denial, and gives that record's number. The caller has checked that it is a root. */
  async answer(agent: Did, of: number, answer: Chain | TokenDenial): Promise<number> {
    const stop = "links" in answer ? await this.stopOf(agent) : undefined;
    if (stop) throw stop;
    return transact(this.access, async (transaction) => {
      const asked = (await transaction.facts.read(FACT.asked(agent)))?.find(({ record }) => record === of);
      if (!asked || !isWaiting(asked, transaction.now)) throw usage(`the request in record ${of} waits no longer`);
      const request = TOKEN_REQUEST.open(parseJson(asked.statement as string));
      const unasked = (): Refusal => usage(`that is not an answer to the request in record ${of}`);
      const reply = { kind: "reply", of, agent } as const;
      if (!("links" in answer)) {
        if (answer.payload.request !== request.id) throw unasked();
        return (await transaction.add({ ...reply, by: answer.signer, denial: writeJson(answer.wire) })).seq;
      }
      const isNew = (await transaction.facts.read(FACT.grant(answer.leaf.id))) === undefined;
      if (!isNew || !isAnswerTo(request.payload, agent, answer)) throw unasked();
      await recordToken(transaction, answer);
      return (await transaction.add({ ...reply, by: answer.root, token: answer.leaf.id })).seq;
    });
  }

  private sheet(): FactSheet {
    return new FactSheet(this.access.ledger);
  }

  private tokens(): StoredTokens {
    return new StoredTokens(this.access.ledger, this.sheet());
  }

  private async askedBy(agent: Did): Promise<Asked[]> {
    return (await this.sheet().read(FACT.asked(agent))) ?? [];
  }

  private async stopOf(agent: Did): Promise<Refusal | undefined> {
    const { roots, terms } = this.trusted;
    const sheet = this.sheet();
    const revoked = { revocations: await revocationsOf([agent], sheet), lists: this.lists };
    if (roots.some((root) => isKeyRevoked(agent, root, revoked)))
      return new Refusal("key_revoked", `the key ${agent} is revoked`);
    return checkPauses(await pausesOf([agent], sheet), [agent], roots, terms);
  }

  /** A key that no record is about costs no search of the tokens. */
  private async lastTokenOf(agent: Did): Promise<Chain | undefined> {
    if ((await this.access.ledger.records(0, 1, agent)).length === 0) return undefined;
    const direct = (await this.tokens().heldBy(agent)).filter(
      ({ links, root }) => links.length === 1 && this.trusted.roots.includes(root),
    );
    return direct.sort((a, b) => a.leaf.issuedAt - b.leaf.issuedAt).at(-1);
  }

  private async lastAs(chain: Chain): Promise<NonNullable<WaitingRequest["last"]>> {
    const revoked = { ...(await standingOf(chain, this.sheet())), lists: this.lists };
    return { chain, isRevoked: checkRevocation(chain, revoked) !== undefined };
  }

  /** Whether a token is still worth collecting. */
  private async serves(chain: Chain): Promise<boolean> {
    const now = Date.now();
    if (now > (rightsOf(chain).expiresAt ?? now) || nearEnd(chain, now) || !this.trusted.roots.includes(chain.root))
      return false;
    return !(await this.lastAs(chain)).isRevoked && remainingOf(chain, await usageOf(chain, this.sheet())).uses !== 0;
  }
}
