/** Revocation lists: JSON Lines of revocations and seals. A list is read whole or not at all. */

import * as v from "valibot";
import { LIMITS } from "../base/limits.js";
import { closedOptions } from "../base/options.js";
import { Refusal, within } from "../base/refusal.js";
import { formatTime, instant } from "../base/time.js";
import type { AnySigner, Did } from "../crypto/identity.js";
import type { SignedBy } from "../crypto/signing.js";
import { openStatement, statementShape, statementType, typeOf } from "../crypto/statement.js";
import { splitLines } from "../json/lines.js";
import { parseJson } from "../json/parse.js";
import { hex32, shaped, time } from "../json/shape.js";
import { REVOCATION, type Revocation } from "./revocation.js";

export const SEAL = statementType("revocation-list/1", { expires_at: time, ids: v.array(hex32) });

/** A seal that covers its own `ids`, and all that is covered by the earlier seals that it `extends`. */
export const RESEAL = statementType("revocation-list/2", {
  expires_at: time,
  extends: v.array(hex32),
  ids: v.array(hex32),
});

export type Seal = ReturnType<typeof SEAL.open | typeof RESEAL.open>;

export const isSealType = (type: unknown): boolean => type === SEAL.type || type === RESEAL.type;

const extendedBy = ({ payload }: Seal): readonly string[] => ("extends" in payload ? payload.extends : []);

export interface RevocationList {
  /** What messages call it. */
  readonly name: string;
  readonly revocations: readonly Revocation[];
  readonly seals: readonly Seal[];
  /** It came by a way that anyone could have edited, so it counts only under a root's current seal. */
  readonly mustBeSealed?: boolean;
}

/** Throws "cannot decide" if the list has no line, or if any is damaged, badly signed or of an unknown type. */
export function parseRevocationList(text: string, name = "the revocation list"): RevocationList {
  const list = parseListSoFar(text, name);
  if (list.revocations.length + list.seals.length > 0) return list;
  throw new Refusal("revocations_unusable", `${name} is empty, which is how a failed download leaves a list`, {
    hint: "fetch it again; if nothing is revoked yet, have a root seal the empty file",
    topic: "empty_list",
  });
}

/** For a list that is about to get a line, and so may have none yet. */
export function parseListSoFar(text: string, name: string): RevocationList {
  const [revocations, seals]: [Revocation[], Seal[]] = [[], []];
  const read = (line: string): void => {
    const signed = openStatement(shaped(statementShape, parseJson(line), "revocation"), "this line");
    if (typeOf(signed) === SEAL.type) seals.push(SEAL.read(signed));
    else if (typeOf(signed) === RESEAL.type) seals.push(RESEAL.read(signed));
    else revocations.push(REVOCATION.read(signed));
  };
  for (const entry of within(name, () => splitLines(text, LIMITS.bytes), "revocations_unusable")) {
    within(`${name}, line ${entry.line}`, () => read(entry.text), "revocations_unusable");
  }
  return { name, revocations, seals };
}

/** The ids of a list's revocations, each once. */
export const idsIn = ({ revocations }: RevocationList): string[] =>
  [...new Set(revocations.map(({ id }) => id))].sort();

const checkSealOptions = closedOptions<{ now: number; expiresAt: number }>("a seal's options", {
  now: "any",
  expiresAt: "any",
});

/** A root signs a seal to say that the list holds these revocations, and is current until `expiresAt`. */
export function sealList<S extends AnySigner>(
  root: S,
  list: RevocationList,
  options: { now: number; expiresAt: number },
): SignedBy<S, Seal> {
  checkSealOptions(options);
  const { now, expiresAt } = options;
  return SEAL.sign(root, { expires_at: formatTime(expiresAt), ids: idsIn(list) }, now);
}

