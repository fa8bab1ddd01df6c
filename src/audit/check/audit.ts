/**
 * This folder checks a custody log: its chain, its signatures and checkpoints, and each verdict.
 *
 * An audit of one or more logs: are they intact, does every allowed call hold, and what else do they show?
 */

import { closedOptions } from "../../core/base/options.js";
import { quote } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { checkTerms } from "../../core/crypto/terms.js";
import type { Revocation } from "../../core/statements/revocation.js";
import { FINDINGS, FINDINGS_LISTED, type Finding, type FindingType } from "./findings.js";
import { doubleSpends, lateKnowledge } from "./late-findings.js";
import { LogAudit, type LogSummary, type Observer, type Reading } from "./log-audit.js";
import { dropUncounted, Overlap } from "./overlap.js";
import { OwnSnapshots } from "./own-snapshots.js";
import { gravest, type Problem, problem } from "./problem.js";
import type { ReviewContext } from "./review.js";
import type { SnapshotFolder } from "./snapshot-folder.js";
import { fromStart, type Source } from "./source.js";
import { TempStore } from "./temp-store.js";
import { Recorders, type Trust } from "./trust.js";

export interface AuditOptions extends Trust, Reading {
  readonly allowRedacted?: boolean;
  /** The findings that fail the audit. The default is `wrongly-allowed` alone. */
  readonly failOn?: readonly FindingType[];
  /** Told how many records have been read, and then null whenever reading stops. */
  readonly onProgress?: (records: number | null) => void;
}

export type AuditResult = {
  readonly ok: boolean;
  readonly error?: Problem;
  /** Verified records, over all the logs. One that several hold counts once. */
  readonly records: number;
  readonly logs: readonly LogSummary[];
  readonly finding_counts: Partial<Record<FindingType, number>>;
  /** The first hundred of each type. */
  readonly findings: readonly Finding[];
  /** What this audit could not rule out. */
  readonly not_checked: readonly string[];
};

const checkFields = closedOptions<AuditOptions>("the audit's options", {
  roots: "list",
  recorders: "list",
  terms: "list",
  revocations: "list",
  checkpoints: "list",
  audited: "list",
  threads: "any",
  allowRedacted: "any",
  failOn: "list",
  onProgress: "any",
});

export function checkAuditOptions(options: AuditOptions): void {
  checkFields(options);
  checkTerms(options.terms);
  const unknown = options.failOn?.find((type) => !Object.hasOwn(FINDINGS, type));
  if (unknown !== undefined) throw usage(`failOn names ${quote(unknown)}, which is not a finding`);
}

/** Says where each pruned log starts. */
export function prunedGaps(logs: readonly Pick<LogSummary, "name" | "pruned">[]): string[] {
  return logs.flatMap(({ name, pruned }) =>
    pruned
      ? `${name} starts at record ${pruned.to + 1}: a root moved those before it to archives, which were not given`
      : [],
  );
}

/** Whether one log is of the same ledger as another, and was pruned past the other's end. */
function startsAfter({ sequence: later }: LogAudit, { sequence: earlier }: LogAudit): boolean {
  return later !== earlier && later.ledger === earlier.ledger && later.start > 0 && later.start >= earlier.tree.size;
}

const checkObserver = closedOptions<Observer>("the observer", { onRecord: "any", tables: "list", onBatch: "any" });

/** Run it or ask it, one question at a time, then close it. Each run or question reads the sources from their start. */
export class Audit {
  scratch!: TempStore;
  logs!: readonly LogAudit[];
  recorders!: Recorders;
  /** Every revocation met. Each is signed by its own author, so it stands wherever it was found. */
  revocations!: Map<string, Revocation>;
  /** Set by a run that could use the folder of snapshots. */
  ownSnapshots: OwnSnapshots | undefined;
  private stage: "unread" | "reading" | "read" | "closed" = "unread";

  /** With a `folder`, which no gate may be able to write to, an audit of one log under given roots can go on from another. */
  constructor(
    private readonly sources: readonly Source[],
    readonly options: AuditOptions,
    private readonly folder?: SnapshotFolder,
  ) {
    checkAuditOptions(options);
    this.begin(sources.map(fromStart));
  }

  /** Forgets any earlier run. A question calls this before it touches anything else here. */
  rewind(): void {
    if (this.stage === "unread") return;
    if (this.stage === "closed") throw usage("this audit is closed");
    if (this.stage === "reading") throw usage("this audit is still running", "await one question before the next");
    const sources = this.sources.map(fromStart);
    this.scratch.close();
    this.begin(sources);
  }

