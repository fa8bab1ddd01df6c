/**
 * Steps 1 to 6 of verification: who signed what, and that it descends from a trusted root. No clock or state
 * can change the result. Each step covers the whole chain before the next, and the first failure is thrown.
 */

import { closedOptions } from "../base/options.js";
import { Refusal } from "../base/refusal.js";
import { altered, type Envelope, type Opened, openEnvelope } from "../crypto/envelope.js";
import { type Did, didOf, isUsableKey, toDid } from "../crypto/identity.js";
import type { SignatureCheck } from "../crypto/signature/index.js";
import { type Document, documentText, readDocument } from "../json/input.js";
import { parseJson } from "../json/parse.js";
import type { Json, JsonObject } from "../json/value.js";
import { jsonEqual } from "../json/write.js";
import { APPROVAL } from "../statements/approval.js";
import { ASSESSMENT } from "../statements/assessment.js";
import { readBelief } from "../statements/belief.js";
import type { Authenticated, Enclosures } from "../statements/proof.js";
import type { Chain, Invocation, Link } from "../token/chain.js";
import { OpenedLink } from "../token/link.js";
import {
  type InvocationPayload,
  invalidInvokerKey,
  issuerKey,
  type LinkPayload,
  readLinks,
  readProof,
  type Token,
} from "../token/wire.js";
import { recognise } from "./chain-cache.js";

/** Authenticates a proof against roots given as DIDs or hex public keys. Throws a `Refusal`. */
export function authenticate(proof: Document, roots: readonly string[]): Authenticated {
  const text = documentText(proof);
  const seen = recognise(text);
  const authenticated = authenticateValue(seen?.value ?? parseJson(text), roots, seen?.chain);
  if (!seen?.chain) seen?.remember(authenticated.chain);
  return authenticated;
}

/** `authenticate` for a value that came from `parseJson`. `known` is its token, if that was opened before. */
export function authenticateValue(value: Json, roots: readonly string[], known?: Chain): Authenticated {
  const { invocation: outer, invoker_public_key: invokerKey, approvals, assessments, beliefs } = readProof(value);
  const tokens = known ? [] : readLinks(outer.delegation);

  checkInvokerKey(invokerKey, outer.invoker_did, outer.proof);
  tokens.forEach(checkIssuerKey);

  const invocation = openInvocation(outer.proof, invokerKey);
  const opened = tokens.map((token, index) => openLink(token, index));

  checkTwins("the invocation", outer, invocation.envelope.payload, ["invoker_did", "action", "args"]);
  const bound = bind(invocation, known ?? joinLinks(tokens, opened), roots);
  // These are opened last, so that a statement of an unknown type cannot turn a forgery into "cannot decide".
  return approvals || assessments || beliefs
    ? withEnclosures(bound, openEnclosures(approvals, assessments, beliefs))
    : bound;
}

const checkEnclosures = closedOptions<Partial<Enclosures>>("the enclosures", {
  approvals: "list",
  assessments: "list",
  beliefs: "list",
  touches: "any",
});

/**
 * The same proof with other enclosures. Approvals and assessments are not signed into a proof, so they may be
 * exchanged. A belief must be one that the invoker signed for.
 */
export function withEnclosures(proof: Authenticated, enclosures: Partial<Enclosures>): Authenticated {
  checkEnclosures(enclosures);
  const { approvals = proof.approvals, assessments = proof.assessments, beliefs = proof.beliefs } = enclosures;
  if (beliefs.some(({ id }) => !proof.invocation.inputs.includes(id)))
    throw new Refusal("link_mismatch", "the proof has a belief that its invocation was not signed with");
  const touches = enclosures.touches ?? proof.touches;
  return {
    chain: proof.chain,
    invocation: proof.invocation,
    approvals,
    assessments,
    beliefs,
    touches,
  } as Authenticated;
}

export function openEnclosures(
  approvals: readonly unknown[] = [],
  assessments: readonly unknown[] = [],
  beliefs: readonly Json[] = [],
): Enclosures {
  return {
    approvals: approvals.map(APPROVAL.open),
    assessments: assessments.map(ASSESSMENT.open),
    beliefs: beliefs.map(readBelief),
  };
}

/** Checks that a token is whole and genuine, without asking whether its root is one to trust. */
export function openToken(token: Document, check?: SignatureCheck): Chain {
  const tokens = readLinks(readDocument(token));
  tokens.forEach(checkIssuerKey);
  return joinLinks(
    tokens,
    tokens.map((link, index) => openLink(link, index, check)),
  );
}

