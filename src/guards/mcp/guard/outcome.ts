import type { Conclusion } from "../../../gate/step.js";
import { awaitedState } from "../protocol/call.js";
import type { Reply } from "../protocol/rpc.js";
import { replyHash } from "../protocol/spelling.js";
import { taskOf } from "./methods.js";

function statusOf(reply: Reply): string {
  if (!reply.result || reply.result.isError === true) return "error";
  return awaitedState(reply) ? "input_required" : taskOf(reply) ? "task" : "ok";
}

/** What is recorded of a tool's reply. `instruction` is the id of the call's invocation, if it had a proof. */
export function conclusionOf(reply: Reply, instruction: string | undefined): Conclusion {
  const state = awaitedState(reply);
  const awaits = state && instruction ? { instruction, state } : undefined;
  return { status: statusOf(reply), output: replyHash(reply), ...(awaits && { awaits }) };
}
