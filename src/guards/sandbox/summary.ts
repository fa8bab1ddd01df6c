/** A run's boundary as plain data, for its record and for a dry run. */

import { describeEntry } from "../../core/caveats/entries.js";
import { allEntries } from "../../core/caveats/index.js";
import { type Chain, caveatsOf } from "../../core/token/chain.js";
import { isIn, isInAny } from "./boundary/paths.js";
import { TEMPORARY_FOLDERS } from "./boundary/system.js";
import type { Plan } from "./plan.js";
import type { PathKind } from "./running.js";

export type BoundarySummary = {
  readonly write: string[];
  /** What the token shares for reading alone. */
  readonly read: string[];
  /** Inside what may be written. */
  readonly read_only: string[];
  readonly hidden: string[];
  /** The system's programs, trustchain itself, and an agent's settings. */
  readonly provided: string[];
  readonly home: string;
  readonly variables: string[];
  readonly credentials: { name: string; hosts: string[] }[];
};

export function summaryOf({ boundary, home, provisions }: Plan): BoundarySummary {
  const { mounts, provided } = boundary;
  const readable = mounts.with("read").filter((path) => !provided.includes(path));
  const write = mounts.with("write");
  const isKept = (path: string): boolean => isInAny(path, write);
  return {
    write,
    read: readable.filter((path) => !isKept(path)),
    read_only: readable.filter(isKept),
    hidden: mounts.with("hidden"),
    provided: provided.toSorted(),
    home: home.path,
    variables: Object.keys(provisions.env).sort(),
    credentials: provisions.credentials.map(({ name, hosts }) => ({ name, hosts: [...hosts] })),
  };
}

/** The entries of each link that are about requests. */
export function requestRules({ links }: Chain): string[] {
  return allEntries(caveatsOf(links)).flatMap((entries) =>
    (["allow", "ask", "deny"] as const).flatMap((list) =>
      (entries[list] ?? [])
        .filter(({ actions }) => actions.includes("fetch"))
        .map((entry) => describeEntry(list, { ...entry, actions: ["fetch"] })),
    ),
  );
}

/** A write to the rest of the private home is no private matter: the agent would believe that it changed the user's file. */
export function kindOf({ boundary, home, provisions }: Plan, written: string, use: "read" | "write"): PathKind {
  const path = isIn(written, home.path) ? home.real + written.slice(home.path.length) : written;
  const throughLinks = boundary.rights.links.map((link) => link.path).filter((link) => !isIn(home.path, link));
  if (isInAny(path, [...boundary.shared, ...throughLinks])) return "shared";
  if (
    isInAny(
      path,
      provisions.ownFolders.map((folder) => `${home.real}/${folder}`),
    )
  )
    return "private";
  if (use === "read" && isInAny(path, [...boundary.provided, ...boundary.links.map((link) => link.path)]))
    return "private";
  if (isIn(path, home.real)) return use === "read" && home.has(path) ? "private" : "absent";
  return isInAny(path, TEMPORARY_FOLDERS) ? "private" : "absent";
}
