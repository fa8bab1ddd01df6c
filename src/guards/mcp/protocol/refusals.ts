/** Turns a refusal into a tool's result. The text is for the model to read, and `_meta` is for programs. */

import type { Refusal } from "../../../core/base/refusal.js";
import { field, isObject, type JsonObject } from "../../../core/json/value.js";
import { explainToModel } from "../../../gate/advice.js";
import { CODES, type Reply, type Request, versionOf } from "./rpc.js";

export const REFUSAL_META = "trustchain/refusal";

export function refusalReply(request: Request, refusal: Refusal, record?: number): Reply {
  const text = explainToModel(refusal, record);
  const _meta = { [REFUSAL_META]: { ...refusal.toJSON(), record } as JsonObject };
  const stateless = versionOf(request) !== undefined;
  // A client that asked for a task takes only a task or an error, and would show any other result as a broken reply.
  if (!stateless && isObject(request.params?.task))
    return { error: { code: CODES.invalidRequest, message: text, data: _meta } };
  return {
    result: { ...(stateless && { resultType: "complete" }), isError: true, content: [{ type: "text", text }], _meta },
  };
}

export const isRefusal = ({ result, error }: Reply): boolean =>
  field(result?._meta ?? error?.data, REFUSAL_META) !== undefined;
