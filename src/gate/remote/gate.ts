/** A served gate, behind the interface that every guard uses. The verdict is the gate's; this side can only add a refusal. */

import { randomBytes } from "node:crypto";
import { closedOptions } from "../../core/base/options.js";
import { recent } from "../../core/base/recent.js";
import { attempt, caught, clip, graver, Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { sha256 } from "../../core/crypto/hash.js";
import { type AnySigner, type Did, toDid } from "../../core/crypto/identity.js";
import type { RootSet } from "../../core/crypto/terms.js";
import { documentText } from "../../core/json/input.js";
import { parseJson } from "../../core/json/parse.js";
import type { JsonObject } from "../../core/json/value.js";
import { jsonEqual } from "../../core/json/write.js";
import type { Denial } from "../../core/kernel/policy.js";
import type { Authenticated } from "../../core/statements/proof.js";
import { checkRevocation } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { claimedKind } from "../../core/token/wire.js";
import { authenticate } from "../../core/verify/authenticate.js";
import { allRevoked, checkLists, checkTrust } from "../../core/verify/decide.js";
import { checkCallFields } from "../../core/verify/inputs.js";
import { underOwnRoot } from "../../core/verify/own-root.js";
import {
  type Admission,
  type Attempt,
  checkAttempt,
  checkOutcome,
  checkUnsignedCall,
  type Gatekeeper,
  hearGuard,
  type Outcome,
  type Refused,
  type UnsignedAdmission,
  type UnsignedCall,
} from "../gatekeeper.js";
import type { GateOptions } from "../options.js";
import { type Outside, outsideRevocations } from "../outside-revocations.js";
import type { TokenStanding } from "../token-standing.js";
import { type Answer, type ConnectionOptions, GateConnection } from "./connection.js";
import { PROTOCOL, proofText, type RefusalWire, refusalOf } from "./protocol.js";

/** Roots, lists and a maximum age are checks of the caller's own, on top of the gate's. */
export type RemoteGateOptions = ConnectionOptions &
  Partial<Pick<GateOptions, "roots" | "trust" | "audience" | "maxAge" | "lists" | "revokedIds" | "requireSealed">>;

const checkOptions = closedOptions<RemoteGateOptions>("the gate's options", {
  url: "any",
  gateKey: "any",
  reader: "any",
  timeout: "any",
  roots: "list",
  trust: "any",
  audience: "any",
  maxAge: "any",
  lists: "any",
  revokedIds: "list",
  requireSealed: "any",
});

type Verdict = { readonly record: number; readonly observed?: RefusalWire };

const newTicket = (): string => randomBytes(32).toString("hex");

const briefly = (refusal: Refusal): JsonObject => ({ code: refusal.code, message: clip(refusal.message, 1000) });

export class RemoteGate implements Gatekeeper {
  readonly connection: GateConnection;
  private readonly outside: () => Outside;
  /** By record: the tickets of the calls that are running. */
  private readonly tickets = recent<number, string>(65_536);
  /** For each holder that asks how its token stands: a connection with that key's session. */
  private readonly holders = recent<Did, GateConnection>(64);
  /** With the root known, a chain that was seen before is not opened again. */
  private lastRoot: Did | undefined;

  /** `shared` is a connection to the same gate, to use in place of a new one. */
  constructor(
    private readonly options: RemoteGateOptions,
    shared?: GateConnection,
  ) {
    checkOptions(options);
    const { url, gateKey, reader, timeout } = options;
    this.connection = shared ?? new GateConnection({ url, gateKey, reader, timeout });
    this.outside = outsideRevocations(() => options.lists?.() ?? [], options.revokedIds ?? []);
  }

  async admit(given: Attempt): Promise<Admission> {
    const admission = await caught(this.present(given));
    return admission instanceof Refusal ? { ok: false, error: admission } : admission;
  }

  /** The request is signed with `reader`, which the gate must trust as a recorder or a root. */
  async admitUnauthenticated(call: UnsignedCall): Promise<UnsignedAdmission> {
    const unfit = checkUnsignedCall(call);
    if (unfit) return { ok: false, error: unfit };
    const { action, args, touches } = call;
    const route = "/v1/unsigned-calls";
    const ticket = newTicket();
    const ask = async (): Promise<Answer<Verdict>> => {
      const { fault, lists } = this.outside();
      const stale = fault ?? checkLists(undefined, await this.ownPolicy([]), { lists }, Date.now());
      if (stale) throw stale;
      return this.connection.send(
        route,
        await this.connection.signed(route, { action, args, touches, ticket: sha256(ticket) }),
      );
    };
    const answer = await caught(ask());
    if (answer instanceof Refusal) return { ok: false, error: answer };
    if (!answer.ok) return refused(answer);
    this.tickets.set(answer.record, ticket);
    return { ok: true, record: answer.record, ticket };
  }

  async recordOutcome(of: number, outcome: Outcome, ticket = this.tickets.get(of)): Promise<number> {
    checkOutcome(outcome);
    if (ticket === undefined) throw usage(`record ${of} is not a call that this client has open`);
    const fields = { ...outcome, status: clip(outcome.status, 200), of, ticket };
    const { record } = await this.connection.ask<Verdict>("/v1/outcomes", fields);
    this.tickets.delete(of);
    return record;
  }

  /** How a token stands now, at the gate and under this side's own checks. It rejects if the gate does not answer. */
  async standing(chain: Chain, holder: AnySigner): Promise<TokenStanding> {
    const own = await this.ownObjection({ chain });
    const { url, gateKey, timeout } = this.options;
    const connection =
      this.holders.get(holder.did) ?? new GateConnection({ url, gateKey, timeout, reader: async () => holder });
    this.holders.set(holder.did, connection);
    const query = { token: chain.leaf.token, audience: this.options.audience };
    const answer = await caught(connection.read<{ stop: RefusalWire | null; deny: Denial[] }>("/v1/standing", query));
    if (answer instanceof Refusal) {
      // A revocation in this side's own lists holds while the gate is away.
      if (own && own.kind !== "CannotDecide") return { stop: own, deny: [] };
      throw answer;
    }
    const served = answer.stop ? refusalOf(answer.stop) : undefined;
    return { stop: served?.code === "paused" ? (own ?? served) : graver(own, served), deny: answer.deny };
  }

  stopOf(proof: Authenticated): Promise<Refusal | undefined> {
    return stopOf(this.connection, proof);
  }

  private async present(given: Attempt): Promise<Admission> {
    checkAttempt(given);
    const { proof, call = {}, via = "verify", resumes, observe } = given;
    checkCallFields(call);
    const text = proof instanceof Refusal ? proof : attempt(() => documentText(proof));
    const own = text instanceof Refusal ? text : attempt(() => this.authenticate(text));
    const genuine = own instanceof Refusal ? undefined : own;
    const distrust = genuine && (await this.ownObjection(genuine));
    const { objection, touches } = genuine && !distrust ? hearGuard(given, genuine) : { objection: distrust };
    // Text that is not even shaped like a proof may be a secret key, given by mistake, and stays here.
    const isSent = genuine || (typeof text === "string" && attempt(() => claimedKind(parseJson(text))) === "proof");
    const isSigned = genuine && call.args !== undefined && jsonEqual(call.args, genuine.invocation.args);
    const ticket = via === "verify" ? undefined : newTicket();
    const answer = await this.connection.send<Verdict>("/v1/calls", {
      ...(isSent ? { proof: text as string } : { unread: briefly(own as Refusal) }),
      action: call.action,
      args: isSigned ? undefined : call.args,
      via,
      run: given.run,
      objection: objection && briefly(objection),
      resumes,
      observe,
      touches,
      audience: given.audience ?? this.options.audience,
      max_age: given.maxAge ?? this.options.maxAge,
      ticket: ticket && sha256(ticket),
      within: given.deadline === undefined ? undefined : this.timeToDecide(given.deadline),
    });
    // Where the gate refused for this side's reason, the original still has its hint.
    const mine = isSent ? objection : (own as Refusal);
    const original = (wire: RefusalWire): Refusal => (wire.yours && mine) || refusalOf(wire);
    if (!answer.ok) return { ...refused(answer), error: original(answer.error) };
    const { record, observed } = answer;
    if (!genuine || (objection && !observed)) return { ok: false, record, error: objection ?? (own as Refusal) };
    if (ticket) this.tickets.set(record, ticket);
    return { ok: true, record, authenticated: genuine, ticket, ...(observed && { observed: original(observed) }) };
  }

  /** The gate gets less time than this side waits, so that it admits no call whose answer would come too late. */
  private timeToDecide(deadline: number): number {
    const waited = Math.min(deadline - Date.now(), this.options.timeout ?? PROTOCOL.timeout);
    return Math.max(0, Math.floor(0.75 * waited));
  }

  /** Checks every signature. Whether the root is one to trust is for the gate to say. */
  private authenticate(text: string): Authenticated {
    const known = this.lastRoot && attempt(() => authenticate(text, [this.lastRoot as Did]));
    const proof = known && !(known instanceof Refusal) ? known : underOwnRoot(parseJson(text));
    this.lastRoot = proof.chain.root;
    return proof;
  }

  private async ownPolicy(otherwise: readonly Did[]): Promise<RootSet & Pick<GateOptions, "requireSealed">> {
    const { roots = [], trust, requireSealed } = this.options;
    const trusted = await trust?.();
    const named = [...roots, ...(trusted?.roots ?? [])].map(toDid);
    return { roots: named.length > 0 || trusted ? named : otherwise, terms: trusted?.terms, requireSealed };
  }

  private async ownObjection({ chain }: Pick<Authenticated, "chain">): Promise<Refusal | undefined> {
    const policy = await this.ownPolicy([chain.root]);
    const outside = this.outside();
    const now = Date.now();
    const stop = checkTrust(chain, policy, now) ?? checkRevocation(chain, allRevoked(outside));
    return graver(outside.fault ?? checkLists(chain.root, policy, outside, now), stop);
  }
}

function refused({ record, error }: Answer<Verdict> & { ok: false }): Refused {
  return { ok: false, ...(record !== undefined && { record }), error: refusalOf(error) };
}

/** What keeps a call waiting for a human, if anything still does. */
export async function stopOf(connection: GateConnection, proof: Authenticated): Promise<Refusal | undefined> {
  const { stop } = await connection.ask<{ stop: RefusalWire | null }>("/v1/pending", { proof: proofText(proof) });
  return stop ? refusalOf(stop) : undefined;
}
