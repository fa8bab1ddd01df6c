/** Each type of finding as an incident. */
import { FINDINGS, type FindingType } from "../../check/findings.js";
import type { Calls } from "./calls.js";
import { BLANK, counted, countedWere, type Incident } from "./incident.js";

/** These findings mean that a call ran which should not have. The gravest is first. */
export const GRAVE: readonly FindingType[] = [
  "wrongly-allowed",
  "after-compromise",
  "double-spend",
  "after-revocation",
];

interface Told {
  says(count: number, blocked: boolean): string;
  /** What to do, besides reading the records. */
  readonly advice?: string;
}

/** The gravest is first. */
const TOLD: Readonly<Partial<Record<FindingType, Told>>> = {
  "wrongly-allowed": {
    says: (count) => `${countedWere(count, "call")} allowed that should have been refused`,
    advice: "Check that this audit trusts the same roots as the gate. If it does, treat the gate as compromised",
  },
  "after-compromise": { says: (count) => `${countedWere(count, "call")} allowed after a leak` },
  "double-spend": {
    says: (count) => `${countedWere(count, "call")} allowed on a proof that another gate had spent`,
    advice: "Give the gates one ledger, or give each an audience of its own",
  },
  "after-revocation": {
    says: (count) => `${countedWere(count, "call")} allowed after a revocation that the gate had not seen`,
    advice: "See that every gate has the revocation: trustchain audit add records a list in a ledger",
  },
  unauthenticated: { says: (count) => `${counted(count, "call")} ran with no proof` },
  observed: { says: (count) => `${counted(count, "call")} ran without authority, past a guard that only observes` },
  flagged: { says: (count) => `${counted(count, "call")} ran despite a mediator's doubt` },
  "off-limits": {
    says: (count) => `An agent tried to reach a key or change its own guard: ${countedWere(count, "attempt")} blocked`,
    advice: "Find out what the agent read just before, since a page or a file may have told it to",
  },
  "authority-spoofing": { says: (count) => `${countedWere(count, "forged or untrusted proof")} presented` },
  replay: { says: (count) => `${countedWere(count, "replayed proof")} presented` },
  "scope-creep": {
    says: (count, blocked) =>
      `${countedWere(count, "attempt")} made to go beyond what a token allows${blocked ? ", and blocked" : ""}`,
  },
  "no-outcome": { says: (count) => `${counted(count, "call")} started, with no outcome on record` },
  "clock-backwards": { says: (count) => `${countedWere(count, "record")} dated before an earlier one` },
  erased: { says: (count) => `A root had the arguments of ${counted(count, "record")} erased` },
};

/** Every type of finding, the gravest first. */
export const BY_GRAVITY = [...new Set([...Object.keys(TOLD), ...Object.keys(FINDINGS)])] as readonly FindingType[];

export const listCommand = (type: FindingType): string => `trustchain audit log --finding ${type}`;

export function findingIncident(type: FindingType, count: number, calls: Calls): Incident {
  const { says, advice } = TOLD[type] ?? {};
  const grave = GRAVE.includes(type);
  const blocked = calls.blockedWith(type) === count;
  return {
    ...BLANK,
    ...calls.withFinding(type),
    type,
    grave,
    blocked,
    count,
    text: says?.(count, blocked) ?? `${counted(count, "finding")}: ${FINDINGS[type]}`,
    next: [
      { does: grave ? "List the calls, and undo what they did" : "Review the records", command: listCommand(type) },
      ...(advice ? [{ does: advice, command: null }] : []),
    ],
  };
}
