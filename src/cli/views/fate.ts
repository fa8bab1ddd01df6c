/** What became of a request, in words. */

import type { Fate } from "../../audit/index.js";
import type { Did } from "../../core/index.js";

export function fateText({ state, by, reason, ran }: Fate, nameOf: (key: Did) => string): string {
  const names = by.map(nameOf).join(", ");
  if (state === "waiting") return by.length > 0 ? `still waiting, with the approval of ${names}` : "still waiting";
  const answer = `${state} by ${names}${reason ? `: ${reason}` : ""}`;
  if (state === "denied") return answer;
  return `${answer}; ${ran === null ? "it has not run" : `it ran as record ${ran}`}`;
}