  private begin(sources: readonly Source[]): void {
    const { options } = this;
    this.stage = "unread";
    this.ownSnapshots = undefined;
    this.scratch = new TempStore();
    this.revocations = new Map();
    this.recorders = new Recorders(options);
    const context: ReviewContext = {
      scratch: this.scratch,
      recorders: this.recorders,
      found: (finding) => this.note(finding),
      revoked: (revocation, time) => {
        this.revocations.set(revocation.id, revocation);
        this.recorders.noteRevocation(revocation, time);
      },
    };
    for (const revocation of options.revocations ?? []) this.revocations.set(revocation.id, revocation);
    this.logs = sources.map((source, log) => new LogAudit(source, log, options, context));
  }

  async run(observer: Observer = {}): Promise<AuditResult> {
    checkObserver(observer);
    this.rewind();
    this.stage = "reading";
    const [log, ...others] = this.logs;
    const tables = observer.onRecord ? observer.tables : [];
    // With several logs or no root, how a record is judged depends on more than the log and the trust.
    if (this.folder && log && tables && others.length === 0 && this.options.roots.length > 0)
      this.ownSnapshots = new OwnSnapshots(this.folder, log, this.options, tables);
    let result: AuditResult | undefined;
    try {
      result = await this.read(observer);
      return result;
    } finally {
      await this.ownSnapshots?.end(result?.ok ?? false);
      if (this.stage === "reading") this.stage = "read";
    }
  }

  /** After the run. Unlike its result's list, this knows of every finding. */
  hasFound(type: FindingType, { log, seq }: { log: number; seq: number }): boolean {
    return !!this.scratch.first("SELECT 1 FROM findings WHERE type = ? AND log = ? AND record = ?", type, log, seq);
  }

  close(): void {
    this.stage = "closed";
    this.scratch.close();
  }

  private async read(observer: Observer): Promise<AuditResult> {
    const { onProgress } = this.options;
    let read = 0;
    const onBatch: Observer["onBatch"] = (size) => {
      read += size;
      onProgress?.(size === 0 ? null : read);
      return observer.onBatch?.(size) ?? false;
    };
    const overlap = this.logs.length > 1 ? new Overlap(this.scratch) : undefined;
    const onRecord: Observer["onRecord"] = (reviewed) => {
      overlap?.note(reviewed);
      observer.onRecord?.(reviewed);
    };
    for (const log of this.logs) await log.run({ onRecord, onBatch }, this.ownSnapshots);
    onProgress?.(null);
    const each = this.logs.map((log, at) =>
      log.summary(this.logs.some((other) => overlap?.continues(other.log, at) || startsAfter(other, log))),
    );
    const { logs, forks } = overlap?.compare(each) ?? { logs: each, forks: [] };
    const findings = this.conclude(logs);
    const error = gravest([
      ...logs.map((log, at) => this.problemWith(log, at)),
      ...forks,
      this.strayCheckpoint(logs),
      this.archivedCheckpoint(),
      this.checkpointPastArchives(),
      this.failedBy(findings.finding_counts),
    ]);
    const records = logs.reduce(
      (sum, { verified, shared, pruned }) =>
        sum + Math.max(0, verified - (pruned?.to ?? 0)) - (shared ? shared.to - shared.from + 1 : 0),
      0,
    );
    return { ok: !error, error, records, logs, ...findings, not_checked: this.unchecked(logs) };
  }

  private note({ type, log, record, agent, message }: Finding): void {
    this.scratch.run("INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?)", type, log, record, agent, message);
  }

  /** Findings from records that can be believed. */
  private conclude(logs: readonly LogSummary[]): Pick<AuditResult, "finding_counts" | "findings"> {
    const { scratch } = this;
    logs.forEach(({ verified, shared, problem: broken }, log) => {
      // An outcome may lie past a break, or in the log that goes on from this one.
      const isWhole = !broken || (broken.record === undefined && broken.code !== "unreadable");
      for (const [record, agent] of (isWhole && this.logs[log]?.tally.unfinished) || []) {
        if (shared && record >= shared.from && record <= shared.to) continue;
        this.note({
          type: "no-outcome",
          log,
          record,
          agent,
          message: "it may still be running, or its gate was killed",
        });
      }
      scratch.run("DELETE FROM findings WHERE log = ? AND record > ?", log, verified);
      if (!shared) return;
      // A redacted copy cannot show all that a full one does, so what either shows is kept.
      const range = [log, shared.from, shared.to];
      scratch.run(
        "UPDATE OR IGNORE findings SET log = ? WHERE log = ? AND record BETWEEN ? AND ?",
        shared.log,
        ...range,
      );
      scratch.run("DELETE FROM findings WHERE log = ? AND record BETWEEN ? AND ?", ...range);
    });
    if (logs.some(({ verified, records, shared }) => verified < records || shared))
      for (const table of ["allowed", "relied"]) dropUncounted(scratch, table, logs);
    const recorders = logs.flatMap((log) => log.recorders);
    for (const finding of lateKnowledge(scratch, [...this.revocations.values()], this.recorders.roots, recorders))
      this.note(finding);
    if (logs.length > 1)
      for (const finding of doubleSpends(
        scratch,
        logs.map(({ name }) => name),
      ))
        this.note(finding);
    const counts = [
      ...scratch.each<{ type: FindingType; count: number }>(
        "SELECT type, count(*) AS count FROM findings GROUP BY type",
      ),
    ];
    return {
      finding_counts: Object.fromEntries(counts.map(({ type, count }) => [type, count])),
      findings: counts.flatMap(({ type }) => [
        ...scratch.each<Finding>(
          "SELECT * FROM findings WHERE type = ? ORDER BY log, record LIMIT ?",
          type,
          FINDINGS_LISTED,
        ),
      ]),
    };
  }

