/** What a served gate and its clients say to each other. Each request is JSON, and each answer is signed for it. */

import * as v from "valibot";
import { kindOf, Refusal, type RefusalCode, type RefusalDetails } from "../../core/base/refusal.js";
import { MILLISECONDS } from "../../core/base/time.js";
import { sha256 } from "../../core/crypto/hash.js";
import { statementType } from "../../core/crypto/statement.js";
import { anyObject, did, hex32, time } from "../../core/json/shape.js";
import { writeJson } from "../../core/json/write.js";
import type { Authenticated } from "../../core/statements/proof.js";

export const PROTOCOL = {
  requestBytes: 4 * 2 ** 20,
  answerBytes: 128 * 2 ** 20,
  /** How long a client waits for an answer. */
  timeout: 10 * MILLISECONDS.s,
  /** How far a signed request's time may be from the gate's. */
  requestAge: MILLISECONDS.m,
  sessionLife: MILLISECONDS.h,
} as const;

export const HEADER = { signature: "trustchain-signature", key: "trustchain-key" } as const;

/** Asks one gate one question. */
export const REQUEST = statementType("request/1", { gate: did, route: v.string(), query: anyObject });

/** Lets a throwaway key sign requests to one gate for a while, so that a key which needs a touch is asked once. */
export const SESSION = statementType("session/1", { gate: did, key: hex32, expires_at: time });

/** What the gate signs. No envelope and no checkpoint starts this way, so the signature can pass for neither. */
export function answerMessage(route: string, request: Buffer | string, answer: Buffer | string): string {
  return `trustchain answer 1 ${route} ${sha256(request)} ${sha256(answer)}`;
}

/** `yours` says that it is the reason which the caller itself gave. */
export type RefusalWire = RefusalDetails & { readonly code: string; readonly message: string; readonly yours?: true };

export const wireOf = (refusal: Refusal): RefusalWire => ({ ...refusal.toJSON(), topic: refusal.details.topic });

/** A code from a later release is "cannot decide". */
export function refusalOf({ code, message, ...rest }: RefusalWire): Refusal {
  const details = Object.entries(rest).filter(([name]) => ["hint", "topic", "link", "caveat"].includes(name));
  return new Refusal(kindOf(code) ? (code as RefusalCode) : "unknown_type", message, Object.fromEntries(details));
}

/** A verified proof as a document again. */
export function proofText({ chain, invocation, approvals, assessments, beliefs }: Authenticated): string {
  const { invoker, action, args, envelope, invokerKey } = invocation;
  return writeJson({
    invocation: { invoker_did: invoker, action, args, delegation: chain.leaf.token, proof: envelope },
    invoker_public_key: invokerKey,
    ...(approvals.length > 0 && { approvals: approvals.map(({ wire }) => wire) }),
    ...(assessments.length > 0 && { assessments: assessments.map(({ wire }) => wire) }),
    ...(beliefs.length > 0 && { beliefs: beliefs.map(({ wire }) => wire) }),
  });
}

/** A call that waits for a human, as the gate lists it. */
export interface WaitingWire {
  readonly record: number;
  readonly time: number;
  readonly proof: string;
  readonly kernel: string | null;
  readonly stop: RefusalWire;
  readonly answers: readonly string[];
}
