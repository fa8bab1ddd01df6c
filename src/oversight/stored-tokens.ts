/** Finding the tokens that a ledger holds. */

import type { Chain } from "../core/token/chain.js";
import { openToken } from "../core/verify/authenticate.js";
import { FACT } from "../ledger/facts/keys.js";
import type { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, lineAt } from "../ledger/ledger.js";
import { isKind, openRecord } from "../ledger/records/record.js";

export class StoredTokens {
  private byLink: Map<string, number> | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly sheet: FactSheet,
  ) {}

  /** The token whose last link has this id. */
  async endingIn(link: string): Promise<Chain | undefined> {
    return this.at(await this.sheet.read(FACT.grant(link)));
  }

  /** A token with this link anywhere in it. The first search that needs to reads every token. */
  async including(link: string): Promise<Chain | undefined> {
    const direct = await this.endingIn(link);
    if (direct) return direct;
    this.byLink ??= await this.index();
    return this.at(this.byLink.get(link));
  }

  private async index(): Promise<Map<string, number>> {
    const records = new Map<string, number>();
    for (const seq of [...(await this.ledger.factsUnder(FACT.grant(""))).values()].map(Number)) {
      for (const { id, peerHash } of (await this.at(seq))?.links ?? []) records.set(id, seq).set(peerHash, seq);
    }
    return records;
  }

  private async at(seq: number | undefined): Promise<Chain | undefined> {
    const line = await lineAt(this.ledger, seq);
    const record = line && openRecord(line);
    return record && isKind(record, "grant") ? openToken(record.payload.token) : undefined;
  }
}
