/** Where a call belongs in the work of a run, and whether it did its job. */
import { clip } from "../../core/base/refusal.js";
import { sha256 } from "../../core/crypto/hash.js";
import { field } from "../../core/json/value.js";
import { writeJson } from "../../core/json/write.js";
import { WENT_AHEAD } from "../../ledger/records/kinds.js";
import type { RecordRow } from "../queries/rows.js";

export interface Topic {
  /** A call is `unknown` if its arguments were erased or redacted. */
  readonly topic: "file" | "read" | "command" | "host" | "stopped" | "other" | "unknown";
  /** What the call is counted under: its file, its host, or the hash of what it asked for. */
  readonly name?: string;
  readonly writes?: boolean;
}

export const wasStopped = ({ verdict }: Pick<RecordRow, "verdict">): boolean =>
  verdict !== null && !WENT_AHEAD.includes(verdict);

export function topicOf(row: RecordRow): Topic {
  const { agent, action, args } = row;
  const path = field(args, "path");
  const url = field(args, "url");
  const command = field(args, "command");
  if (wasStopped(row))
    return { topic: "stopped", name: args === null ? row.id : sha256(writeJson([agent, action, args])) };
  if (args === null) return { topic: "unknown" };
  if (action === "write" && typeof path === "string") return { topic: "file", name: path };
  if (action === "read" && typeof path === "string") return { topic: "read" };
  if (action === "shell" && typeof command === "string") return { topic: "command", name: sha256(command) };
  if (action !== "fetch" || typeof url !== "string" || !URL.canParse(url)) return { topic: "other" };
  return { topic: "host", name: clip(new URL(url).host, 260), writes: field(args, "writes") === true };
}

/** Whether an outcome's status says that the call did not do its job. A status that tells neither way is no failure. */
export const hasFailed = (status: string): boolean =>
  /^(?:error|tool error|not started|cancelled|interrupted|stopped|signal|exit (?!0$)|HTTP [45])/.test(status);
