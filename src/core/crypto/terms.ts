/** When a trusted key counts. Its term is compared with the time of a call or of a record, never with a date that it signed. */

import * as v from "valibot";
import { within } from "../base/refusal.js";
import { formatTime } from "../base/time.js";
import { did, number, shaped } from "../json/shape.js";
import type { Did } from "./identity.js";

export const ROLES = ["root", "recorder", "auditor"] as const;
export type Role = (typeof ROLES)[number];

/** It starts at `from`, and is over at `until`. Both are in milliseconds. A key with no term in a role has it always. */
export type Term = { readonly key: Did; readonly role: Role; readonly from?: number; readonly until?: number };

/** Every root, past, present or to come, and the terms of those that have one. */
export interface RootSet {
  readonly roots: readonly Did[];
  readonly terms?: readonly Term[];
}

export const termShape = v.strictObject({
  key: did,
  role: v.picklist(ROLES),
  from: v.optional(number),
  until: v.optional(number),
}) as v.GenericSchema<Term>;

const termsOfKey = (terms: readonly Term[], role: Role, key: Did): Term[] =>
  terms.filter((term) => term.key === key && term.role === role);

/** The first release kept no times for what it recorded, and then `time` is undefined. That was before any term was set. */
export function isInTerm(terms: readonly Term[] | undefined, role: Role, key: Did, time: number | undefined): boolean {
  if (!terms?.length || time === undefined) return true;
  const own = termsOfKey(terms, role, key);
  return (
    own.length === 0 || own.some(({ from = time, until = Number.POSITIVE_INFINITY }) => from <= time && time < until)
  );
}

export function isRootAt({ roots, terms }: RootSet, key: Did, time: number | undefined): boolean {
  return roots.includes(key) && isInTerm(terms, "root", key, time);
}

export function rootsAt(set: RootSet, time: number): readonly Did[] {
  return set.terms?.length ? set.roots.filter((root) => isRootAt(set, root, time)) : set.roots;
}

/** For a message about a key that is outside its term. */
export function describeTerm(terms: readonly Term[] | undefined, role: Role, key: Did): string {
  const spans = termsOfKey(terms ?? [], role, key).map(({ from, until }) =>
    [from !== undefined && `from ${formatTime(from)}`, until !== undefined && `until ${formatTime(until)}`]
      .filter(Boolean)
      .join(" "),
  );
  return `is a ${role} only ${spans.join(", and ")}`;
}

/** Throws for a term with a field that is unknown or of the wrong kind, which would otherwise limit nothing. */
export function checkTerms(terms: readonly Term[] | undefined): void {
  for (const term of terms ?? []) within("terms", () => shaped(termShape, term, "term"), "usage");
}
