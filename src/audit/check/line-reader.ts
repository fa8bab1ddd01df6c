/**
 * Opening a log's lines, in order. A long log is read ahead while threads check its signatures. No line is handed on
 * until they have, and any line that they doubt is opened again the plain way, which alone gives refusals.
 */

import { attempt, Refusal } from "../../core/base/refusal.js";
import type { SignatureCheck } from "../../core/crypto/signature/index.js";
import type { Entry } from "../../core/json/lines.js";
import { type OpenedLine, openLine } from "../../ledger/records/open.js";
import { type Claim, SignaturePool } from "./signature-pool.js";

export type Opened = readonly (readonly [Entry, OpenedLine | Refusal])[];

export interface OpenerOptions {
  readonly threads: number;
  /** Whether a line's signatures were checked by an earlier audit. The caller must hold such lines to its checkpoint. */
  isAudited(opened: OpenedLine): boolean;
  /** Whether `isAudited` can ever be true. */
  readonly hasAudited: boolean;
}

/** Starting threads costs about as much as opening this many lines. */
const THREADS_FROM = 256;

/** Lines go to a thread this many at a time. The fewer that wait opened, the less the garbage collector has to move. */
const SHARE = 64;

const plainly = ({ text }: Entry): OpenedLine | Refusal => attempt(() => openLine(text));

async function openBatch(
  batch: readonly Entry[],
  pool: SignaturePool | undefined,
  options: OpenerOptions,
): Promise<Opened> {
  if (!pool && !options.hasAudited) return batch.map((entry) => [entry, plainly(entry)]);
  const claims: Claim[] = [];
  const owners: number[] = [];
  const lines = batch.map((entry, at) => {
    const own: Claim[] = [];
    const putOff: SignatureCheck = (signature, message, publicKey) => {
      own.push(signature + publicKey + message);
      return true;
    };
    const opened = attempt(() => openLine(entry.text, putOff));
    if (!(opened instanceof Refusal) && options.isAudited(opened)) return opened;
    if (opened instanceof Refusal || !pool) return plainly(entry);
    for (const claim of own) {
      claims.push(claim);
      owners.push(at);
    }
    return opened;
  });
  const failed = (await pool?.check(claims).catch(() => claims.keys())) ?? [];
  for (const at of new Set([...failed].map((place) => owners[place] as number)))
    lines[at] = plainly(batch[at] as Entry);
  return batch.map((entry, at) => [entry, lines[at] as OpenedLine | Refusal]);
}

export async function* openAll(
  batches: AsyncIterable<readonly Entry[]>,
  options: OpenerOptions,
): AsyncGenerator<Opened> {
  const ahead: Promise<Opened>[] = [];
  let pool: SignaturePool | undefined;
  let read = 0;
  try {
    for await (const batch of batches) {
      if (read >= THREADS_FROM && options.threads > 0) pool ??= new SignaturePool(options.threads);
      read += batch.length;
      // An empty batch says that a followed source has caught up, so nothing may be held back.
      const depth = pool && batch.length > 0 ? 2 * options.threads : 0;
      for (let at = 0; at === 0 || at < batch.length; at += SHARE) {
        ahead.push(openBatch(batch.slice(at, at + SHARE), pool, options));
        while (ahead.length > depth) yield await (ahead.shift() as Promise<Opened>);
      }
    }
    for (const opened of ahead) yield await opened;
  } finally {
    pool?.close();
  }
}
