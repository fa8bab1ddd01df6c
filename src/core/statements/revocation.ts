/**
 * This folder has each kind of signed statement besides a token's link.
 *
 * Revocations, and who may make them. Anyone can sign one; it affects only a chain in which its signer may revoke.
 */
import * as v from "valibot";
import { closedOptions } from "../base/options.js";
import { clip, Refusal } from "../base/refusal.js";
import { formatTime } from "../base/time.js";
import { sha256 } from "../crypto/hash.js";
import { type AnySigner, type Did, generateSeed, toDid } from "../crypto/identity.js";
import { type SignedBy, whenSigned } from "../crypto/signing.js";
import { reasonHash, type Signed, statementType } from "../crypto/statement.js";
import { toJson } from "../json/input.js";
import { shaped, text, time, whole } from "../json/shape.js";
import { type Chain, keysOf, type Link, pointAt } from "../token/chain.js";

const AS_SIGNED = statementType("revocation/1", {
  subject: text(/^(?:[0-9a-f]{64}|did:agent:[0-9a-f]{32})$/, "a link id or a DID"),
  reason: v.optional(v.string()),
  compromised_at: v.optional(time),
  /** For a recorder's key: its records before this one, in this ledger, still stand. */
  records_from: v.optional(v.strictObject({ ledger: v.string(), seq: whole })),
});

export type Revocation = ReturnType<typeof AS_SIGNED.open>;

/** Puts the reason's text in the place of its hash. A copy that came without the text has no reason. */
function withReason(revocation: Revocation): Revocation {
  const { payload, wire } = revocation;
  if (!/^private:[0-9a-f]{64}$/.test(payload.reason ?? "")) return revocation;
  return { ...revocation, payload: { ...payload, reason: wire.reason?.text } } as Revocation;
}

/** A revocation signs only its reason's hash, so that it can be published without the reason. */
export const REVOCATION: typeof AS_SIGNED = {
  type: AS_SIGNED.type,
  read: (signed) => withReason(AS_SIGNED.read(signed)),
  open: (value) => withReason(AS_SIGNED.open(value)),
  sign(signer, fields, now) {
    if (fields.reason === undefined) return AS_SIGNED.sign(signer, fields, now);
    const reason = { text: shaped(v.string(), toJson(fields.reason), "reason"), salt: sha256(generateSeed()) };
    return whenSigned(AS_SIGNED.sign(signer, { ...fields, reason: reasonHash(reason) }, now), (signed: Revocation) =>
      withReason({ ...signed, wire: { ...signed.wire, reason } } as Revocation),
    );
  },
};

/** What is known to be revoked. */
export interface Revoked {
  /** Signed revocations, each of which counts only if its signer may make it. */
  readonly revocations?: readonly Revocation[];
  /** The verifier's own list. It is asked about each link's id and, where that differs, its peer hash. */
  readonly isRevoked?: (id: string) => boolean;
}

/** The same, with whole lists, which may be long. */
export interface RevokedOrListed extends Revoked {
  readonly lists?: readonly { readonly revocations: readonly Revocation[] }[];
}

const indexes = new WeakMap<readonly Revocation[], { size: number; bySubject: Map<string, Revocation[]> }>();

/** A list's revocations that name this subject. The list is indexed once, so its length costs a call nothing. */
export function listedAgainst(subject: string, list: readonly Revocation[]): readonly Revocation[] {
  let index = indexes.get(list);
  if (index?.size !== list.length) {
    index = { size: list.length, bySubject: new Map() };
    for (const revocation of list) {
      const { subject: named } = revocation.payload;
      index.bySubject.get(named)?.push(revocation) ?? index.bySubject.set(named, [revocation]);
    }
    indexes.set(list, index);
  }
  return index.bySubject.get(subject) ?? [];
}

/** The first revocation that names one of these subjects and counts. */
function findAgainst(
  subjects: readonly string[],
  { revocations = [], lists = [] }: RevokedOrListed,
  counts: (revocation: Revocation) => boolean,
): Revocation | undefined {
  let found = revocations.find((revocation) => subjects.includes(revocation.payload.subject) && counts(revocation));
  for (const list of lists)
    for (const subject of subjects) found ??= listedAgainst(subject, list.revocations).find(counts);
  return found;
}

