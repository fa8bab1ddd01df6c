/** Where a proof travels in a tool call: in `arguments._proof`, as the specification has it, or in `params._meta`. */

import { attempt, Refusal } from "../../../core/base/refusal.js";
import type { AnySigner } from "../../../core/crypto/identity.js";
import type { SignedBy } from "../../../core/crypto/signing.js";
import type { Document } from "../../../core/json/input.js";
import { field, isObject, type Json, type JsonObject } from "../../../core/json/value.js";
import { jsonEqual } from "../../../core/json/write.js";
import { type InvokeOptions, invoke } from "../../../core/mint/mint.js";
import { type Proof, readProof } from "../../../core/token/wire.js";

export const PROOF_ARGUMENT = "_proof";
export const PROOF_META = "trustchain/proof";

export type Placement = "arguments" | "meta";

export function without<T>(value: T, key: string): T {
  if (!isObject(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: _removed, ...rest } = value;
  return rest as T;
}

/** Signs a call of the tool `action`. Throws unless `invoker` holds the token. */
export function createMcpProof<S extends AnySigner>(
  invoker: S,
  token: Document,
  { args, now = Date.now(), ...options }: Omit<InvokeOptions, "now"> & { readonly now?: number },
): SignedBy<S, Proof> {
  return invoke(invoker, token, { ...options, args: without(args, PROOF_ARGUMENT), now });
}

/** A copy of the arguments with the proof among them. Arguments that are not an object come back as they are. */
export function injectProof<T>(args: T, proof: Proof): T {
  return isObject(args) ? { ...args, [PROOF_ARGUMENT]: proof } : args;
}

/** A copy of a call's `params` with this proof in it, and no other. */
export function placeProof(params: JsonObject, proof: Proof, placement: Placement = "arguments"): JsonObject {
  const clean = withoutProof(params);
  return placement === "meta"
    ? { ...clean, _meta: { ...(clean._meta as JsonObject | undefined), [PROOF_META]: proof } }
    : { ...clean, arguments: injectProof(clean.arguments ?? {}, proof) };
}

export function withoutProof(params: JsonObject): JsonObject {
  const { arguments: args, _meta: meta } = params;
  return {
    ...params,
    ...(args !== undefined && { arguments: without(args, PROOF_ARGUMENT) }),
    ...(meta !== undefined && { _meta: without(meta, PROOF_META) }),
  };
}

/**
 * Returns whatever the call carries as its proof, without verifying it. Returns undefined if there is none, and a
 * refusal if what is there cannot be a single proof.
 */
export function presentedProof(args: unknown, meta: unknown): JsonObject | Refusal | undefined {
  const found = [field(args, PROOF_ARGUMENT), field(meta, PROOF_META)].filter((proof) => proof !== undefined);
  const [first, second] = found;
  if (!found.every(isObject)) return new Refusal("malformed", "the call's proof is not an object");
  return attempt(() => {
    if (second === undefined || jsonEqual(first as Json, second)) return first as JsonObject | undefined;
    throw new Refusal("malformed", "the call carries two proofs that disagree, in its arguments and in _meta");
  });
}

export interface Extracted<T> {
  /** This has the shape of a proof, but is not yet verified. It is null if the proof was missing or malformed. */
  readonly proof: Proof | null;
  /** The arguments, always with `_proof` removed. */
  readonly args: T;
  /** If the call carried something that is not a proof, this says what is wrong with it. */
  readonly error?: Refusal;
}

export function extractProof<T>(args: T, meta?: unknown): Extracted<T> {
  const found = presentedProof(args, meta);
  const proof = found === undefined || found instanceof Refusal ? found : attempt(() => readProof(found));
  const clean = without(args, PROOF_ARGUMENT);
  return proof instanceof Refusal ? { proof: null, args: clean, error: proof } : { proof: proof ?? null, args: clean };
}
