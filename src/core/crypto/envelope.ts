/**
 * Signing and opening envelopes. We sign RFC 8785, and read the three spellings that signers use. What an opened
 * envelope says, and its id, come from the bytes that verified, so no respelling of the input changes either.
 */

import * as v from "valibot";
import { memoize } from "../base/memoize.js";
import { uuid } from "../base/platform.js";
import { attempt, Refusal } from "../base/refusal.js";
import { formatTime, parseTime } from "../base/time.js";
import { isPlain } from "../json/native.js";
import { parseJson } from "../json/parse.js";
import { did, text } from "../json/shape.js";
import { field, isList, type Json, type JsonNumber, type JsonObject, RawNumber } from "../json/value.js";
import { writeCanonical, writeJson, writeSorted } from "../json/write.js";
import { sha256 } from "./hash.js";
import type { AnySigner, Did } from "./identity.js";
import { checkSignature, type SignatureCheck } from "./signature/index.js";
import { type SignedBy, signMessage, whenSigned } from "./signing.js";

export type Envelope<P extends Json = JsonObject> = {
  readonly payload: P;
  readonly signer_did: Did;
  readonly nonce: string;
  readonly timestamp: string;
  readonly signature: string;
};

/** An envelope whose signature holds, spelled as it was signed. */
export interface Opened<P extends Json = JsonObject> {
  readonly id: string;
  readonly envelope: Envelope<P>;
}

const UTC_MILLISECONDS = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

const isDay = memoize((day) => parseTime(`${day}T00:00:00Z`) !== undefined);

export const envelopeFields = {
  signer_did: did,
  nonce: text(/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/, "a lowercase UUID v4"),
  timestamp: v.custom<string>(
    (value) => typeof value === "string" && UTC_MILLISECONDS.test(value) && isDay(value.slice(0, 10)),
    "must be an RFC 3339 UTC time with milliseconds, as it was signed: another spelling means that it was altered",
  ),
  signature: text(/^[0-9a-f]{128}$/, "128 lowercase hex digits"),
};

type Header = Pick<Envelope, "nonce" | "signer_did" | "timestamp">;

/** Returns the text to sign or, given a signature, the text to hash. No field of the header ever needs escaping. */
function framed({ nonce, signer_did, timestamp }: Header, payload: string, signature?: string): string {
  const signed = signature ? `"signature":"${signature}",` : "";
  return `{"nonce":"${nonce}","payload":${payload},${signed}"signer_did":"${signer_did}","timestamp":"${timestamp}"}`;
}

export function signEnvelope<P extends Json, S extends AnySigner>(
  signer: S,
  payload: P,
  now: number,
): SignedBy<S, Opened<P>> {
  const canonical = writeCanonical(payload);
  const header = { signer_did: signer.did, nonce: uuid(), timestamp: formatTime(now) };
  const { signer_did, nonce, timestamp } = header;
  return whenSigned(signMessage(signer, framed(header, canonical)), (signature: string) => ({
    id: sha256(framed(header, canonical, signature)),
    envelope: { payload: parseJson(canonical, Number.POSITIVE_INFINITY) as P, signer_did, nonce, timestamp, signature },
  }));
}

const withPoint = (number: JsonNumber): string => String(number).replace(/^-?\d+$/, "$&.0");

/** How the Rust peer spells a link: a whole `max_cost` is a float there. */
function withFloatCosts(payload: JsonObject): string | undefined {
  const caveats = field(payload, "caveats");
  if (!isList(caveats)) return undefined;
  const respelled = caveats.map((caveat) =>
    field(caveat, "type") === "max_cost"
      ? { ...(caveat as JsonObject), value: new RawNumber(withPoint(Number(field(caveat, "value")))) }
      : caveat,
  );
  return writeSorted({ ...payload, caveats: respelled });
}

function* spellings(payload: JsonObject, asWritten: string): Generator<string | undefined> {
  const canonical = attempt(() => writeCanonical(payload));
  if (canonical instanceof Refusal) return yield asWritten;
  yield canonical;
  yield asWritten;
  yield withFloatCosts(parseJson(canonical, Number.POSITIVE_INFINITY) as JsonObject);
}

/**
 * Opens an envelope of checked shape, or returns undefined if its signature is not this key's. `check` is asked only
 * where there is just one spelling to try, so a caller may put off the answer without changing what is read.
 */
export function openEnvelope<P extends JsonObject>(
  envelope: Envelope<P>,
  publicKey: string,
  check: SignatureCheck = checkSignature,
): Opened<P> | undefined {
  const tried: string[] = [];
  if (isPlain(envelope.payload, true)) {
    const canonical = JSON.stringify(envelope.payload);
    const isSole = !canonical.includes('"max_cost"') || withFloatCosts(envelope.payload) === undefined;
    if ((isSole ? check : checkSignature)(envelope.signature, framed(envelope, canonical), publicKey)) {
      return { id: sha256(framed(envelope, canonical, envelope.signature)), envelope };
    }
    if (isSole) return undefined;
    tried.push(canonical);
  }
  const asWritten = writeJson(envelope.payload);
  for (const spelling of spellings(envelope.payload, asWritten)) {
    if (spelling === undefined || tried.includes(spelling)) continue;
    tried.push(spelling);
    if (!checkSignature(envelope.signature, framed(envelope, spelling), publicKey)) continue;
    const payload = spelling === asWritten ? envelope.payload : (parseJson(spelling, Number.POSITIVE_INFINITY) as P);
    return {
      id: sha256(framed(envelope, writeSorted(payload), envelope.signature)),
      envelope: { ...envelope, payload },
    };
  }
  return undefined;
}

/** The id as the TypeScript peer computes it, with `.0` after every whole number. */
export function peerHash(envelope: Envelope): string {
  return sha256(framed(envelope, writeSorted(envelope.payload, withPoint), envelope.signature));
}

export function altered(what: string): Refusal {
  return new Refusal(
    "bad_signature",
    `the signature on ${what} does not verify: its content was altered after signing, or it is forged`,
  );
}
