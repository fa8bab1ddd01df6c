/** The part of checking a record that needs no other record: its signature, and that of the invocation beside it. */

import { attempt, type Refusal } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import type { SignatureCheck } from "../../core/crypto/signature/index.js";
import { parseJson } from "../../core/json/parse.js";
import { shaped } from "../../core/json/shape.js";
import { field } from "../../core/json/value.js";
import type { Chain, Invocation } from "../../core/token/chain.js";
import { invocationShape } from "../../core/token/wire.js";
import { openStoredInvocation, openToken } from "../../core/verify/authenticate.js";
import { type CustodyRecord, isKind, openRecord, RECORD_BYTES } from "./record.js";

export interface OpenedLine {
  readonly record: CustodyRecord;
  /** A refusal here is the recorder's doing, since it signed the attachment's hash. */
  readonly invocation: Invocation | Refusal | undefined;
  /** The token that a grant holds. */
  readonly token?: Chain | Refusal;
}

/** A record in its place, with the token and invocation that it is about, where those verify. */
export interface Reviewed {
  /** Which of the audit's sources it is from, counting from 0. */
  readonly log: number;
  readonly record: CustodyRecord;
  readonly chain: Chain | undefined;
  readonly invocation: Invocation | undefined;
  /** The hashes of the subtrees that end with this record. */
  readonly subtrees?: readonly string[];
}

/** Who signed a line whose signature holds, but whose type is unknown. */
export function signerOf(text: string): Did {
  return field(field(parseJson(text, RECORD_BYTES), "statement"), "signer_did") as Did;
}

export function openLine(text: string, check?: SignatureCheck): OpenedLine {
  const record = openRecord(text, check);
  if (isKind(record, "grant"))
    return { record, invocation: undefined, token: attempt(() => openToken(record.payload.token, check)) };
  const { invocation, invoker_key } = record.attachment ?? {};
  if (invocation === undefined || invoker_key === undefined) return { record, invocation: undefined };
  const open = (): Invocation =>
    openStoredInvocation(
      shaped(invocationShape, parseJson(invocation, RECORD_BYTES), "invocation"),
      invoker_key,
      check,
    );
  return { record, invocation: attempt(open) };
}