  private problemWith({ problem: found, counts }: LogSummary, at: number): Problem | undefined {
    const name = this.logs[at]?.nameFor(found);
    if (found) return { ...found, message: `${name}: ${found.message}` };
    if (!counts?.redacted || this.options.allowRedacted) return undefined;
    return problem(
      "redacted",
      `${name}: ${counts.redacted} allowed call(s) are redacted, so they cannot be decided again`,
      {
        hint: "audit the full log, or allow redacted calls",
      },
    );
  }

  /** A checkpoint that matches no log is how a log replaced under a new ledger id shows. */
  private strayCheckpoint(logs: readonly LogSummary[]): Problem | undefined {
    const stray = [...(this.options.checkpoints ?? []), ...(this.options.audited ?? [])].find(
      ({ origin }) => !logs.some(({ ledger }) => ledger === origin),
    );
    if (!stray) return undefined;
    const nameless = this.logs.filter(({ sequence }) => sequence.ledger === undefined);
    if (nameless.length === 0) {
      const message = `a checkpoint is for ledger ${stray.origin}, and no log given holds that ledger's records`;
      return problem("history_rewritten", message);
    }
    // A log whose first record could not be read may well be that ledger's.
    if (stray.size === 0 || !nameless.every(({ empty }) => empty)) return undefined;
    return problem("tail_cut", `record 1 is missing: a checkpoint shows that there were ${stray.size} records`, {
      record: 1,
    });
  }

  /** A checkpoint that no log reaches back to would otherwise be accepted, and check nothing. */
  private archivedCheckpoint(): Problem | undefined {
    const old = [...(this.options.checkpoints ?? []), ...(this.options.audited ?? [])].find((checkpoint) => {
      const own = this.logs.filter(({ sequence }) => sequence.ledger === checkpoint.origin);
      return own.length > 0 && !own.some(({ sequence }) => sequence.own().includes(checkpoint));
    });
    const hint = "give the archives, or a later checkpoint";
    return (
      old && problem("archived", `the checkpoint at ${old.size} records ends among those that were pruned`, { hint })
    );
  }

  /** A ledger goes on after its archives, so a later checkpoint shows no cut in them. Nor does it check them. */
  private checkpointPastArchives(): Problem | undefined {
    const later = [...(this.options.checkpoints ?? []), ...(this.options.audited ?? [])].find(({ origin, size }) => {
      const own = this.logs.filter(({ sequence }) => sequence.ledger === origin);
      return own.length > 0 && own.every(({ source, sequence }) => source.span && sequence.tree.size < size);
    });
    const hint = "audit the ledger with its archives";
    return later && problem("archived", `the checkpoint at ${later.size} records ends after these archives`, { hint });
  }

  private failedBy(counts: AuditResult["finding_counts"]): Problem | undefined {
    const failing = (this.options.failOn ?? ["wrongly-allowed"]).filter((type) => counts[type]);
    return failing.length === 0
      ? undefined
      : problem("findings", `findings fail this audit: ${failing.map((type) => `${counts[type]} ${type}`).join(", ")}`);
  }

  private unchecked(logs: readonly LogSummary[]): string[] {
    const gaps = logs
      .filter(({ shared, records }) => shared?.from !== 1 || shared.to < records)
      .flatMap(({ name, checkpoint, counts, pruned }) => [
        ...prunedGaps([{ name, pruned }]),
        checkpoint === null
          ? `${name}: with no checkpoint, a cut tail or a history rewritten with the recorder's key cannot be ruled out`
          : `${name}: records after ${checkpoint}, its last checkpoint, could have been cut or rewritten with the recorder's key`,
        ...(counts?.redacted ? [`${name}: ${counts.redacted} redacted call(s) were not decided again`] : []),
        ...(counts?.erased ? [`${name}: ${counts.erased} call(s) that a root had erased were not decided again`] : []),
        ...(counts?.redacted_refusals
          ? [`${name}: what ${counts.redacted_refusals} refused call(s) asked for was dropped from the log`]
          : []),
      ]);
    for (const { origin, size } of this.options.audited ?? []) {
      gaps.push(`the signatures on records 1 to ${size} of ${origin}, which were given as already audited`);
    }
    return this.recorders.roots.length > 0
      ? gaps
      : [...gaps, "no root was given, so each call was decided again under the roots that its gate trusted"];
  }
}
