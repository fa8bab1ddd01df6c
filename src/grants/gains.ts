/** What one grant gives that another does not. In doubt, it is more. */

import { formatDuration, formatTime, MILLISECONDS } from "../core/base/time.js";
import { describeEntry, type EntryList, type GrantEntry } from "../core/caveats/entries.js";
import type { GrantFile } from "./file.js";

/**
 * Rules are compared as text. A folder inside another is not taken for less, since it may be a link that leads out.
 */
function isWithin(entry: GrantEntry, action: string, wider: readonly GrantEntry[]): boolean {
  return wider.some(
    ({ actions, where = [] }) => actions.includes(action) && where.every((rule) => entry.where?.includes(rule)),
  );
}

function beyond(list: EntryList, entries: readonly GrantEntry[] = [], wider: readonly GrantEntry[] = []): string[] {
  return entries.flatMap((entry) => {
    const actions = entry.actions.filter((action) => !isWithin(entry, action, wider));
    return actions.length > 0 ? describeEntry(list, { ...entry, actions }) : [];
  });
}

/** A dropped `ask` entry gives nothing, since its calls are then refused. */
function entryGains({ grant: { entries: old } }: GrantFile, { grant: { entries } }: GrantFile): string[] {
  return [
    ...beyond("allow", entries.allow, old.allow),
    ...beyond("ask", entries.ask, [...(old.allow ?? []), ...(old.ask ?? [])]),
    ...beyond("deny", old.deny, entries.deny).map((entry) => `no longer: ${entry}`),
  ];
}

function lifeGains(old: GrantFile, file: GrantFile): string[] {
  const now = Date.now();
  const endOf = ({ ttl = MILLISECONDS.h, grant }: GrantFile): number =>
    grant.expiresAt ?? Math.max(now, grant.notBefore ?? now) + ttl;
  if (endOf(file) <= endOf(old)) return [];
  const isDated = file.grant.expiresAt !== undefined || file.grant.notBefore !== undefined;
  return [`a longer life: ${isDated ? `until ${formatTime(endOf(file))}` : formatDuration(endOf(file) - now)}`];
}

/** A depth and a milder class both give more to the agent's helpers. */
function helperGains({ grant: old }: GrantFile, { grant }: GrantFile): string[] {
  const milder = [
    ...(grant.read ?? []).filter((action) => !old.read?.includes(action)),
    ...(grant.reversible ?? []).filter((action) => !old.read?.includes(action) && !old.reversible?.includes(action)),
  ];
  return [
    ...((grant.depth ?? 0) > (old.depth ?? 0) ? [`more hops: depth ${grant.depth}`] : []),
    ...(milder.length > 0 ? [`a milder class for ${milder.join(", ")}`] : []),
  ];
}

/** A limit counts if the old grant had it, and any other field counts always. */
function fieldGains(old: GrantFile, file: GrantFile): string[] {
  const limitsOf = ({ grant }: GrantFile): Record<string, unknown> => ({
    audience: grant.audiences,
    not_before: grant.notBefore,
    max_cost: grant.maxCost,
    max_uses: grant.maxUses,
    budget: grant.budget,
    resource: grant.resources,
    "where or only_args": grant.rules?.length ? grant.rules : undefined,
    "context or custom": grant.caveats?.length ? grant.caveats : undefined,
  });
  const othersOf = ({ grant, quorum }: GrantFile): Record<string, unknown> => ({
    approvers: quorum,
    decay: grant.decay,
    any_resource: grant.anyResource,
  });
  const had = Object.entries(limitsOf(old)).filter(([, value]) => value !== undefined);
  const now = { ...limitsOf(file), ...othersOf(file) };
  return [...had, ...Object.entries(othersOf(old))]
    .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(now[name]))
    .map(([name]) => (now[name] === undefined ? `no longer: ${name}` : `${name}: ${JSON.stringify(now[name])}`));
}

/** One line for each thing that `file` may give and `old` does not. Both have their machine's parts written out. */
export function gainsOver(old: GrantFile, file: GrantFile): string[] {
  return [entryGains, lifeGains, helperGains, fieldGains].flatMap((gains) => gains(old, file));
}
