/** Turns a refusal into a tool's result. The text is for the model to read, and `_meta` is for programs. */

import type { Refusal } from "../../../core/base/refusal.js";
import { escapeControls } from "../../../core/base/text.js";
import { field, isObject, type JsonObject } from "../../../core/json/value.js";
import { CODES, type Reply, type Request, versionOf } from "./rpc.js";

export const REFUSAL_META = "trustchain/refusal";

const MAY_BE_CHANGED = ["argument_not_allowed", "resource_not_allowed", "cost_not_allowed", "argument_unsafe"];

function advice({ kind, code }: Refusal): string {
  if (kind === "NeedsHuman") return "Ask the user to approve this call, then send it again with the same arguments.";
  if (kind === "CannotDecide") return "The call could not be checked. Tell the user; it may work later.";
  if (MAY_BE_CHANGED.includes(code)) return "Use arguments within that limit, or ask the user for a wider token.";
  if (code === "malformed" || code === "too_large") return "Correct the call and send it again.";
  return "Sending the same call again will not help. Tell the user.";
}

export function refusalReply(request: Request, refusal: Refusal, record?: number): Reply {
  const { caveat } = refusal.details;
  const waits = refusal.kind === "NeedsHuman" && record !== undefined;
  const hint = waits ? `at the guard, run trustchain approve --pending --request ${record} --key KEY` : refusal.hint;
  const lines = [
    `trustchain refused this call, and the tool did not run: ${refusal.message}.`,
    caveat && `The token's limit: ${caveat.allows}.`,
    advice(refusal),
    hint && `For the user: ${hint}`,
  ];
  const text = lines.flatMap((line) => (line ? escapeControls(line) : [])).join("\n");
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
