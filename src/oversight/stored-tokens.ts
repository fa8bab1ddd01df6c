/** Finding the tokens that a ledger holds. */

import type { Did } from "../core/crypto/identity.js";
import type { Chain } from "../core/token/chain.js";
import { sourcesOf } from "../core/token/named.js";
import { openToken } from "../core/verify/authenticate.js";
import { FACT } from "../ledger/facts/keys.js";
import type { FactSheet } from "../ledger/facts/sheet.js";
import { type Ledger, lineAt } from "../ledger/ledger.js";
import { isKind, openRecord } from "../ledger/records/record.js";

function tokenIn(line: string): Chain | undefined {
  const record = openRecord(line);
  return isKind(record, "grant") ? openToken(record.payload.token) : undefined;
}

export class StoredTokens {
  /** For each link, and each source that a rule names: a record that holds such a token. */
  private byName: Map<string, number> | undefined;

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
    this.byName ??= await this.index();
    return this.at(this.byName.get(link));
  }

  /** Whether a token's rule takes beliefs from this key. */
  async hasSource(key: Did): Promise<boolean> {
    this.byName ??= await this.index();
    return this.byName.has(key);
  }

  /** The tokens whose last link is to this key. It reads every token. */
  async heldBy(key: Did): Promise<Chain[]> {
    const held = [];
    for (const seq of (await this.ledger.factsUnder(FACT.grant(""))).values()) {
      const line = await lineAt(this.ledger, Number(seq));
      const chain = line?.includes(key) ? tokenIn(line) : undefined;
      if (chain?.leaf.delegate === key) held.push(chain);
    }
    return held;
  }

  private async index(): Promise<Map<string, number>> {
    const records = new Map<string, number>();
    for (const seq of [...(await this.ledger.factsUnder(FACT.grant(""))).values()].map(Number)) {
      const chain = await this.at(seq);
      if (!chain) continue;
      for (const { id, peerHash } of chain.links) records.set(id, seq).set(peerHash, seq);
      for (const source of sourcesOf(chain)) records.set(source, seq);
    }
    return records;
  }

  private async at(seq: number | undefined): Promise<Chain | undefined> {
    const line = await lineAt(this.ledger, seq);
    return line ? tokenIn(line) : undefined;
  }
}
