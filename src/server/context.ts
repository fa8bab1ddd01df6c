/** All that a route may use. */

import { Refusal } from "../core/base/refusal.js";
import { toRefusal } from "../core/base/usage.js";
import { type Did, toDid } from "../core/crypto/identity.js";
import { isInTerm, isRootAt, type Role, type RootSet, type Term } from "../core/crypto/terms.js";
import { isKeyRevoked } from "../core/statements/revocation.js";
import { allRevoked, DEFAULT_MAX_AGE, decideToken } from "../core/verify/decide.js";
import { Gate } from "../gate/gate.js";
import type { GateOptions } from "../gate/options.js";
import { revocationsOf } from "../ledger/facts/facts.js";
import { FactSheet } from "../ledger/facts/sheet.js";
import type { LedgerAccess } from "../oversight/recording.js";
import { Standing, type Trusted } from "../oversight/standing.js";
import { TokenRequests, type WaitingRequest } from "../oversight/token-requests.js";
import { WaitingList } from "../oversight/waiting-list.js";
import { type LedgerProbe, probeOf } from "./ledger-probe.js";
import { LedgerSpace } from "./ledger-space.js";
import { UsedLogins } from "./login.js";

/** The keys of a trust file, as `parseTrustFile` gives them. */
export interface Team {
  readonly keys: readonly { readonly did: Did; readonly roles: readonly Role[] }[];
  readonly terms?: readonly Term[];
}

export interface ContextOptions extends Omit<GateOptions, "keeps" | "clock"> {
  /** Says who the auditors and the other recorders are. It is asked on every request that needs to know. */
  readonly team?: () => Promise<Team | undefined>;
  readonly onTokenRequest?: (request: WaitingRequest) => void;
}

/** A trust file that cannot be used is the gate's fault, whatever is wrong with it, and never the sender's. */
function ownFault<T>(read: (() => Promise<T>) | undefined): (() => Promise<T>) | undefined {
  const fail = (error: unknown): never => {
    const { message, details } = toRefusal(error);
    throw new Refusal("unreadable", message, details);
  };
  return read && (() => read().catch(fail));
}

export class Context {
  readonly gate: Gate;
  readonly space: LedgerSpace;
  readonly standing: Standing;
  readonly waiting: WaitingList;
  readonly logins: UsedLogins;
  readonly probe: LedgerProbe;

  readonly options: ContextOptions;

  constructor(given: ContextOptions) {
    const options = { ...given, trust: ownFault(given.trust), team: ownFault(given.team) };
    const { team: _team, onTokenRequest: _told, ...forGate } = options;
    this.options = options;
    this.logins = new UsedLogins(options.ledger);
    this.probe = probeOf(options.ledger);
    this.space = new LedgerSpace(
      options.maxAge ?? DEFAULT_MAX_AGE,
      (chain) => decideToken(chain, {}, { roots: [chain.root] }, {}, Date.now()) !== undefined,
    );
    this.gate = new Gate({ ...forGate, keeps: (...call) => this.space.keepsCall(...call) });
    this.waiting = new WaitingList(options.ledger);
    this.standing = new Standing(options.ledger, options.recorder.did);
  }

  async rootSet(): Promise<RootSet> {
    const trusted = await this.options.trust?.();
    return {
      roots: [...new Set([...this.options.roots, ...(trusted?.roots ?? [])].map(toDid))],
      terms: trusted?.terms,
    };
  }

  async trusted(): Promise<Trusted> {
    return { ...(await this.rootSet()), others: (await this.options.team?.())?.keys.map(({ did }) => did) ?? [] };
  }

  async access(): Promise<LedgerAccess> {
    return { ledger: this.options.ledger, recorder: this.options.recorder, ...(await this.rootSet()) };
  }

  async tokenRequests(): Promise<TokenRequests> {
    return new TokenRequests(await this.access(), await this.trusted(), this.options.lists?.());
  }

  /** Whether a key has one of these roles now, and was not revoked by itself or by a root. */
  async hasRole(key: Did, roles: readonly Role[]): Promise<boolean> {
    const set = await this.rootSet();
    const team = await this.options.team?.();
    const now = Date.now();
    const has = (role: Role): boolean =>
      role === "root"
        ? isRootAt(set, key, now)
        : team?.keys.some(({ did, roles }) => did === key && roles.includes(role)) === true &&
          isInTerm(team.terms, role, key, now);
    return roles.some(has) && !(await this.isRevoked(key, set));
  }

  async isRevoked(key: Did, { roots }: RootSet): Promise<boolean> {
    const revocations = await revocationsOf([key], new FactSheet(this.options.ledger));
    const revoked = allRevoked({ revocations, lists: this.options.lists?.() });
    return roots.some((root) => isKeyRevoked(key, root, revoked));
  }
}
