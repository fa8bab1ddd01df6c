/** Signing a claim, and passing one on. What is signed here is read back by the verifier's own code. */
import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { closedOptions } from "../base/options.js";
import { Refusal } from "../base/refusal.js";
import { formatTime, MILLISECONDS } from "../base/time.js";
import { usage } from "../base/usage.js";
import type { AnySigner } from "../crypto/identity.js";
import { type SignedBy, whenSigned } from "../crypto/signing.js";
import type { Document } from "../json/input.js";
import { fraction } from "../json/shape.js";
import type { JsonNumber } from "../json/value.js";
import {
  BELIEF_LINK,
  type Belief,
  type BeliefLink,
  type BeliefWire,
  checkBelief,
  openBelief,
  rises,
} from "../statements/belief.js";

export interface BeliefOptions {
  /** From 0 to 1. */
  readonly confidence: JsonNumber;
  /** The default is an hour from now or, when passing a belief on, its own expiry. */
  readonly expiresAt?: number;
  readonly inputs?: readonly string[];
  readonly note?: string;
  readonly now: number;
}

const checkOptions = closedOptions<BeliefOptions>("a belief's options", {
  confidence: "any",
  expiresAt: "any",
  inputs: "list",
  note: "any",
  now: "any",
});

function signLink<S extends AnySigner>(
  signer: S,
  about: string | Belief,
  options: BeliefOptions,
): SignedBy<S, BeliefWire> {
  checkOptions(options);
  const parent = typeof about === "string" ? undefined : about;
  const { confidence, note, now, inputs = [], expiresAt = parent?.expiresAt ?? now + MILLISECONDS.h } = options;
  if (!v.is(fraction, confidence)) throw usage("a confidence is a number from 0 to 1");
  if (inputs.length > LIMITS.inputs) throw usage(`a link rests on at most ${LIMITS.inputs} inputs`);
  const fault =
    parent && (checkBelief(parent, [], {}, now) ?? rises(parent.links.length + 1, confidence, parent.confidence));
  if (fault) throw fault;
  if (!(new Date(expiresAt).getTime() >= now)) throw usage("a belief's expiry must be a time that has not passed");
  if (parent && expiresAt > parent.expiresAt)
    throw new Refusal(
      "would_widen",
      `the belief expires at ${formatTime(parent.expiresAt)}, and a later link cannot outlast it`,
    );
  const fields = {
    ...(parent ? { parent: parent.id } : { claim: about as string }),
    confidence,
    expires_at: formatTime(expiresAt),
    inputs: inputs.length > 0 ? [...new Set(inputs)] : undefined,
    note,
  };
  return whenSigned(
    BELIEF_LINK.sign(signer, fields, now),
    ({ wire }: BeliefLink) => openBelief({ belief: [...(parent?.wire.belief ?? []), wire] }).wire,
  );
}

/** Signs a claim as its source. */
export function signBelief<S extends AnySigner>(
  source: S,
  claim: string,
  options: BeliefOptions,
): SignedBy<S, BeliefWire> {
  if (typeof claim !== "string" || claim.trim() === "") throw usage("a claim must be text that is not empty");
  return signLink(source, claim, options);
}

/** Passes the same claim on. It throws rather than sign for more confidence, or for longer, than the belief has. */
export function passBelief<S extends AnySigner>(
  signer: S,
  belief: Document,
  options: BeliefOptions,
): SignedBy<S, BeliefWire> {
  return signLink(signer, openBelief(belief), options);
}
