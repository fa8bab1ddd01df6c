/** The faults in a request for which the specification demands status 400. */
import type { IncomingHttpHeaders } from "node:http";
import { quote } from "../../../core/base/refusal.js";
import { isObject } from "../../../core/json/value.js";
import { CODES, failure, isRequest, type Message, metaOf, type Reply, reserved, versionOf } from "../protocol/rpc.js";
import { headerMismatch, isStateless, VERSION } from "./headers.js";

const REVISIONS = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];

export function unsupportedVersion(headers: IncomingHttpHeaders): Reply | undefined {
  const requested = headers[VERSION];
  if (requested === undefined || REVISIONS.includes(String(requested))) return undefined;
  const data = { supported: REVISIONS, requested };
  return failure(CODES.unsupportedVersion, `protocol version ${quote(String(requested))} is not supported`, data);
}

function incompleteMeta(headers: IncomingHttpHeaders, message: Message): Reply | undefined {
  if (!isRequest(message) || !isStateless(headers, message)) return undefined;
  const lacks = (name: string): Reply => failure(CODES.invalidParams, `params._meta needs a valid ${reserved(name)}`);
  if (typeof versionOf(message) !== "string") return lacks("protocolVersion");
  return isObject(metaOf(message, reserved("clientCapabilities"))) ? undefined : lacks("clientCapabilities");
}

export function badRequest(headers: IncomingHttpHeaders, message: Message): Reply | undefined {
  const stated = versionOf(message);
  // A header that contradicts the body is a mismatch, whichever version it names.
  const unsupported = stated === undefined || stated === headers[VERSION] ? unsupportedVersion(headers) : undefined;
  const mismatch = headerMismatch(headers, message);
  return (
    unsupported ?? incompleteMeta(headers, message) ?? (mismatch ? failure(CODES.headerMismatch, mismatch) : undefined)
  );
}
