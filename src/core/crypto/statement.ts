/** Statements: everything signed that is not a link or an invocation. The payload's versioned `type` says which. */
import * as v from "valibot";
import { quote, Refusal } from "../base/refusal.js";
import { anyObject, hex32, shaped } from "../json/shape.js";
import { field, type JsonObject } from "../json/value.js";
import { altered, type Envelope, envelopeFields, type Opened, openEnvelope, signEnvelope } from "./envelope.js";
import { sha256 } from "./hash.js";
import { type AnySigner, type Did, didOf } from "./identity.js";
import type { SignatureCheck } from "./signature/index.js";
import { type SignedBy, whenSigned } from "./signing.js";
import type { Verified } from "./verified.js";

/** A reason that travels beside its statement, which signs only its hash. Without it, the signature still holds. */
export type PrivateReason = { readonly text: string; readonly salt: string };

export type Statement = { readonly statement: Envelope; readonly public_key: string; readonly reason?: PrivateReason };

/** What the payload has as its `reason`. The salt keeps a short reason from being guessed. */
export const reasonHash = ({ text, salt }: PrivateReason): string => `private:${sha256(salt + text)}`;

export const statementFields = {
  statement: v.strictObject({ payload: anyObject, ...envelopeFields }),
  public_key: hex32,
};
export const statementShape = v.strictObject({
  ...statementFields,
  reason: v.optional(v.strictObject({ text: v.string(), salt: hex32 })),
});

/** A statement whose signature holds. Whether its signer had the right to say it is for the reader to decide. */
export interface Signed<P = JsonObject> extends Verified {
  readonly id: string;
  readonly signer: Did;
  readonly signedAt: number;
  readonly payload: P;
  readonly wire: Statement;
}

export interface StatementType<P> {
  readonly type: string;
  sign<S extends AnySigner>(signer: S, fields: Omit<P, "type">, now: number): SignedBy<S, Signed<P>>;
  /** Checks an opened statement's type and shape. */
  read(signed: Signed): Signed<P>;
  open(value: unknown): Signed<P>;
}

function signed(id: string, statement: Envelope, public_key: string, reason?: PrivateReason): Signed {
  const { signer_did: signer, timestamp, payload } = statement;
  return {
    id,
    signer,
    signedAt: Date.parse(timestamp),
    payload,
    wire: { statement, public_key, ...(reason && { reason }) },
  } as Signed;
}

export function signStatement<S extends AnySigner>(signer: S, payload: JsonObject, now: number): SignedBy<S, Signed> {
  return whenSigned(signEnvelope(signer, payload, now), ({ id, envelope }: Opened) =>
    signed(id, envelope, signer.publicKey),
  );
}

/** Opens a statement of checked shape. */
export function openStatement(
  { statement, public_key, reason }: Statement,
  what: string,
  check?: SignatureCheck,
): Signed {
  if (didOf(public_key) !== statement.signer_did)
    throw new Refusal("key_mismatch", `the key beside ${what} is not its signer's`);
  const opened = openEnvelope(statement, public_key, check);
  if (!opened) throw altered(what);
  if (reason && field(statement.payload, "reason") !== reasonHash(reason)) throw altered(`the reason beside ${what}`);
  return signed(opened.id, opened.envelope, public_key, reason);
}

export function typeOf(statement: Signed): string {
  const type = field(statement.payload, "type");
  if (typeof type !== "string") throw new Refusal("malformed", "a statement has no type");
  return type;
}

export function unknownType(type: string): Refusal {
  return new Refusal(
    "unknown_type",
    `it is correctly signed, but its type ${quote(type)} is not one that this release reads here`,
    {
      hint: "check that it is the right file, or upgrade trustchain",
    },
  );
}

/** Defines a statement type by its versioned name, such as `revocation/1`, and the closed shape of its payload. */
export function statementType<const T extends string, E extends v.ObjectEntries>(
  type: T,
  fields: E,
): StatementType<v.InferInput<v.StrictObjectSchema<E, undefined>> & { type: T }> {
  type Payload = v.InferInput<v.StrictObjectSchema<E, undefined>> & { type: T };
  const name = type.replace(/\/.*/, "");
  const shape = v.strictObject({ ...fields, type: v.literal(type) });
  const read = (statement: Signed): Signed<Payload> => {
    const found = typeOf(statement);
    if (found !== type) throw unknownType(found);
    shaped(shape, statement.payload, name);
    return statement as Signed<Payload>;
  };
  return {
    type,
    read,
    sign: (signer, payload, now) => whenSigned(signStatement(signer, { ...payload, type } as JsonObject, now), read),
    open: (value) => read(openStatement(shaped(statementShape, value, name), `the ${name}`)),
  };
}
