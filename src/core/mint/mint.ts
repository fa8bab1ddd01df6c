/**
 * This folder signs tokens, calls and beliefs.
 *
 * Signing links and invocations. What is signed here is read back by the verifier's own code before it is returned.
 */

import { closedOptions } from "../base/options.js";
import { fromHex } from "../base/platform.js";
import { type Caveat, readCaveat } from "../caveats/index.js";
import { type Opened, signEnvelope } from "../crypto/envelope.js";
import { type AnySigner, toDid } from "../crypto/identity.js";
import { type SignedBy, whenSigned } from "../crypto/signing.js";
import type { Statement } from "../crypto/statement.js";
import { type Document, toJson } from "../json/input.js";
import type { Json } from "../json/value.js";
import { openBelief } from "../statements/belief.js";
import type { Chain } from "../token/chain.js";
import { findWidening } from "../token/compare/narrowing.js";
import { audiencesOf } from "../token/rights.js";
import { type Proof, readProof, type Token } from "../token/wire.js";
import { notHolder, openToken } from "../verify/authenticate.js";
import { checkSpelling } from "./meant.js";

export interface LinkOptions {
  /** The delegate, as a DID or a hex public key. */
  readonly to: string;
  readonly caveats: readonly Caveat[];
  readonly now: number;
  /** How the issuer's key is written. The Rust peer reads `bytes`, the default, and the TypeScript peer `hex`. */
  readonly keyEncoding?: "bytes" | "hex";
}

const checkLinkOptions = closedOptions<LinkOptions>("a link's options", {
  to: "any",
  caveats: "list",
  now: "any",
  keyEncoding: "any",
});

function signLink<S extends AnySigner>(issuer: S, parent: Chain | undefined, options: LinkOptions): SignedBy<S, Token> {
  checkLinkOptions(options);
  const { to, caveats, now, keyEncoding } = options;
  checkSpelling(caveats);
  const payload = { issuer_did: issuer.did, delegate_did: toDid(to), caveats, parent_hash: parent?.leaf.id ?? null };
  return whenSigned(
    signEnvelope(issuer, payload, now),
    ({ envelope }: Opened<typeof payload>) =>
      openToken({
        issuer_did: payload.issuer_did,
        delegate_did: payload.delegate_did,
        issuer_public_key: keyEncoding === "hex" ? issuer.publicKey : [...fromHex(issuer.publicKey)],
        caveats: envelope.payload.caveats,
        parent_proof: parent?.leaf.token ?? null,
        proof: envelope,
      }).leaf.token,
  );
}

/** Signs a root link with exactly these caveats. `grantCaveats` makes a set that states the protocol's four fields. */
export function delegate<S extends AnySigner>(root: S, options: LinkOptions): SignedBy<S, Token> {
  return signLink(root, undefined, options);
}

/** Throws unless `holder` may add this link to `parent`. */
export function checkAttenuation(
  holder: string,
  parent: Chain,
  { to, caveats }: Pick<LinkOptions, "to" | "caveats">,
): void {
  if (holder !== parent.leaf.delegate) throw notHolder("issuer", holder, parent);
  const widening = findWidening(
    parent.links,
    caveats.map(readCaveat),
    parent.leaf.hop + (toDid(to) === holder ? 0 : 1),
  );
  if (widening) throw widening;
}

/** Adds a link to a token that `holder` holds. Throws rather than sign one that asks for more than its parent gives. */
export function attenuate<S extends AnySigner>(holder: S, token: Document, options: LinkOptions): SignedBy<S, Token> {
  const parent = openToken(token);
  checkAttenuation(holder.did, parent, options);
  return signLink(holder, parent, options);
}

export interface InvokeOptions {
  readonly action: string;
  /** Any JSON; `{}` if omitted. */
  readonly args?: unknown;
  /** The name of the one verifier that the proof is for. */
  readonly audience?: string;
  /** The SHA-256, in hex, of each thing that the call relied on. */
  readonly inputs?: readonly string[];
  readonly approvals?: readonly Statement[];
  readonly assessments?: readonly Statement[];
  /** Beliefs that the call relies on. Their ids are signed among its inputs. */
  readonly beliefs?: readonly Document[];
  readonly now: number;
}

const checkInvokeOptions = closedOptions<InvokeOptions>("a call's options", {
  action: "any",
  args: "any",
  audience: "any",
  inputs: "list",
  approvals: "list",
  assessments: "list",
  beliefs: "list",
  now: "any",
});

/** Signs one call under a token that `invoker` holds. Whether the token allows the call is for a verifier to say. */
export function invoke<S extends AnySigner>(invoker: S, token: Document, options: InvokeOptions): SignedBy<S, Proof> {
  return invokeUnder(invoker, openToken(token), options);
}

/** `invoke`, for a token that is already open. */
export function invokeUnder<S extends AnySigner>(invoker: S, chain: Chain, options: InvokeOptions): SignedBy<S, Proof> {
  return whenSigned(signCall(invoker, chain, options), ({ proof }: SignedCall) => readProof(toJson(proof)));
}

export interface SignedCall {
  /** The invocation's id. */
  readonly id: string;
  readonly proof: Proof;
}

/** `invokeUnder`, without copying the token or reading the proof back. The caller must hold it to the limits on JSON. */
export function signCall<S extends AnySigner>(
  invoker: S,
  chain: Chain,
  options: InvokeOptions,
): SignedBy<S, SignedCall> {
  checkInvokeOptions(options);
  const { action, args = {}, audience, now } = options;
  const some = <T>(items: readonly T[] | undefined): T[] | undefined =>
    items?.length ? [...new Set(items)] : undefined;
  if (invoker.did !== chain.leaf.delegate) throw notHolder("invoker", invoker.did, chain);
  const beliefs = new Map(options.beliefs?.map(openBelief).map(({ id, wire }) => [id, wire]));
  // With its keys in order, the native writer can spell it.
  const payload = {
    action,
    args: args as Json,
    audience,
    delegation_hash: chain.leaf.id,
    inputs: some([...(options.inputs ?? []), ...beliefs.keys()]),
    invoker_did: invoker.did,
  };
  return whenSigned(signEnvelope(invoker, payload, now), ({ id, envelope }: Opened<typeof payload>) => {
    const invocation = {
      invoker_did: invoker.did,
      action,
      args: envelope.payload.args,
      delegation: chain.leaf.token,
      proof: envelope,
    };
    const enclosed = {
      approvals: some(options.approvals),
      assessments: some(options.assessments),
      beliefs: some([...beliefs.values()]),
    };
    return { id, proof: { invocation, invoker_public_key: invoker.publicKey, ...enclosed } as Proof };
  });
}

/** The one verifier that a token is for, if it names just one. */
export function soleAudience(chain: Chain): string | undefined {
  const audiences = audiencesOf(chain);
  return audiences?.length === 1 ? audiences[0] : undefined;
}
