/** `--wait`, for a command that holds a call while a human may answer. */

import { DEFAULT_MAX_AGE, formatDuration } from "../../core/index.js";
import type { Wait } from "../../gate/index.js";
import { one } from "../framework/flag.js";
import type { Output } from "../io/output.js";
import { DURATION } from "./values.js";

export const WAIT_FLAG = { wait: one(DURATION, "hold a call that needs a human this long for their answer") };

type WaitFlags = { readonly wait?: number; readonly maxAge?: number | null };

/** Makes each call's wait. `isResigned` says that the caller signs a fresh proof after the answer. */
export function waitsOf({ wait, maxAge }: WaitFlags, out: Output, isResigned = false): () => Wait | undefined {
  const age = maxAge ?? DEFAULT_MAX_AGE;
  if (wait && wait > age && !isResigned)
    out.warn(
      `a proof is good for ${formatDuration(age)}, so an answer that comes later lets only a fresh one through; see --max-age`,
    );
  const onHeld: Wait["onHeld"] = ({ stop }) =>
    out.note(out.who.within(`waiting for a human: ${stop.message}`), ...(stop.hint ? [stop.hint] : []));
  return () => (wait ? { until: Date.now() + wait, onHeld } : undefined);
}
