/** Opening the log files that an audit reads. */
import { type FileHandle, open, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { closedOptions } from "../../core/base/options.js";
import { Refusal, type RefusalDetails } from "../../core/base/refusal.js";
import type { Entry } from "../../core/json/lines.js";
import { databaseUrl } from "../../ledger/stores/location.js";
import { fileFailure, nameOf, takeStdin } from "../../system/files.js";
import { isEvidence } from "../evidence/evidence-check.js";
import { joinArchives, spanOf } from "./archive-files.js";
import { logSource, POLL_INTERVAL, type Source } from "./source.js";

const CHUNK = 2 ** 19;

/** A followed file that was replaced or cut would never give another record. One that is away may come back. */
async function checkStillGrows(path: string, file: FileHandle, read: number): Promise<void> {
  const own = await file.stat();
  const there = await stat(path).catch(() => own);
  if (own.isFile() && (there.ino !== own.ino || own.size < read))
    throw new Refusal("unreadable", "it was replaced while it was being followed; run this again");
}

/** An empty chunk says that a followed file has no more for now. */
async function* bytesOf(path: string, follow: boolean): AsyncGenerator<Uint8Array> {
  const file = await open(path);
  try {
    for (let read = 0; ; ) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK), 0, CHUNK, null);
      if (bytesRead === 0 && !follow) return;
      yield buffer.subarray(0, bytesRead);
      read += bytesRead;
      if (bytesRead > 0) continue;
      await checkStillGrows(path, file, read);
      await sleep(POLL_INTERVAL);
    }
  } finally {
    await file.close();
  }
}

function wrongKind(path: string, what: string, details: RefusalDetails): Refusal {
  return new Refusal("unreadable", `${nameOf(path)} is ${what}, not a custody log`, details);
}

/** Reads as far as the first document, so that a file of another kind is named as that and not as tampering. */
async function openLog(path: string, follow: boolean): Promise<Source & { first: string }> {
  if (databaseUrl(path))
    throw new Refusal("usage", "that is a ledger's URL, not a custody log", { topic: "ledger_for_log" });
  const { name, batches } = logSource(nameOf(path), path === "-" ? takeStdin() : bytesOf(path, follow));
  const rest = batches[Symbol.asyncIterator]();
  const start = await rest.next().catch((error: unknown) => {
    throw fileFailure("read", path, error);
  });
  const entries: readonly Entry[] = start.value ?? [];
  const first = entries[0]?.text ?? "";
  if (first.startsWith("SQLite format 3")) throw wrongKind(path, "a ledger", { topic: "ledger_for_log" });
  if (/^(?:tc1\.|-----BEGIN|\{\s*"(?:invocation|issuer_did|caveats)")/.test(first)) {
    throw wrongKind(path, "a token, a proof or a key", { hint: "trustchain inspect shows what it holds" });
  }
  if (/^trustchain\/[\w-]+$/.test(first)) throw wrongKind(path, "a checkpoint", { topic: "checkpoint_for_log" });
  async function* all(): Source["batches"] {
    yield entries;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  const isWhole = path !== "-" && !follow && (await stat(path)).isFile();
  const again = (): Source["batches"] => logSource(name, bytesOf(path, false)).batches;
  return { name, first, span: spanOf(path), batches: all(), again: isWhole ? again : undefined };
}

export interface LogFiles {
  readonly sources: readonly Source[];
  /** The text of an evidence file, if the one log named turned out to be that. */
  readonly evidence?: string;
}

const checkOptions = closedOptions<{ follow?: boolean; takesEvidence?: boolean }>("the logs' options", {
  follow: "any",
  takesEvidence: "any",
});

/** Opens custody logs by their paths, where `-` is stdin. */
export async function openLogs(
  paths: readonly string[],
  options: { follow?: boolean; takesEvidence?: boolean } = {},
): Promise<LogFiles> {
  checkOptions(options);
  const { follow = false, takesEvidence = false } = options;
  const sources = await Promise.all([...new Set(paths)].map((path) => openLog(path, follow)));
  const evidence = sources.find(({ first }) => isEvidence(first));
  if (evidence && !(takesEvidence && paths.length === 1)) {
    throw wrongKind(evidence.name, "an evidence file", { hint: "check it by itself, with trustchain audit verify" });
  }
  return { sources: joinArchives(sources), evidence: evidence?.first };
}
