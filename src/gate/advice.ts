/** A refusal in words for the model whose call it stopped. They say what to do next. */
import type { Refusal } from "../core/base/refusal.js";
import { escapeControls } from "../core/base/text.js";

export const REFUSED = "trustchain refused this call, and the tool did not run";

const MAY_BE_CHANGED = ["argument_not_allowed", "resource_not_allowed", "cost_not_allowed", "argument_unsafe"];

function advice({ kind, code }: Refusal): string {
  if (kind === "NeedsHuman") return "Ask the user to approve this call, then send it again with the same arguments.";
  if (kind === "CannotDecide") return "The call could not be checked. Tell the user; it may work later.";
  if (MAY_BE_CHANGED.includes(code)) return "Use arguments within that limit, or ask the user for a wider token.";
  if (code === "malformed" || code === "too_large") return "Correct the call and send it again.";
  return "Sending the same call again will not help. Tell the user.";
}

export function explainToModel(refusal: Refusal, record?: number): string {
  const { caveat } = refusal.details;
  const waits = refusal.kind === "NeedsHuman" && record !== undefined;
  const namesGate = refusal.details.topic === "on_record";
  const hint =
    waits && !namesGate ? `at the guard, run: trustchain approve --pending --request ${record}` : refusal.hint;
  const lines = [
    `${REFUSED}: ${refusal.message}.`,
    caveat && `The token's limit: ${caveat.allows}.`,
    advice(refusal),
    hint && `For the user: ${hint}`,
  ];
  return lines.flatMap((line) => (line ? escapeControls(line) : [])).join("\n");
}
