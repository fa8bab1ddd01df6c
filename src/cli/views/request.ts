/** A call that waits for a human. */

import { chainResult } from "../../core/index.js";
import type { Reviewable } from "../../oversight/index.js";
import { plainFailure } from "../io/output.js";
import { type Line, styled } from "../io/terminal.js";
import { callJson, callLines, chainLines, intentLines, intentsJson } from "./chain.js";
import type { Names } from "./names.js";

export function requestLines({ proof: { chain, invocation }, record, stop }: Reviewable, who: Names): Line[] {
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

export function requestJson({ proof: { chain, invocation }, record, stop }: Reviewable): object {
  return {
    record,
    ...chainResult(chain),
    intents: intentsJson(chain),
    call: callJson(invocation),
    stopped: stop && plainFailure(stop),
  };
}
