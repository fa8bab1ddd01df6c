/**
 * This folder writes and opens the signed records of a custody log.
 *
 * Signing and opening custody records. An opened record is genuine; whether its recorder is trusted is another matter.
 */
import * as v from "valibot";
import { LIMITS } from "../../core/base/limits.js";
import { Refusal } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import type { Did, Signer } from "../../core/crypto/identity.js";
import type { SignatureCheck } from "../../core/crypto/signature/index.js";
import {
  openStatement,
  type Signed,
  type Statement,
  signStatement,
  statementFields,
  typeOf,
  unknownType,
} from "../../core/crypto/statement.js";
import { parseJson } from "../../core/json/parse.js";
import { anyObject, shaped } from "../../core/json/shape.js";
import { field } from "../../core/json/value.js";
import { writeCanonical, writeJson } from "../../core/json/write.js";
import { type Attachment, attachmentShape, type Body, PAYLOAD_SHAPES, type Payload, type RecordKind } from "./kinds.js";
import { readSigned, UnknownRecord } from "./unknown.js";

/** Room for the largest proof, escaped as a string. */
export const RECORD_BYTES = 3 * LIMITS.bytes;

export interface CustodyRecord<K extends RecordKind = RecordKind> {
  readonly id: string;
  readonly seq: number;
  readonly time: number;
  readonly recorder: Did;
  readonly payload: Payload<K>;
  /** Undefined if the record never had one, or it was redacted. */
  readonly attachment: Attachment | undefined;
  readonly wire: Statement;
}

type RecordPosition = Pick<Payload, "ledger" | "seq" | "prev" | "kernel">;

const lineShape = v.strictObject({ ...statementFields, attachment: v.optional(anyObject) });
const kindShape = v.string();

function recordOf({ id, signer, signedAt, payload, wire }: Signed, attachment: Attachment | undefined): CustodyRecord {
  const typed = payload as Payload;
  return { id, seq: typed.seq, time: signedAt, recorder: signer, payload: typed, attachment, wire };
}

/**
 * For each kind, a payload with every field unset. One that starts as a copy has its keys in the order in which they are
 * signed, and so is much quicker to write.
 */
const BLANKS = new Map(
  Object.entries(PAYLOAD_SHAPES).map(([kind, { entries }]) => [
    kind,
    Object.fromEntries(
      Object.keys(entries)
        .sort()
        .map((name) => [name, undefined]),
    ),
  ]),
);

export function signRecord(
  recorder: Signer,
  place: RecordPosition,
  body: Body,
  attachment: Attachment | undefined,
  now: number,
): CustodyRecord {
  const header = { type: "record/1", attachment: attachment ? sha256(writeCanonical(attachment)) : null };
  const payload = Object.assign({ ...BLANKS.get(body.kind) }, header, place, body);
  // A record that no audit could read would poison the ledger for good.
  shaped(PAYLOAD_SHAPES[body.kind], payload, "record");
  return recordOf(signStatement(recorder, payload, now), attachment);
}

/** Throws an `UnknownRecord` if the line is genuine, and has a type, a field or a value that this release does not know. */
export function openRecord(line: string, check?: SignatureCheck): CustodyRecord {
  const value = shaped(lineShape, parseJson(line, RECORD_BYTES), "record");
  const { attachment } = value;
  const signed = openStatement(value, "the record", check);
  const record = recordOf(signed, attachment);
  const type = typeOf(signed);
  if (type !== "record/1") throw new UnknownRecord(record, unknownType(type));
  // Only its hash ties the attachment to the signature, so that is checked before anything is taken to be new.
  if (attachment && sha256(writeCanonical(attachment)) !== field(signed.payload, "attachment")) {
    throw new Refusal("field_mismatch", "its attachment was altered");
  }
  readSigned(record, () => {
    const kind = shaped(kindShape, field(signed.payload, "kind"), "kind of record");
    if (!Object.hasOwn(PAYLOAD_SHAPES, kind)) throw unknownType(`record/1 ${kind}`);
    shaped(PAYLOAD_SHAPES[kind as RecordKind], signed.payload, "record");
    if (attachment) shaped(attachmentShape, attachment, "attachment");
  });
  return record;
}

/** The record as a line of a custody log. Without its attachment it is redacted, and still verifies. */
export function lineOf({ wire, attachment }: CustodyRecord, redact = false): string {
  return writeJson({
    statement: wire.statement,
    public_key: wire.public_key,
    attachment: redact ? undefined : attachment,
  });
}

/** Whether it was signed with an attachment that is now gone. */
export function isRedacted({ payload, attachment }: CustodyRecord): boolean {
  return payload.attachment !== null && !attachment;
}

export function isKind<K extends RecordKind>(
  record: CustodyRecord,
  kind: K,
): record is CustodyRecord & CustodyRecord<K> {
  return record.payload.kind === kind;
}

/** The agent that a record is about. A name that was only claimed never counts against its owner. */
export function agentOf({ payload }: CustodyRecord): Did | null {
  if (payload.kind === "grant" || payload.kind === "request" || payload.kind === "reply") return payload.agent;
  return payload.kind === "action" && payload.identity === "verified" ? payload.agent : null;
}
