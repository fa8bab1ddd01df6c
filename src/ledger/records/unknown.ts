/**
 * Records from a later release. Whatever a recorder signed is its own doing, so a field or a value there that this
 * release does not know is no sign of tampering. Anyone can sign such a record, though: whoever meets one must still
 * check its recorder and its place.
 */
import * as v from "valibot";
import { attempt, Refusal } from "../../core/base/refusal.js";
import type { Did } from "../../core/crypto/identity.js";
import type { Statement } from "../../core/crypto/statement.js";
import { hex32, whole } from "../../core/json/shape.js";

/** As much of a record as it takes to check who signed it, and where it belongs. */
export interface SignedRecord {
  readonly id: string;
  readonly recorder: Did;
  readonly wire: Statement;
}

/** A record whose signature holds, and which says something that this release cannot read. */
export class UnknownRecord extends Refusal {
  constructor(
    readonly record: SignedRecord,
    cause: Refusal,
  ) {
    const isShape = cause.code === "malformed";
    const message = isShape
      ? `it is correctly signed, but this release cannot read it (${cause.message})`
      : cause.message;
    super("unknown_type", message, { hint: "upgrade trustchain" });
  }
}

/** Whether a refusal is about a type, a caveat or a shape, as opposed to a signature or a hash that does not hold. */
export function isUnknown({ code, details }: Refusal): boolean {
  return code === "unknown_type" || code === "unknown_caveat" || (code === "malformed" && details.topic === "shape");
}

/** Explains a refusal that was met while reading something which this record's signature covers. */
export function refusalIn(record: SignedRecord, refusal: Refusal): Refusal {
  return isUnknown(refusal) && !(refusal instanceof UnknownRecord) ? new UnknownRecord(record, refusal) : refusal;
}

/** Runs `read` on something that this record's signature covers. */
export function readSigned<T>(record: SignedRecord, read: () => T): T {
  const result = attempt(read);
  if (result instanceof Refusal) throw refusalIn(record, result);
  return result;
}

/** A record, and the place that it claims. */
export interface Placed extends SignedRecord {
  readonly seq: number;
  readonly payload: { readonly ledger: string; readonly prev: string | null };
}

const placeShape = v.object({ ledger: v.string(), seq: whole, prev: v.nullable(hex32) });

/** Undefined if the record does not state its place in the way that records do today. */
export function placed({ id, recorder, wire }: SignedRecord): Placed | undefined {
  const { payload } = wire.statement;
  return v.is(placeShape, payload) ? { id, recorder, wire, seq: payload.seq, payload } : undefined;
}
