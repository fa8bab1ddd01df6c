/** How the hook shares out the time that an agent gives it. All times are in milliseconds. */

import { formatDuration } from "../../core/base/time.js";
import { usage } from "../../core/base/usage.js";

/** The most that the hook takes for its own work. */
const WORK = 10_000;

export interface HookTimes {
  /** For the hook's own work. */
  readonly work: number;
  /** The part of that for finding out which files an event names. */
  readonly looking: number;
  /** For a human's answer. */
  readonly wait: number;
}

/** Refuses a wait that would not end well before the agent stops waiting for the hook. */
export function hookTimes(timeout: number, wait = 0): HookTimes {
  const work = Math.min(WORK, timeout / 3);
  const longest = Math.floor(timeout - 2 * work);
  if (wait > longest)
    throw usage(
      `the hook has ${formatDuration(timeout)} to answer, so it cannot wait ${formatDuration(wait)} for a human`,
      `give a --wait of at most ${longest >= 1000 ? `${Math.floor(longest / 1000)}s` : `${longest}ms`}, or raise both --timeout and the timeout in the agent's settings, as trustchain init does`,
    );
  return { work, looking: 0.8 * work, wait };
}
