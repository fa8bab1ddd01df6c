/** Whose statements a served gate stores: a trusted key's, and those of a key that a trusted chain holds or names. */

import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../core/base/refusal.js";
import type { Did } from "../core/crypto/identity.js";
import type { Signed } from "../core/crypto/statement.js";
import { isRootAt, type RootSet } from "../core/crypto/terms.js";
import { APPROVAL } from "../core/statements/approval.js";
import { isKeyRevoked, mayRevokeLink, REVOCATION } from "../core/statements/revocation.js";
import { type Chain, keysOf } from "../core/token/chain.js";
import { approversOf, sourcesOf } from "../core/token/named.js";
import { openToken } from "../core/verify/authenticate.js";
import { decideToken } from "../core/verify/decide.js";
import { whoMayAnswer } from "../core/verify/weigh-approvals.js";
import { revocationsOf, standingOf } from "../ledger/facts/facts.js";
import { freezesFor, kernelInForce } from "../ledger/facts/kernel-in-force.js";
import { FACT } from "../ledger/facts/keys.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { Ledger } from "../ledger/ledger.js";
import { kindOfStatement } from "./recording.js";
import { StoredTokens } from "./stored-tokens.js";

export interface Trusted extends RootSet {
  /** The other keys that the gate's trust file names. */
  readonly others: readonly Did[];
}

/** `chain` is the token that gives the signer its authority, if one does. */
export type Authority = { readonly chain?: Chain };

/** A stranger can ask for a search of the ledger's tokens, so new ones are looked for at most this often. */
const SEARCH_EVERY = 250;

const RULES = {
  revocation:
    "a key may revoke itself, and a link of a trusted chain that it holds or is above; a source that such a chain names may revoke a key in its beliefs; a root may revoke any",
  approval: "only the root of a trusted chain may answer a call, or an approver that the chain names",
  assessment: "only a mediator that the gate's kernel names may assess a call",
  pause: "only a root or the recorder may pause",
  resume: "only a root may resume",
};

export class Standing {
  /** For each link and each key in a stored token: the id of that token's last link. */
  private readonly named = new Map<string, string>();
  private readonly indexed = new Set<string>();
  private search: Promise<void> | undefined;
  private searchedAt = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly recorder: Did,
  ) {}

  /** Throws unless the statement's signer has a say here. `sent` is a token that came with it. */
  async check(signed: Signed, sent: Chain | undefined, trusted: Trusted): Promise<Authority> {
    const kind = kindOfStatement(signed);
    const { signer } = signed;
    const sheet = new FactSheet(this.ledger);
    const isRoot = isRootAt(trusted, signer, Date.now());
    const through = async (name: string, grants: (chain: Chain) => boolean): Promise<Authority | undefined> => {
      const gives = (chain: Chain | undefined): boolean =>
        !!chain && trusted.roots.includes(chain.root) && grants(chain);
      const chain = gives(sent) ? sent : isRoot ? undefined : await this.tokenWith(name);
      return gives(chain) ? { chain } : undefined;
    };
    const mediates = async (): Promise<boolean> =>
      (await kernelInForce(await freezesFor(this.recorder, sheet)))?.mediation?.mediators.includes(signer) === true;

    let authority: Authority | boolean | undefined;
    if (kind === "revocation") {
      const { subject } = REVOCATION.read(signed).payload;
      const isKnown = [this.recorder, ...trusted.roots, ...trusted.others].includes(signer);
      if (subject === signer)
        authority =
          isKnown || (await mediates()) || (await through(signer, (chain) => namedBy(chain).includes(signer)));
      else if (subject.startsWith("did:"))
        authority =
          trusted.roots.includes(signer) ||
          (await through(asSource(signer), (chain) => sourcesOf(chain).includes(signer)));
      else authority = await through(subject, (chain) => mayRevoke(signer, chain, subject));
    } else if (kind === "approval") {
      const { token, action } = APPROVAL.read(signed).payload;
      authority = await through(
        token,
        (chain) => chain.leaf.id === token && whoMayAnswer({ chain, invocation: { action } }).has(signer),
      );
    } else authority = kind === "assessment" ? await mediates() : kind === "pause" && signer === this.recorder;

    if (authority || isRoot) return typeof authority === "object" ? authority : {};
    throw new Refusal("not_authorised", `the gate does not store this ${kind} from ${signer}: ${RULES[kind]}`);
  }

  /**
   * Whether a key or its chain is revoked, expired or retired. It may still speak, but it is trusted no longer. Links
   * below the key's own do not count, so that nobody can keep those above from revoking.
   */
  async hasLapsed(signer: Did, authority: Authority, trusted: Trusted): Promise<boolean> {
    const sheet = new FactSheet(this.ledger);
    const now = Date.now();
    const { roots, terms } = trusted;
    const revocations = await revocationsOf([signer], sheet);
    if (roots.some((root) => isKeyRevoked(signer, root, { revocations }))) return true;
    if (roots.includes(signer)) return !isRootAt(trusted, signer, now);
    if (!authority.chain) return false;
    const own = authority.chain.links.find(({ delegate }) => delegate === signer);
    const chain = own ? openToken(own.token) : authority.chain;
    const { revocations: against } = await standingOf(chain, sheet);
    return decideToken(chain, {}, { roots, terms }, { revocations: against }, now) !== undefined;
  }

  private async tokenWith(name: string): Promise<Chain | undefined> {
    const stored = (leaf: string): Promise<Chain | undefined> =>
      new StoredTokens(this.ledger, new FactSheet(this.ledger)).endingIn(leaf);
    const direct = await stored(name);
    if (direct) return direct;
    if (!this.named.has(name)) {
      this.search ??= this.index();
      await this.search;
    }
    const leaf = this.named.get(name);
    return leaf === undefined ? undefined : stored(leaf);
  }

  private async index(): Promise<void> {
    try {
      await sleep(Math.max(0, this.searchedAt + SEARCH_EVERY - performance.now()));
      const prefix = FACT.grant("");
      const tokens = new StoredTokens(this.ledger, new FactSheet(this.ledger));
      for (const key of (await this.ledger.factsUnder(prefix)).keys()) {
        const chain = this.indexed.has(key) ? undefined : await tokens.endingIn(key.slice(prefix.length));
        if (!chain) continue;
        const links = chain.links.flatMap(({ id, peerHash }) => [id, peerHash]);
        for (const name of [...namedBy(chain), ...sourcesOf(chain).map(asSource), ...links])
          this.named.set(name, chain.leaf.id);
        this.indexed.add(key);
      }
    } finally {
      this.search = undefined;
      this.searchedAt = performance.now();
    }
  }
}

function namedBy(chain: Chain): Did[] {
  return [...keysOf(chain), ...approversOf(chain), ...sourcesOf(chain)];
}

/** A source is looked up under a name of its own, since another token may name the same key in another way. */
const asSource = (key: Did): string => `source ${key}`;

function mayRevoke(signer: Did, chain: Chain, subject: string): boolean {
  const link = chain.links.find(({ id, peerHash }) => id === subject || peerHash === subject);
  return link !== undefined && mayRevokeLink(signer, chain, link);
}
