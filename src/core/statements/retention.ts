/** A root's word that something may leave a ledger. */
import * as v from "valibot";
import { statementType } from "../crypto/statement.js";
import { hex32, text, whole } from "../json/shape.js";

/** It names one record, by its number and its id, whose attachment is dropped for good. */
export const ERASURE = statementType("erasure/1", { ledger: v.string(), seq: whole, id: hex32, reason: v.string() });

export type Erasure = ReturnType<typeof ERASURE.open>;

/**
 * Records 1 to `size` have moved to archives, and an audit may start after them, from the snapshot with this hash. An
 * archive holds the records after the one before it, up to `last`. `head` binds them all, since each names the one before.
 */
export const PRUNE = statementType("prune/1", {
  ledger: v.string(),
  size: whole,
  head: hex32,
  tree_root: hex32,
  archives: v.array(v.strictObject({ file: text(/^[\w-]{1,100}\.jsonl\.gz$/, "an archive's name"), last: whole })),
  snapshot: v.strictObject({ hash: hex32, parts: whole }),
});

export type Prune = ReturnType<typeof PRUNE.open>;

/** The name of the archive that holds a record, if one does. */
export function archiveOf(prune: Prune | undefined, seq: number): string | undefined {
  return seq < 1 ? undefined : prune?.payload.archives.find(({ last }) => seq <= last)?.file;
}
