/** The shapes of tokens and proofs (step 1 of verification). Nothing returned from here has been authenticated. */

import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { toHex } from "../base/platform.js";
import { quote, Refusal, type RefusalDetails, within } from "../base/refusal.js";
import { type Caveat, readCaveat } from "../caveats/index.js";
import { type Envelope, envelopeFields } from "../crypto/envelope.js";
import type { Did } from "../crypto/identity.js";
import { type Statement, statementShape } from "../crypto/statement.js";
import { anyJson, did, HEX_32_PATTERN, hex32, shaped } from "../json/shape.js";
import { field, type Json } from "../json/value.js";

export type LinkPayload = {
  readonly issuer_did: Did;
  readonly delegate_did: Did;
  readonly caveats: readonly Caveat[];
  readonly parent_hash: string | null;
};

/** A delegation: one link, and its parents inside it. */
export type Token = Omit<LinkPayload, "parent_hash"> & {
  readonly issuer_public_key: readonly number[] | string;
  readonly parent_proof: Token | null;
  readonly proof: Envelope<LinkPayload>;
};

export type InvocationPayload = {
  readonly invoker_did: Did;
  readonly action: string;
  readonly args: Json;
  readonly delegation_hash: string;
  readonly audience?: string;
  readonly inputs?: readonly string[];
};

export type Proof = {
  readonly invocation: Pick<InvocationPayload, "invoker_did" | "action" | "args"> & {
    readonly delegation: Token;
    readonly proof: Envelope<InvocationPayload>;
  };
  readonly invoker_public_key: string;
  readonly approvals?: readonly Statement[];
  readonly assessments?: readonly Statement[];
  /** The invocation signs the id of each among its inputs. */
  readonly beliefs?: readonly { readonly belief: readonly Statement[] }[];
};

const list = v.custom<Json[]>(Array.isArray, "must be a list");
const isByte = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 255;
const keyBytes = v.custom<number[] | string>(
  (key) =>
    typeof key === "string" ? HEX_32_PATTERN.test(key) : Array.isArray(key) && key.length === 32 && key.every(isByte),
  "must be 32 bytes, as numbers or lowercase hex",
);

const linkFields = { issuer_did: did, delegate_did: did, caveats: list };
const linkShape = v.strictObject({
  ...linkFields,
  issuer_public_key: keyBytes,
  parent_proof: anyJson,
  proof: v.strictObject({
    payload: v.strictObject({ ...linkFields, parent_hash: v.nullable(hex32) }),
    ...envelopeFields,
  }),
});

export function atMost<T>(
  limit: number,
  item: v.GenericSchema<T>,
): v.OptionalSchema<v.GenericSchema<readonly T[]>, undefined> {
  const short = v.custom<readonly T[]>(
    (items) => Array.isArray(items) && items.length <= limit,
    `must be a list of at most ${limit}`,
  );
  return v.optional(v.pipe(short, v.array(item) as v.GenericSchema<readonly T[]>));
}

const callFields = { invoker_did: did, action: v.string(), args: anyJson };
export const invocationShape = v.strictObject({
  payload: v.strictObject({
    ...callFields,
    delegation_hash: hex32,
    audience: v.optional(v.string()),
    inputs: atMost(LIMITS.inputs, hex32),
  }),
  ...envelopeFields,
});
const proofShape = v.strictObject({
  invocation: v.strictObject({ ...callFields, delegation: anyJson, proof: invocationShape }),
  invoker_public_key: v.string(),
  approvals: atMost(LIMITS.statements, statementShape),
  assessments: atMost(LIMITS.statements, statementShape),
  beliefs: atMost(LIMITS.statements, anyJson),
});

/** What a document claims to be, judged by its outline alone: `proof`, `token`, `belief`, or a statement's type. */
export function claimedKind(value: Json): string | undefined {
  if (field(value, "invocation") !== undefined) return "proof";
  if (field(value, "issuer_did") !== undefined) return "token";
  if (field(value, "belief") !== undefined) return "belief";
  const type = field(field(field(value, "statement"), "payload"), "type");
  return typeof type === "string" ? type : undefined;
}

export function expectKind(value: Json, wanted: "proof" | "token" | "belief"): void {
  const kind = claimedKind(value) ?? wanted;
  if (kind === wanted) return;
  const found = ["proof", "token", "belief"].includes(kind) ? `a ${kind}` : `a statement of type ${quote(kind)}`;
  const details: RefusalDetails =
    kind === "token" && wanted === "proof"
      ? { hint: "sign a call under the token, or verify the token alone", topic: "token_for_proof" }
      : {};
  throw new Refusal("malformed", `this is ${found}, not a ${wanted}`, details);
}

function readLink(value: Json): Token {
  const { caveats } = shaped(linkShape, value, "token").proof.payload;
  if (caveats.length > LIMITS.caveats) throw new Refusal("too_large", `more than ${LIMITS.caveats} caveats`);
  for (const caveat of caveats) readCaveat(caveat);
  return value as Token;
}

/** A token's links, from the root down. */
export function readLinks(token: Json): Token[] {
  expectKind(token, "token");
  const links: Json[] = [token];
  for (let parent = field(token, "parent_proof"); parent != null; parent = field(parent, "parent_proof")) {
    links.unshift(parent);
    if (links.length > LIMITS.links) throw new Refusal("too_large", `the chain has more than ${LIMITS.links} links`);
  }
  return links.map((link, index) => within(`link ${index + 1}`, () => readLink(link)));
}

export const invalidInvokerKey = (): Refusal => new Refusal("invalid_key", "invalid Ed25519 public key in proof");

/** Checks everything but the token inside, which is for `readLinks`. */
export function readProof(value: Json): Proof {
  expectKind(value, "proof");
  const key = shaped(proofShape, value, "proof").invoker_public_key;
  if (key.length % 2 !== 0 || /[^0-9a-f]/.test(key))
    throw new Refusal("invalid_key", "invalid hex in invoker_public_key");
  if (key.length !== 64) throw invalidInvokerKey();
  return value as Proof;
}

export function issuerKey({ issuer_public_key: key }: Token): string {
  return typeof key === "string" ? key : toHex(Uint8Array.from(key));
}