/** A link may be revoked by its holder, its issuer or any issuer above it. */
export function mayRevokeLink(signer: Did, chain: Chain, link: Link): boolean {
  return signer === link.delegate || chain.links.slice(0, link.number).some(({ issuer }) => issuer === signer);
}

/** A key may be revoked by itself, or by the root of the chain that is being verified. */
export function revokesKey({ signer, payload }: Revocation, key: Did, root: Did): boolean {
  return payload.subject === key && (signer === key || signer === root);
}

export function isKeyRevoked(key: Did, root: Did, revoked: RevokedOrListed): boolean {
  return findAgainst([key], revoked, (revocation) => revokesKey(revocation, key, root)) !== undefined;
}

/** Whether a revocation brings down this chain. */
export function revokesChain(revocation: Revocation, chain: Chain): boolean {
  return checkRevocation(chain, { revocations: [revocation] }) !== undefined;
}

function cause({ signer, signedAt, payload: { reason } }: Signed<{ reason?: string }>): string {
  return `revoked by ${signer} at ${formatTime(signedAt)}${reason ? `: ${clip(reason)}` : ""}`;
}

/** Step 7. */
export function checkRevocation(chain: Chain, revoked: RevokedOrListed): Refusal | undefined {
  const { revocations = [], lists = [], isRevoked } = revoked;
  const isAnySigned = revocations.length + lists.length > 0;
  const hint = "ask for a new token";
  for (const link of chain.links) {
    const signed =
      isAnySigned && findAgainst([link.id, link.peerHash], revoked, ({ signer }) => mayRevokeLink(signer, chain, link));
    if (signed || (isRevoked && (isRevoked(link.id) || (link.peerHash !== link.id && isRevoked(link.peerHash))))) {
      const message = `link ${link.id} was ${signed ? cause(signed) : "revoked"}`;
      return new Refusal("link_revoked", message, { link: pointAt(link), hint });
    }
  }
  for (const key of isAnySigned ? keysOf(chain) : []) {
    const signed = findAgainst([key], revoked, (revocation) => revokesKey(revocation, key, chain.root));
    if (signed) return new Refusal("key_revoked", `key ${key} was ${cause(signed)}`, { hint });
  }
  return undefined;
}

type LinkRevocationOptions = { now: number; reason?: string; link?: number };

const checkLinkOptions = closedOptions<LinkRevocationOptions>("a revocation's options", {
  now: "any",
  reason: "any",
  link: "any",
});

/** Revokes a token's last link, or the link of that number. Refuses to sign a revocation that would have no effect. */
export function revokeLink<S extends AnySigner>(
  signer: S,
  chain: Chain,
  options: LinkRevocationOptions,
): SignedBy<S, Revocation> {
  checkLinkOptions(options);
  const link = chain.links[(options.link ?? chain.leaf.number) - 1];
  if (!link) throw new Refusal("usage", `the token has links 1 to ${chain.leaf.number}`);
  if (!mayRevokeLink(signer.did, chain, link)) {
    throw new Refusal(
      "not_authorised",
      `${signer.did} may not revoke link ${link.number}, so its revocation would have no effect`,
      {
        link: pointAt(link),
        hint: "a link is revoked by its issuer, an issuer above it, or its holder",
      },
    );
  }
  return REVOCATION.sign(signer, { subject: link.id, reason: options.reason }, options.now);
}

export interface KeyRevocationOptions {
  readonly now: number;
  readonly reason?: string;
  /** Since when others may have held the key. An audit believes it only from a root. */
  readonly compromisedAt?: number;
  readonly recordsFrom?: { readonly ledger: string; readonly seq: number };
}

const checkKeyOptions = closedOptions<KeyRevocationOptions>("a revocation's options", {
  now: "any",
  reason: "any",
  compromisedAt: "any",
  recordsFrom: "any",
});

export function revokeKey<S extends AnySigner>(
  signer: S,
  subject: string,
  options: KeyRevocationOptions,
): SignedBy<S, Revocation> {
  checkKeyOptions(options);
  const { now, reason, compromisedAt, recordsFrom } = options;
  const compromised_at = compromisedAt === undefined ? undefined : formatTime(compromisedAt);
  return REVOCATION.sign(signer, { subject: toDid(subject), reason, compromised_at, records_from: recordsFrom }, now);
}
