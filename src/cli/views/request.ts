/** A call that waits for a human. */

import type { Refusal } from "../../core/base/refusal.js";
import { chainResult } from "../../core/verify/verify.js";
import type { WaitingCall } from "../../oversight/requests.js";
import { withHints } from "../io/hints.js";
import { type Line, styled } from "../io/terminal.js";
import { callJson, callLines, chainLines, intentLines, intentsJson } from "./chain.js";
import type { Names } from "./names.js";

export function requestLines(
  { proof: { chain, invocation }, record }: WaitingCall,
  stop: Refusal | undefined,
  who: Names,
): Line[] {
  return [
    ...chainLines(chain, who),
    ...intentLines(chain, invocation, who),
    "",
    [styled("bold", record ? `The call, from record ${record}:` : "The call:")],
    ...callLines(invocation, who),
    "",
    stop
      ? [styled("yellow", "Why it stopped: "), who.within(stop.message)]
      : "Nothing known here stops it; a gate's own kernel may.",
  ];
}

export function requestJson({ proof: { chain, invocation }, record }: WaitingCall, stop: Refusal): object {
  return {
    record,
    ...chainResult(chain),
    intents: intentsJson(chain),
    call: callJson(invocation),
    stopped: withHints(stop).toJSON(),
  };
}
