import type { Refusal } from "../../core/base/refusal.js";
import { UnknownRecord } from "../../ledger/records/unknown.js";

const KINDS = {
  record_altered: "Tampered",
  record_missing: "Tampered",
  record_misplaced: "Tampered",
  untrusted_recorder: "Tampered",
  tail_cut: "Tampered",
  history_rewritten: "Tampered",
  checkpoint_unsigned: "Tampered",
  not_included: "Tampered",
  snapshot_unsigned: "Tampered",
  findings: "Findings",
  torn: "CannotDecide",
  redacted: "CannotDecide",
  archived: "CannotDecide",
  unknown_type: "CannotDecide",
  unreadable: "CannotDecide",
} as const;

export type ProblemCode = keyof typeof KINDS;

/** Why an audit does not pass. */
export interface Problem {
  readonly kind: (typeof KINDS)[ProblemCode];
  readonly code: ProblemCode;
  readonly message: string;
  readonly hint?: string;
  /** The first record that cannot be believed. */
  readonly record?: number;
}

export function problem(code: ProblemCode, message: string, details: Pick<Problem, "hint" | "record"> = {}): Problem {
  return { kind: KINDS[code], code, message, ...details };
}

/** A record that does not open was altered, unless it is genuine and only says something that this release does not know. */
export function unopened(record: number, refusal: Refusal): Problem {
  return refusal instanceof UnknownRecord
    ? problem("unknown_type", `record ${record}: ${refusal.message}`, { record, hint: "upgrade trustchain" })
    : problem("record_altered", `record ${record} was altered: ${refusal.message}`, { record });
}

/** Tampering outranks findings, which outrank "cannot decide". Among equals the earliest record stands. */
export function gravest(problems: readonly (Problem | undefined)[]): Problem | undefined {
  const rank = ({ kind }: Problem): number => ["Tampered", "Findings", "CannotDecide"].indexOf(kind);
  const place = ({ record }: Problem): number => record ?? Number.MAX_SAFE_INTEGER;
  return problems.filter((found) => found !== undefined).sort((a, b) => rank(a) - rank(b) || place(a) - place(b))[0];
}
