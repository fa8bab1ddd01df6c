/** Every fact that a ledger keeps. Stored ledgers depend on these keys and values. */
import type { Usage } from "../../core/caveats/definition.js";
import type { Did } from "../../core/crypto/identity.js";
import type { Term } from "../../core/crypto/terms.js";
import type { Assessed } from "../../core/kernel/assessments.js";
import type { Pause } from "../../core/statements/pause.js";
import type { FactKey } from "./sheet.js";

/** One recorder's latest freeze. */
export interface Frozen {
  readonly record: number;
  /** When it was recorded. The first release did not keep this. */
  readonly recordedAt?: number;
  readonly by: Did;
  readonly serial: number;
  readonly hash: string;
  readonly policy: string;
  readonly file: string | null;
}

/** What the outcome of a call at a served gate must match. */
export interface Ticket {
  readonly hash: string;
  readonly instruction: string | null;
}

/** One of a key's recent requests for a token. Once it is answered, it has a token's id or a denial's reason, and no statement. */
export interface Asked {
  readonly record: number;
  readonly time: number;
  /** The hash of what it asks for. */
  readonly wanted: string;
  readonly statement?: string;
  readonly token?: string;
  readonly denial?: string;
  readonly deniedAt?: number;
}

export const FACT = {
  /** The record that spent a nonce. */
  nonce: (invoker: Did, nonce: string): FactKey<number> => `nonce:${invoker.slice(10)}:${nonce}`,
  /** The record that holds a token. */
  grant: (token: string): FactKey<number> => `grant:${token}`,
  usage: (link: string): FactKey<Usage> => `usage:${link}`,
  /** The revocations that name a link or a key, as text. */
  revoked: (subject: string): FactKey<string[]> => `revoked:${subject}`,
  /** The action record that may be continued once. */
  awaits: (instruction: string, state: string): FactKey<number> => `awaits:${instruction}:${state}`,
  /** It is there from the admission of a call at a served gate until its outcome. */
  ticket: (record: number): FactKey<Ticket> => `ticket:${record}`,
  /** The latest record in which a call stopped for a human. */
  pending: (call: string): FactKey<number> => `pending:${call}`,
  /** Each signer's latest answer to a call, as text. */
  answers: (call: string): FactKey<Record<Did, string>> => `answers:${call}`,
  /** The invocation that spent an approval. */
  spent: (approval: string): FactKey<string> => `spent:${approval}`,
  asked: (key: Did): FactKey<Asked[]> => `asked:${key}`,
  assessed: (subject: string): FactKey<Assessed> => `assessed:${subject}`,
  /** The record that holds an assessment. */
  assessment: (id: string): FactKey<number> => `assessment:${id}`,
  paused: (subject: Did | null): FactKey<Pause[]> => `paused:${subject ?? "all"}`,
  kernel: (recorder: Did): FactKey<Frozen> => `kernel:${recorder}`,
  latestFreeze: "freeze" as FactKey<{ serial: number; recorder: Did }>,
  /** Every root that a gate of this ledger has trusted. It is advice for commands; no verdict rests on it. */
  roots: "roots" as FactKey<string[]>,
  /** Those roots' terms, as the latest gate to trust each had them. It is advice too. */
  terms: "terms" as FactKey<Term[]>,
  /** When the revocation of a key was first recorded. */
  recorded: (revocation: string): FactKey<number> => `recorded:${revocation}`,
  /** The record that holds the erasure of this one. */
  erased: (record: number | ""): FactKey<number> => `erased:${record}`,
  /** It is there from an erasure until the bytes have left the store's files. No record implies it. */
  unscrubbed: (record: number | ""): FactKey<true> => `unscrubbed:${record}`,
  /** The `prune/1` after which this store's records start, as text. No record implies it, nor those below. */
  pruned: "pruned" as FactKey<string>,
  /** It is there from a prune until the archived records have left the store. */
  unswept: "unswept" as FactKey<true>,
  /** A signed request that a served gate answered, by the time that it was signed. No record implies it. */
  answered: (signedAt: number | "", request = ""): FactKey<true> => `answered:${signedAt}${request && `:${request}`}`,
  /** When a served gate last tried whether it can write. No record implies it. */
  probed: "probed" as FactKey<number>,
  /** The snapshots that the store holds, whole or in part. */
  snapshots: "snapshots" as FactKey<{ hash: string; parts: number; size: number }[]>,
  snapshot: (hash: string, part: number): FactKey<string> => `snapshot:${hash}:${part}`,
};
