/** Whether the token in a project still serves. */

import { join, resolve } from "node:path";
import { attempt, caught, type Refusal, within } from "../core/base/refusal.js";
import { conditionsOf } from "../core/caveats/entries.js";
import { allEntries, type Caveat } from "../core/caveats/index.js";
import type { Condition } from "../core/caveats/rules/index.js";
import { sha256 } from "../core/crypto/hash.js";
import type { Json } from "../core/json/value.js";
import { fingerprint } from "../core/json/write.js";
import { grantCaveats } from "../core/mint/grant.js";
import { type Chain, caveatsOf } from "../core/token/chain.js";
import { openToken } from "../core/verify/authenticate.js";
import { type GrantFile, grantFrom } from "../grants/file.js";
import { HookMemory } from "../guards/hooks/memory.js";
import { isIn } from "../guards/sandbox/boundary/paths.js";
import type { TrustFile } from "../keys/trust-file.js";
import { identityWith } from "../keys/trusted-names.js";
import { decode, readBytes } from "../system/files.js";
import { hookFolder } from "../system/home.js";
import type { Project } from "./project.js";

/** The caveats that the file's grant comes to, if it is signed at `now`. */
export async function caveatsFrom(file: GrantFile, now: number, trust?: TrustFile): Promise<Caveat[]> {
  return grantCaveats(await grantFrom(file, now, (key) => identityWith(trust, key)), { now });
}

export function tokenAt(path: string): Chain | Refusal {
  return attempt(() => within(path, () => openToken(decode(readBytes(path)))));
}

/** A token from before the `shell_` types has the same rules, and is renewed like any other. */
const rightsIn = (caveats: readonly Caveat[]): string =>
  fingerprint(caveats.map(({ type, value }) => ({ type: type.replace(/^shell_/, ""), value })) as Json);

export async function isMadeFrom({ leaf }: Chain, file: GrantFile, trust?: TrustFile): Promise<boolean> {
  return rightsIn(await caveatsFrom(file, leaf.issuedAt, trust)) === rightsIn(leaf.caveats);
}

/** For each token to which only "always" has added since, the token that has all those entries. */
const widenings = (): HookMemory<{ issuedAt: number; rights: string }> => new HookMemory(join(hookFolder(), "widened"));

export function noteWidening(earlier: Chain, { leaf }: Chain): void {
  const name = sha256(earlier.leaf.id);
  widenings().remove(name);
  widenings().add(name, { issuedAt: leaf.issuedAt, rights: sha256(rightsIn(leaf.caveats)) });
}

async function servesOn(chain: Chain, file: GrantFile, trust?: TrustFile): Promise<boolean> {
  if (await isMadeFrom(chain, file, trust)) return true;
  const wider = widenings().get(sha256(chain.leaf.id));
  return wider !== undefined && wider.rights === sha256(rightsIn(await caveatsFrom(file, wider.issuedAt, trust)));
}

/**
 * Those of a set-up's tokens whose rights are not the grant's. One that was only renewed, or added to by "always", serves
 * on, since helpers hang on it.
 */
export async function outdated<T extends { chain: Chain }>(
  tokens: readonly T[],
  file: GrantFile,
  trust?: TrustFile,
): Promise<T[]> {
  const isCurrent = await Promise.all(tokens.map(({ chain }) => caught(servesOn(chain, file, trust))));
  return tokens.filter((_, at) => isCurrent[at] !== true);
}

/** A grant names folders in full, so one from another checkout, or from before a move, is about another place. */
export function unreadProject({ folder, grantFile }: Project, { links }: Chain): string | undefined {
  const rules = allEntries(caveatsOf(links))
    .flatMap(({ allow = [] }) => allow.filter(({ actions }) => actions.includes("read")))
    .map(conditionsOf);
  const isNear = (path: string): boolean => isIn(resolve(path), folder) || isIn(folder, resolve(path));
  const isElsewhere = (rule: Condition): boolean => rule.rule === "under" && !rule.folders.some(isNear);
  const reads = rules.filter((entry) => !entry.some((rule) => rule.rule === "matches" || rule.name === "private"));
  return reads.length > 0 && reads.every((entry) => entry.some(isElsewhere))
    ? `${grantFile} allows no reading in ${folder}; correct its paths, or delete it to get a new one`
    : undefined;
}
