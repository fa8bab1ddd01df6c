/** A chain's effective rights, after intersection and decay. */

import { type Chain, formatDuration, formatTime, type Remaining, rightsOf } from "../../core/index.js";
import { columns } from "../io/terminal.js";

const timeOrNull = (time: number | undefined): string | null => (time === undefined ? null : formatTime(time));

export function rightsJson(chain: Chain): object {
  const { actions, audiences = null, expiresAt, notBefore, depth = null, limits } = rightsOf(chain);
  return {
    actions: actions?.map(({ needsHuman, ...action }) => ({ ...action, needs_human: needsHuman })) ?? null,
    limits,
    audiences,
    not_before: timeOrNull(notBefore),
    expires_at: timeOrNull(expiresAt),
    depth,
  };
}

export function describeRemaining({ uses, budget }: Remaining): string[] {
  return [...(uses === null ? [] : [`${uses} use(s)`]), ...(budget === null ? [] : [`${budget} of the budget`])];
}

function expiry(time: number | undefined, now: number): string {
  if (time === undefined) return "never";
  return `${formatTime(time)} (${time < now ? `expired ${formatDuration(now - time)} ago` : `in ${formatDuration(time - now)}`})`;
}

export function rightsLines(chain: Chain, remaining?: Remaining): string[] {
  const { actions, audiences, expiresAt, notBefore, depth, limits } = rightsOf(chain);
  const named = actions?.map(
    ({ name, class: kind, needsHuman }) => `${name} (${kind}${needsHuman ? ", needs a human" : ""})`,
  );
  const onward =
    depth === undefined
      ? "without limit"
      : depth > 0
        ? `${depth} more hop(s)`
        : depth === 0
          ? "no"
          : "no; it is already too deep to use";
  const rows: [string, string | undefined][] = [
    ["actions", named ? named.join(", ") || "none" : "any"],
    ...(limits.length > 0 ? limits : ["any resource"]).map((limit, at): [string, string] => [
      at === 0 ? "within" : "",
      limit,
    ]),
    ["only at", audiences && (audiences.join(", ") || "no verifier")],
    ["starts", notBefore === undefined ? undefined : formatTime(notBefore)],
    ["expires", expiry(expiresAt, Date.now())],
    ["pass on", onward],
    ["left", (remaining && describeRemaining(remaining).join(", ")) || undefined],
  ];
  return columns(
    rows.filter((row): row is [string, string] => row[1] !== undefined),
    "  ",
  );
}
