/**
 * This folder turns an audit's findings into what happened, and what to do next.
 *
 * One thing that happened, as an audit tells it: in a sentence, with the calls behind it and what to do next.
 */
import type { Did } from "../../../core/crypto/identity.js";
import type { FindingType } from "../../check/findings.js";
import type { RecordRef } from "../trace.js";

/** The calls of one action that are part of an incident. */
export type ActionCalls = {
  readonly action: string;
  readonly calls: number;
  readonly first: string;
  readonly last: string;
  /** A few of the agents that made them, and how many did in all. */
  readonly agents: readonly Did[];
  readonly agent_count: number;
  /** The earliest few. */
  readonly records: readonly RecordRef[];
};

export type NextStep = { readonly does: string; readonly command: string | null };

/** Whether a key is stopped now. It is `unknown` if the logs cannot show that their gates refuse it. */
export type KeyState = { readonly stopped: "yes" | "no" | "unknown"; readonly text: string };

export type Incident = {
  readonly type: "leak" | "revocation" | "pause" | FindingType;
  /** Whether a call ran that should not have. */
  readonly grave: boolean;
  /** Whether each of its records is a call that the gate refused, so that none of them ran. */
  readonly blocked: boolean;
  readonly text: string;
  /** The finding that marks its records, and how many of them are part of it. */
  readonly finding: FindingType | null;
  readonly count: number;
  /** The first few actions of those records. The field's name is part of the JSON output. */
  readonly deeds: readonly ActionCalls[];
  /** For a leak, a revocation or a pause. A pause of every gate has a state and no key. */
  readonly key: Did | null;
  readonly state: KeyState | null;
  readonly leaked_at: string | null;
  readonly revoked_at: string | null;
  readonly next: readonly NextStep[];
};

export const BLANK = {
  grave: false,
  blocked: false,
  finding: null,
  count: 0,
  deeds: [],
  key: null,
  state: null,
  leaked_at: null,
  revoked_at: null,
  next: [],
} as const satisfies Partial<Incident>;

export interface HeadlineOptions {
  /** A key's name on this machine. It never comes from the log. */
  nameOf(did: Did): string | undefined;
  readonly now: number;
}

export const nameIn = ({ nameOf }: HeadlineOptions, did: Did): string => nameOf(did) ?? `${did.slice(0, 18)}…`;

export const figure = (value: number): string => String(value).replace(/\B(?=(?:\d{3})+$)/g, ",");
export const counted = (value: number, noun: string): string => `${figure(value)} ${noun}${value === 1 ? "" : "s"}`;
export const countedWere = (value: number, noun: string): string =>
  `${counted(value, noun)} ${value === 1 ? "was" : "were"}`;

/** Such as "14:02 UTC on 4 Mar 2026". */
export function moment(time: number): string {
  const [, day, month, year, clock = ""] = new Date(time).toUTCString().split(" ");
  return `${clock.slice(0, 5)} UTC on ${Number(day)} ${month} ${year}`;
}
