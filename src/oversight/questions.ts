/** Which waiting calls share a question, which question comes first, and whom it is for. */

import type { Did } from "../core/crypto/identity.js";
import { field } from "../core/json/value.js";
import { panelsAsked } from "../core/token/quorums.js";
import type { Reviewable } from "./approve.js";
import type { WaitingCall } from "./requests.js";

/** The keys whose approval would count against what stops the call: a quorum's approvers, or else the root. */
export function whoCanAllow({ proof: { chain, invocation, touches }, stop }: Reviewable): Did[] {
  const keys = panelsAsked(chain, { action: invocation.action, args: invocation.args, touches })
    .filter(({ type }) => type === stop?.details.caveat?.type)
    .flatMap(({ type, panel }) => [
      ...(type === "scope_decay" || !panel ? [chain.root] : []),
      ...(panel?.approvers ?? []),
    ]);
  return keys.length > 0 ? [...new Set(keys)] : [chain.root];
}

/** The token and the host of a request that only reads. Undefined for any other call. */
function readFrom({ proof: { chain, invocation } }: WaitingCall): string | undefined {
  const url = field(invocation.args, "url");
  const isRead = invocation.action === "fetch" && field(invocation.args, "writes") === false;
  return isRead && typeof url === "string" && URL.canParse(url) ? `${chain.leaf.id} ${new URL(url).origin}` : undefined;
}

/** The call, and the others that its question covers: the reads of one host go together, and each write is alone. */
export function coveredWith<C extends WaitingCall>(call: C, waiting: readonly C[]): [C, ...C[]] {
  const source = readFrom(call);
  const others = source ? waiting.filter((other) => other.record !== call.record && readFrom(other) === source) : [];
  return [call, ...others];
}

/** The questions that cover these calls, which are given oldest first. */
export function newestFirst<C extends WaitingCall>(calls: readonly C[]): [C, ...C[]][] {
  const questions = new Map<string | number | undefined, [C, ...C[]]>();
  for (const call of calls.toReversed()) {
    const subject = readFrom(call) ?? call.record;
    const question = questions.get(subject);
    if (!question) questions.set(subject, [call]);
    else if (question.every(({ record }) => record !== call.record)) question.push(call);
  }
  return [...questions.values()];
}
