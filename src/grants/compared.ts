/** Reading the two sides of a comparison. It needs no key: one that cannot be found has a stand-in. */

import { isAbsolute, join, relative } from "node:path";
import { caught, Refusal, within } from "../core/base/refusal.js";
import { sha256 } from "../core/crypto/hash.js";
import { type Did, didOf } from "../core/crypto/identity.js";
import { grantCaveats } from "../core/mint/grant.js";
import type { Comparing } from "../core/token/compare/index.js";
import { openToken } from "../core/verify/authenticate.js";
import { placesOf } from "../gate/look/names.js";
import type { Identity, KeyReference } from "../keys/find.js";
import { isInline, nameOf, readText } from "../system/files.js";
import { RealPaths } from "../system/real-path.js";
import { type Compared, type Difference, diffGrants, type GrantDiff } from "./diff.js";
import { type GrantFile, type GrantFileOptions, grantFileFrom, grantFrom } from "./file.js";

type Find = (key: KeyReference) => Promise<Identity>;

const NOWHERE = "/dev/null";

/** A token is JSON too, with fields that no grant has. */
const isToken = (text: string): boolean => isInline(text) || /^\s*\{.*"issuer_did"/s.test(text);

async function sideAt(path: string, options: GrantFileOptions): Promise<GrantFile | Compared> {
  const text = isInline(path) ? path : await readText(path);
  return isToken(text) ? within(nameOf(path), () => openToken(text), "unreadable") : grantFileFrom(text, path, options);
}

/** A link in the checkout may lead out of the folder that it is in. */
function onThisDisk(): Comparing {
  const disk = new RealPaths();
  const real = (folder: string): string => `${placesOf(folder, disk).at(-1) ?? "\0"}/`.replace("//", "/");
  return {
    isInside: (inner, outer) => !isAbsolute(inner) || real(inner) === join(real(outer), relative(outer, inner), "/"),
  };
}

/** Compares two grant files as they would be signed at `now`. `comparing` says which folders count as inside others. */
export async function diffSides(
  sides: readonly [GrantFile | Compared, GrantFile | Compared],
  find: Find,
  comparing: Comparing,
): Promise<GrantDiff> {
  // A grant counts as signed when the token beside it was, so that their lives are compared.
  const tokens = sides.flatMap((side) => ("leaf" in side ? side.leaf.issuedAt : []));
  const now = Math.min(Date.now(), ...(tokens.length === 1 ? tokens : []));
  const names = new Map<Did, string>();
  const lenient: Find = async (key) => {
    const found = await caught(find(key));
    const { did } = found instanceof Refusal ? { did: didOf(sha256(key.text)) } : found;
    names.set(did, key.text);
    return { did };
  };
  const [old, next] = await Promise.all(
    sides.map(async (side) =>
      "grant" in side ? grantCaveats(await grantFrom({ ...side, machine: [] }, now, lenient), { now }) : side,
    ),
  );
  const [before = [], after = []] = sides.map((side) => ("grant" in side ? side.machine : []));
  const parts = (some: readonly string[], others: readonly string[], prefix: string): Difference[] =>
    some.filter((part) => !others.includes(part)).map((part) => ({ text: `${prefix}machine ${part}`, example: null }));
  const named = ({ text, example }: Difference): Difference => ({
    text: text.replace(/did:agent:[0-9a-f]{32}/g, (did) => names.get(did) ?? did),
    example,
  });
  const { gained, lost } = diffGrants(old as Compared, next as Compared, now, comparing);
  return {
    gained: [...gained.map(named), ...parts(after, before, "")],
    lost: [...lost.map(named), ...parts(before, after, "no longer: ")],
  };
}

/** Each path is that of a grant file or a token. `.` stands for one folder in both: the project of the new one. */
export async function diffFiles(
  paths: readonly [string, string],
  find: Find,
  options: GrantFileOptions = {},
): Promise<GrantDiff> {
  const [oldPath, newPath] = paths;
  const next = await sideAt(newPath, options);
  const old = await sideAt(oldPath, options);
  if (!("grant" in old && "grant" in next)) return diffSides([old, next], find, onThisDisk());
  const moved = await grantFileFrom(old.text, oldPath, options, next.folder);
  // A key's file is beside the grant that names it. For a grant on stdin, nobody knows what that file held.
  return diffSides([{ ...moved, folder: old.folder ?? NOWHERE }, next], find, onThisDisk());
}
