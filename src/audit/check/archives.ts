/** Reading a pruned log's whole history: its archives, and then what it still holds. */

import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../core/base/refusal.js";
import type { Entry } from "../../core/json/lines.js";
import { archiveOf, type Prune } from "../../core/statements/retention.js";
import { fileFailure, nameOf } from "../../system/files.js";
import { afterLead } from "./lead.js";
import { fromStart, logSource, type Source } from "./source.js";

/** The lines of one archive. Every failure names it. */
export async function* archiveLines(path: string, count?: number): AsyncGenerator<readonly Entry[]> {
  let read = 0;
  try {
    for await (const batch of logSource(path, createReadStream(path)).batches) {
      const wanted = count === undefined ? batch : batch.slice(0, Math.max(0, count - read));
      read += batch.length;
      if (wanted.length > 0) yield wanted;
    }
  } catch (error) {
    throw fileFailure("read the archive", path, error instanceof Refusal ? new Error(error.message) : error);
  }
  if (read !== (count ?? read))
    throw new Refusal("unreadable", `the archive ${nameOf(path)} holds ${read} record(s), and should hold ${count}`);
}

async function* archived({ payload: { archives } }: Prune, folder: string): AsyncGenerator<readonly Entry[]> {
  for (const [at, { file, last }] of archives.entries())
    yield* archiveLines(join(folder, file), last - (archives[at - 1]?.last ?? 0));
}

/** The same log from record 1. The lead only says which files to read, so nothing then rests on a snapshot. */
export function withArchives(source: Source, folder: string): Source {
  try {
    if (!statSync(folder).isDirectory()) throw new Error("it is not a folder");
  } catch (error) {
    throw fileFailure("read the archives in", folder, error);
  }
  let known: Prune | undefined;
  const onLead = (prune: Prune | Refusal): AsyncIterable<readonly Entry[]> => {
    if (prune instanceof Refusal) throw new Refusal("unreadable", `its list of archives is damaged: ${prune.message}`);
    known = prune;
    return archived(prune, folder);
  };
  const { again } = source;
  return {
    ...source,
    batches: afterLead(fromStart(source).batches, { onLead }),
    again: again && (() => afterLead(again(), { onLead })),
    fileOf(seq) {
      const file = archiveOf(known, seq);
      return file && join(folder, file);
    },
  };
}