/** As `sealList`, for a seal that is to be appended to the list. It repeats no id that the root has sealed there. */
export function resealList<S extends AnySigner>(
  root: S,
  list: RevocationList,
  times: { now: number; expiresAt: number },
): SignedBy<S, Seal> {
  const own = list.seals.filter(({ signer }) => signer === root.did);
  const cut = cutFault(list, own);
  if (cut) throw new Refusal("revocations_unusable", cut, { hint: "restore the whole list; no new seal can mend it" });
  const covered = new Set<string>();
  const reached = new Set<string>();
  const bases = [] as string[];
  for (const seal of own.reverse().sort((a, b) => b.signedAt - a.signedAt)) {
    if (!reached.has(seal.id)) {
      if (seal.payload.ids.every((id) => covered.has(id))) continue;
      bases.push(seal.id);
    }
    for (const id of seal.payload.ids) covered.add(id);
    for (const id of extendedBy(seal)) reached.add(id);
  }
  if (bases.length === 0) return sealList(root, list, times);
  const ids = idsIn(list).filter((id) => !covered.has(id));
  return RESEAL.sign(root, { expires_at: formatTime(times.expiresAt), extends: bases, ids }, times.now);
}

/** What these seals show to be missing from the list. */
function cutFault({ name, revocations }: RevocationList, seals: readonly Seal[]): string | undefined {
  const present = new Set(revocations.map(({ id }) => id));
  const sealsPresent = new Set(seals.map(({ id }) => id));
  if (seals.some(({ payload }) => payload.ids.some((id) => !present.has(id))))
    return `${name} was cut: a revocation that its seal covers is missing`;
  if (seals.some((seal) => extendedBy(seal).some((id) => !sealsPresent.has(id))))
    return `${name} was cut: an earlier seal that its seal extends is missing`;
  return undefined;
}

const cuts = new WeakMap<RevocationList, { asked: string; fault: string | undefined }>();

/** A gate asks on every call, and the answer changes only with the list or with the seals that count. */
function knownCutFault(list: RevocationList, seals: readonly Seal[]): string | undefined {
  const asked = [list.revocations.length, list.seals.length, ...new Set(seals.map(({ signer }) => signer))].join();
  if (cuts.get(list)?.asked !== asked) cuts.set(list, { asked, fault: cutFault(list, seals) });
  return cuts.get(list)?.fault;
}

function sealFault(list: RevocationList, roots: readonly Did[], now: number): string | undefined {
  const { name, seals } = list;
  const trusted = seals.filter(({ signer }) => roots.includes(signer));
  if (trusted.length === 0) return `${name} has no seal from a trusted root`;
  const cut = knownCutFault(list, trusted);
  if (cut) return cut;
  // If two seals were signed at the same instant, the one that expires first counts, whatever the order of the lines.
  const byAge = (a: Seal, b: Seal): number =>
    a.signedAt - b.signedAt || instant(b.payload.expires_at) - instant(a.payload.expires_at);
  const newest = new Map(trusted.toSorted(byAge).map((seal) => [seal.signer, seal]));
  const stale = [...newest.values()].find(({ payload }) => !(now <= instant(payload.expires_at)));
  return stale && `${name} is stale: its seal expired at ${stale.payload.expires_at}`;
}

/** Every list must carry a current, complete seal from a trusted root, and the chain's own root must have sealed one. */
export function checkSeals(
  lists: readonly RevocationList[],
  root: Did | undefined,
  roots: readonly Did[],
  now: number,
): Refusal | undefined {
  const sealedByRoot = lists.some(({ seals }) => seals.some(({ signer }) => signer === (root ?? signer)));
  const fault =
    lists.map((list) => sealFault(list, roots, now)).find(Boolean) ??
    (sealedByRoot ? undefined : `no revocation list is sealed by ${root ? `the chain's root, ${root}` : "a root"}`);
  const hint = "fetch the current list, or have the root seal it";
  return fault === undefined ? undefined : new Refusal("revocations_unusable", fault, { hint, topic: "seal_unusable" });
}
