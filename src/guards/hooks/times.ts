/** How the hook shares out the time that an agent gives it. All times are in milliseconds. */

import { formatDuration } from "../../core/base/time.js";
import { usage } from "../../core/base/usage.js";

/** The most that the hook takes for its own work. */
const WORK = 10_000;

/** While a run looks at an event's paths, it does nothing else. */
const LOOKING_IN_RUN = 1000;

export interface HookTimes {
  /** For the hook's own work. */
  readonly work: number;
  /** The part of that for finding out which files an event names. */
  readonly looking: number;
  /** For a human's answer. */
  readonly wait: number;
  /** After all that, for recording that the calls which were admitted did not start. */
  readonly windingUp: number;
}

const workWithin = (timeout: number): number => Math.min(WORK, timeout / 3);
const longestWait = (timeout: number): number => Math.floor(timeout - 2 * workWithin(timeout));

/** Refuses a wait that would not end well before the agent stops waiting for the hook. */
export function hookTimes(timeout: number, wait = 0): HookTimes {
  const work = workWithin(timeout);
  const longest = longestWait(timeout);
  if (wait > longest)
    throw usage(
      `the hook has ${formatDuration(timeout)} to answer, so it cannot wait ${formatDuration(wait)} for a human`,
      `wait at most ${longest >= 1000 ? `${Math.floor(longest / 1000)}s` : `${longest}ms`}, or raise the timeout both for the hook and in the agent's settings, as trustchain init does`,
    );
  return { work, looking: 0.8 * work, wait, windingUp: 0.4 * work };
}

/** A run's wait is for its requests too, so the hook takes as much of it as the agent leaves time for. */
export function timesInRun(timeout: number, wait: number): HookTimes {
  const times = hookTimes(timeout, Math.min(wait, longestWait(timeout)));
  return { ...times, looking: Math.min(times.looking, LOOKING_IN_RUN) };
}
