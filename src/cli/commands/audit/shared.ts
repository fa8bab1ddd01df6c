/**
 * This folder has the `audit` commands, which check, question and keep a custody log.
 *
 * What every audit command does first: work out whom to trust, and set up an audit of what was named.
 */
import { availableParallelism } from "node:os";
import {
  Audit,
  type AuditOptions,
  type AuditResult,
  type LogFiles,
  ledgerSource,
  openLogs,
  patientLedger,
  prunedGaps,
  type SnapshotFolder,
  withArchives,
} from "../../../audit/index.js";
import { caught, checkLists, Refusal, usage, within } from "../../../core/index.js";
import { keysWith, loadIdentity, pathsOf, RECORDER } from "../../../keys/index.js";
import { type Ledger, parseCheckpoint } from "../../../ledger/index.js";
import { homeHas, nameOf, readText } from "../../../system/index.js";
import { readTrust, rootSetWith } from "../../config/trust.js";
import { type AuditFlags, failingFindings } from "../../flags/audit.js";
import type { GateFlags } from "../../flags/gate.js";
import { findIdentity, namedRoots, PUBLIC_HALF } from "../../flags/keys.js";
import { ledgerOf } from "../../flags/ledger.js";
import { listsOf } from "../../flags/verifier.js";
import { type Output, warn } from "../../io/output.js";
import { styled } from "../../io/terminal.js";

export const AUDIT_EXITS = { 0: "the log is intact", 1: "it was tampered with, or a finding fails it" };

/** `ledger` is set if no log was named. */
export type AuditInput = LogFiles & { readonly ledger?: Ledger };

export async function withSources<T>(
  flags: GateFlags & { follow?: boolean; archive?: string },
  logs: readonly string[],
  work: (opened: AuditInput) => Promise<T>,
  takesEvidence = false,
): Promise<T> {
  const { archive, follow } = flags;
  const whole = (opened: AuditInput): Promise<T> => {
    if (archive === undefined) return work(opened);
    if (opened.evidence) throw usage("--archive needs a whole log, and this is an evidence file");
    return work({ ...opened, sources: opened.sources.map((source) => withArchives(source, archive)) });
  };
  if (logs.length > 0) return whole(await openLogs(logs, { follow, takesEvidence }));
  const ledger = await (follow ? patientLedger(() => ledgerOf(flags), warn) : ledgerOf(flags));
  try {
    // A gate that refuses this key says nothing about its log, so that is not the audit's exit status 1.
    const head = flags.gate ? await caught(ledger.head()) : undefined;
    if (head instanceof Refusal)
      throw head.kind === "CannotDecide" ? head : new Refusal("unreadable", head.message, head.details);
    return await whole({ ledger, sources: [ledgerSource(ledger, follow)] });
  } finally {
    await ledger.close();
  }
}

async function readCheckpoint(path: string): Promise<ReturnType<typeof parseCheckpoint>> {
  const note = await readText(path, 2 ** 20);
  return within(nameOf(path), () => parseCheckpoint(note));
}

export async function auditOptionsOf(flags: AuditFlags, { ledger }: Pick<AuditInput, "ledger">): Promise<AuditOptions> {
  const isOwn = ledger && !flags.gate && homeHas(() => pathsOf(RECORDER).secret);
  const named = [...(flags.recorder ?? []), ...(flags.gate && flags.gateKey ? [flags.gateKey] : [])];
  const recorders = await Promise.all(named.map(findIdentity));
  if (isOwn) recorders.push(await loadIdentity(RECORDER, PUBLIC_HALF));
  const { roots, terms } = await rootSetWith(await namedRoots(flags.root))();
  const trust = await readTrust();
  recorders.push(...(trust ? keysWith(trust, "recorder") : []));
  if (roots.length + recorders.length === 0) {
    throw usage(
      "say whom to trust: a log cannot vouch for itself",
      "give --recorder KEY, or the --root that froze its gate's kernel",
    );
  }
  const lists = (await listsOf(flags))();
  const unsealed = checkLists(undefined, { roots, terms }, { lists }, Date.now());
  if (unsealed) throw unsealed;
  const signedNow = flags.signedNow === undefined ? [] : [parseCheckpoint(flags.signedNow)];
  return {
    roots,
    terms,
    recorders: recorders.map(({ did, publicKey }) => publicKey ?? did),
    checkpoints: [...(await Promise.all((flags.checkpoint ?? []).map(readCheckpoint))), ...signedNow],
    audited: await Promise.all((flags.audited ?? []).map(readCheckpoint)),
    // Past four, the fold is what the audit waits for.
    threads: Math.min(4, availableParallelism()),
    revocations: lists.flatMap((list) => list.revocations),
    allowRedacted: flags.allowRedacted,
    failOn: failingFindings(flags),
  };
}

/** On a terminal, a run that has taken a second shows how far it is. Null ends that. */
export function progress(): (records: number | null) => void {
  let due = Date.now() + 1000;
  let shown = false;
  return (records) => {
    if (!process.stderr.isTTY || (records === null ? !shown : Date.now() < due)) return;
    due = Date.now() + 200;
    shown = records !== null;
    process.stderr.write(`\r\x1b[K${records === null ? "" : `checked ${records.toLocaleString("en")} records`}`);
  };
}

export async function auditOf<T>(
  flags: AuditFlags,
  opened: AuditInput,
  work: (audit: Audit, opened: AuditInput) => Promise<T>,
  snapshots?: SnapshotFolder,
): Promise<T> {
  const options = { ...(await auditOptionsOf(flags, opened)), onProgress: progress() };
  const audit = new Audit(opened.sources, options, snapshots);
  try {
    return await work(audit, opened);
  } finally {
    audit.close();
  }
}

/** `work` runs the audit, with whatever observer its question needs. */
export function withAudit<T>(
  flags: AuditFlags,
  logs: readonly string[],
  work: (audit: Audit, opened: AuditInput) => Promise<T>,
): Promise<T> {
  return withSources(flags, logs, (opened) => auditOf(flags, opened, work));
}

export function noteGaps(gaps: readonly string[], out: Output): void {
  out.note(...gaps.map((gap) => [styled("dim", "not checked: "), gap]));
}

export function noteArchives(logs: AuditResult["logs"], out: Output): void {
  if (logs.some(({ pruned }) => pruned))
    out.note([styled("dim", "hint: "), "give --archive to read the whole history"]);
}

/** Ends a question. Its answer holds verified records only; a log with a problem gives that problem's exit status. */
export function answered(
  { error, records, logs }: Pick<AuditResult, "error" | "records" | "logs">,
  given: object,
  out: Output,
  gaps: readonly string[] = [],
): number {
  const pruned = prunedGaps(logs);
  const answer = pruned.length > 0 ? { ...given, pruned } : given;
  noteGaps([...new Set([...gaps, ...pruned])], out);
  noteArchives(logs, out);
  if (!error) {
    out.result(answer);
    return 0;
  }
  const status = out.fail(error, answer);
  if (error.record !== undefined) out.note(`only the ${records} record(s) that verified were used`);
  return status;
}
