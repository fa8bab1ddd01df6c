/** Reads a `tools/call` strictly, so that the server cannot understand it differently from the guard. */
import * as v from "valibot";
import { sha256 } from "../../../core/crypto/hash.js";
import { anyObject, shaped } from "../../../core/json/shape.js";
import type { Json, JsonObject } from "../../../core/json/value.js";
import { PROOF_ARGUMENT, without } from "./proof.js";
import type { Reply, Request } from "./rpc.js";

const callShape = v.strictObject({
  name: v.string(),
  arguments: v.nullish(anyObject),
  _meta: v.optional(anyObject),
  task: v.optional(anyObject),
  inputResponses: v.optional(anyObject),
  requestState: v.optional(v.string()),
});

export interface ToolCall {
  readonly action: string;
  /** The call's arguments, with the proof removed. */
  readonly args: JsonObject;
  /** If this call answers an `input_required` result, this is the hash of that result's state. */
  readonly resumes: string | undefined;
}

const stateHash = (state: Json | undefined): string => sha256(typeof state === "string" ? state : "");

export const resumedState = ({ inputResponses, requestState }: JsonObject): string | undefined =>
  inputResponses === undefined && requestState === undefined ? undefined : stateHash(requestState);

export function readCall({ params = {} }: Request): ToolCall {
  const { name, arguments: args } = shaped(callShape, params, "tool call");
  return { action: name, args: without(args ?? {}, PROOF_ARGUMENT), resumes: resumedState(params) };
}

/** If the reply asks the client to call again with more input, returns the `resumes` that the second call will have. */
export function awaitedState({ result }: Reply): string | undefined {
  return result?.resultType === "input_required" ? stateHash(result.requestState) : undefined;
}