/** Steps 2 and 3 for an invocation kept apart from its token, as a record keeps it. */
export function openStoredInvocation(
  envelope: Envelope<InvocationPayload>,
  key: string,
  check?: SignatureCheck,
): Invocation {
  checkInvokerKey(key, envelope.payload.invoker_did, envelope);
  return openInvocation(envelope, key, check);
}

/** The rest of step 5, and step 6. */
export function bind(invocation: Invocation, chain: Chain, roots: readonly string[]): Authenticated {
  if (!isNamedBy(chain.leaf, invocation.envelope.payload.delegation_hash)) {
    throw new Refusal("link_mismatch", "the invocation was signed for another token");
  }
  if (invocation.invoker !== chain.leaf.delegate) throw notHolder("invoker", invocation.invoker, chain);
  checkRoot(chain, roots);
  return { chain, invocation, ...openEnclosures() } as Authenticated;
}

export function checkRoot({ root }: Chain, roots: readonly string[]): void {
  if (roots.some((trusted) => toDid(trusted) === root)) return;
  throw untrustedRoot(root);
}

export function untrustedRoot(root: Did): Refusal {
  return new Refusal("untrusted_root", `the chain starts at ${root}, which is not a trusted root`);
}

export function notHolder(role: string, who: Did, { leaf }: Chain): Refusal {
  return new Refusal("not_holder", `the ${role}, ${who}, does not hold the token: it was issued to ${leaf.delegate}`);
}

function isNamedBy(link: Link, hash: string | null): boolean {
  return link.id === hash || link.peerHash === hash;
}

function checkInvokerKey(key: string, claimed: Did, envelope: Envelope): void {
  if (didOf(key) !== claimed) {
    throw isUsableKey(key) ? new Refusal("key_mismatch", "embedded public key DID mismatch") : invalidInvokerKey();
  }
  if (envelope.signer_did !== claimed) throw new Refusal("key_mismatch", "the invocation's signer is not its invoker");
}

function checkIssuerKey(token: Token, index: number): void {
  if (didOf(issuerKey(token)) !== token.issuer_did || token.proof.signer_did !== token.issuer_did) {
    throw new Refusal("key_mismatch", `link ${index + 1}: its key, issuer and signer are not one identity`);
  }
}

function openInvocation(outer: Envelope<InvocationPayload>, invokerKey: string, check?: SignatureCheck): Invocation {
  const opened = openEnvelope(outer, invokerKey, check);
  if (!opened) throw isUsableKey(invokerKey) ? altered("the invocation") : invalidInvokerKey();
  const { id, envelope } = opened;
  const { invoker_did: invoker, action, args, audience, inputs = [] } = envelope.payload;
  const signedAt = Date.parse(envelope.timestamp);
  return {
    id,
    invoker,
    invokerKey,
    action,
    args,
    audience,
    inputs,
    nonce: envelope.nonce,
    signedAt,
    envelope,
  } as Invocation;
}

function openLink(token: Token, index: number, check?: SignatureCheck): Opened<LinkPayload> {
  const opened = openEnvelope(token.proof, issuerKey(token), check);
  if (!opened) throw altered(`link ${index + 1}`);
  return opened;
}

function checkTwins(what: string, outer: JsonObject, signed: JsonObject, fields: readonly string[]): void {
  const edited = fields.find((name) => !jsonEqual(outer[name] as Json, signed[name] as Json));
  if (edited) throw new Refusal("field_mismatch", `${what}: "${edited}" was altered, and is not what was signed`);
}

/** Steps 4 and 5 for the links. */
function joinLinks(tokens: readonly Token[], opened: readonly Opened<LinkPayload>[]): Chain {
  opened.forEach(({ envelope }, index) => {
    checkTwins(`link ${index + 1}`, tokens[index] as Token, envelope.payload, [
      "issuer_did",
      "delegate_did",
      "caveats",
    ]);
  });
  const links: Link[] = [];
  for (const { id, envelope } of opened) {
    const { issuer_did: issuer, parent_hash } = envelope.payload;
    const parent = links.at(-1);
    const number = links.length + 1;
    if (parent ? !isNamedBy(parent, parent_hash) : parent_hash !== null) {
      throw new Refusal("link_mismatch", `link ${number} was signed under a parent that is not the one given`);
    }
    if (parent && parent.delegate !== issuer) {
      throw new Refusal(
        "link_mismatch",
        `link ${number} was issued by ${issuer}, who does not hold link ${parent.number}`,
      );
    }
    links.push(new OpenedLink({ id, envelope }, tokens[links.length] as Token, parent));
  }
  return { root: links[0]?.issuer, links, leaf: links.at(-1) } as unknown as Chain;
}
