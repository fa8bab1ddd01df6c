/** The part of checking a record that needs no other record: its signature, and that of the invocation beside it. */

import { attempt, kindOf, quote, Refusal } from "../../core/base/refusal.js";
import { knowsRules } from "../../core/base/rules-version.js";
import type { SignatureCheck } from "../../core/crypto/signature/index.js";
import { unknownType } from "../../core/crypto/statement.js";
import { parseJson } from "../../core/json/parse.js";
import { shaped } from "../../core/json/shape.js";
import { FREEZE, readKernel } from "../../core/kernel/policy.js";
import { ERASURE, PRUNE } from "../../core/statements/retention.js";
import { hashOfWanted, TOKEN_REQUEST } from "../../core/statements/token-request.js";
import type { Chain, Invocation } from "../../core/token/chain.js";
import { invocationShape } from "../../core/token/wire.js";
import { openStoredInvocation, openToken } from "../../core/verify/authenticate.js";
import { enclosuresOf } from "./action.js";
import { STATEMENT_TYPES } from "./entries.js";
import { type Payload, WENT_AHEAD } from "./kinds.js";
import { type CustodyRecord, isKind, openRecord, RECORD_BYTES } from "./record.js";
import { isUnknown, refusalIn } from "./unknown.js";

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

/** The rules and the verdict are open-ended in a record's shape, so that a gate can read past a later release's records. */
function checkJudgement({ rules, verdict }: Payload<"action">): void {
  if (!knowsRules(rules)) throw unknownType(`rules/${rules}`);
  if (!WENT_AHEAD.includes(verdict) && !kindOf(verdict)) {
    throw new Refusal(
      "unknown_type",
      `it is correctly signed, but this release does not know the verdict ${quote(verdict)}`,
    );
  }
}

/** Opens something inside a record. A refusal comes back as a value, unless it makes the record an `UnknownRecord`. */
function inside<T>(record: CustodyRecord, open: () => T): T | Refusal {
  const result = attempt(open);
  if (result instanceof Refusal && isUnknown(result)) throw refusalIn(record, result);
  return result;
}

/** Throws an `UnknownRecord` if a statement or a policy in the record is one that this release cannot read. */
export function checkStatementsKnown(record: CustodyRecord): void {
  const { payload, attachment } = record;
  inside(record, () => {
    if (payload.kind === "action") enclosuresOf(attachment);
    else if (payload.kind === "kernel") {
      FREEZE.open(parseJson(payload.statement));
      readKernel(parseJson(payload.policy));
    } else if (payload.kind === "erasure") ERASURE.open(parseJson(payload.statement));
    else if (payload.kind === "prune") PRUNE.open(parseJson(payload.statement));
    else if (payload.kind === "request") hashOfWanted(TOKEN_REQUEST.open(parseJson(payload.statement)).payload);
    else if ("statement" in payload) STATEMENT_TYPES[payload.kind].open(parseJson(payload.statement));
  });
}

export function openLine(text: string, check?: SignatureCheck): OpenedLine {
  const record = openRecord(text, check);
  if (isKind(record, "grant"))
    return { record, invocation: undefined, token: inside(record, () => openToken(record.payload.token, check)) };
  if (isKind(record, "action")) inside(record, () => checkJudgement(record.payload));
  const { invocation, invoker_key } = record.attachment ?? {};
  if (invocation === undefined || invoker_key === undefined) return { record, invocation: undefined };
  const open = (): Invocation =>
    openStoredInvocation(
      shaped(invocationShape, parseJson(invocation, RECORD_BYTES), "invocation"),
      invoker_key,
      check,
    );
  return { record, invocation: inside(record, open) };
}
