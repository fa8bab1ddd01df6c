/** Turns a grant's `machine` field into entries, from what this machine and this shell have. */

import type { Entries } from "../../core/caveats/entries.js";
import type { MachinePart } from "../../grants/file.js";
import type { Project } from "../project.js";
import { type Found, requests } from "./found.js";
import { registries } from "./registries.js";
import { repository } from "./repository.js";
import { toolchains } from "./toolchains.js";

/** What each part came to when a token was signed. */
export type Machine = { readonly [P in MachinePart]?: Found };

const FINDERS: Readonly<Record<MachinePart, (project: Project) => Found | Promise<Found>>> = {
  toolchains,
  model: ({ agent }) => ({
    allow: agent.sandbox.modelUrls().map((url) => requests(`url prefix ${JSON.stringify(url)}`)),
  }),
  repository,
  registries,
};

export async function scanMachine(project: Project, parts: readonly MachinePart[]): Promise<Machine> {
  const found = parts.map(async (part) => [part, await FINDERS[part](project)]);
  return Object.fromEntries(await Promise.all(found));
}

/** The parts of `earlier` stand, since another shell has another PATH and a renewal must not widen the token. */
export function keeping(earlier: Machine | undefined, now: Machine): Machine {
  return Object.fromEntries(
    Object.entries(now).map(([part, found]) => [part, earlier?.[part as MachinePart] ?? found]),
  );
}

export function entriesOf(machine: Machine | undefined, parts: readonly MachinePart[]): Entries {
  const found = parts.flatMap((part) => machine?.[part] ?? []);
  return { allow: found.flatMap(({ allow }) => allow), deny: found.flatMap(({ deny }) => deny ?? []) };
}

/** The parts in which this shell finds something that `kept` lacks. */
export function partsWithMore(kept: Machine, now: Machine): MachinePart[] {
  const names = (found?: Found): string[] => (found?.allow ?? []).flatMap(({ where = [] }) => where.flatMap(itemsOf));
  const itemsOf = (rule: string): string[] => rule.replace(/^path under /, "").split(", ");
  return (Object.keys(now) as MachinePart[]).filter((part) =>
    names(now[part]).some((name) => !names(kept[part]).includes(name)),
  );
}
