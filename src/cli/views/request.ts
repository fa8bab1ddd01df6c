/** A call that waits for a human. */

import { chainResult, maskedForShow, Refusal } from "../../core/index.js";
import type { Reviewable } from "../../oversight/index.js";
import { plainFailure } from "../io/output.js";
import { type Line, styled } from "../io/terminal.js";
import { attachedLines } from "./belief.js";
import { callJson, callLines, chainLines, intentLines, intentsJson } from "./chain.js";
import type { Names } from "./names.js";

/** Who gave the caller its authority, and what for. */
export function backgroundLines({ proof: { chain, invocation, beliefs } }: Reviewable, who: Names): Line[] {
  return [...chainLines(chain, who), ...intentLines(chain, invocation, who), ...attachedLines(beliefs, who), ""];
}

function callTitle({ record }: Reviewable): Line {
  return [styled("bold", record ? `The call, from record ${record}:` : "The call:")];
}

export function stopText({ stop }: Reviewable, who: Names): string {
  return stop ? `Why it stopped: ${who.within(stop.message)}` : "Nothing known here stops it; a gate's own kernel may.";
}

/** The whole request, for when no question follows it. */
export function requestLines(call: Reviewable, who: Names): Line[] {
  return [
    ...backgroundLines(call, who),
    callTitle(call),
    ...callLines(call.proof.invocation, who),
    "",
    stopText(call, who),
  ];
}

export function requestJson({ proof: { chain, invocation }, record, stop }: Reviewable): object {
  return {
    record,
    ...chainResult(chain),
    intents: intentsJson(chain),
    call: callJson(invocation),
    stopped: stop && plainFailure(stop),
  };
}

/** The same for a notice, which goes on to a chat or a pager. */
export function noticeJson(call: Reviewable): object {
  const { proof, stop } = call;
  const { args, message } = maskedForShow(proof.invocation.args, stop?.message ?? null);
  return {
    ...requestJson(call),
    call: { ...callJson(proof.invocation), args },
    stopped: stop && plainFailure(new Refusal(stop.code, message as string, stop.details)),
  };
}
