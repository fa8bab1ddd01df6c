/**
 * This folder exports a part of a log, with the proofs that let someone else check it.
 *
 * An evidence file: chosen records, each with a proof that a checkpoint includes it. It never shows completeness.
 */

import { LIMITS } from "../../core/base/limits.js";
import { Refusal } from "../../core/base/refusal.js";
import { parseJson } from "../../core/json/parse.js";
import type { Json } from "../../core/json/value.js";
import { APPROVAL } from "../../core/statements/approval.js";
import { ERASURE } from "../../core/statements/retention.js";
import { REVOCATION } from "../../core/statements/revocation.js";
import { subjectsOf } from "../../ledger/facts/facts.js";
import type { Reviewed } from "../../ledger/records/open.js";
import { type CustodyRecord, lineOf, openRecord, RECORD_BYTES } from "../../ledger/records/record.js";
import { Frontier, type SubtreeSource } from "../../ledger/tree/merkle.js";
import { proveInclusion, type TreeHead } from "../../ledger/tree/merkle-proofs.js";
import type { Audit } from "../check/audit.js";
import type { LogAudit } from "../check/log-audit.js";
import type { Sequence } from "../check/sequence.js";
import { HeldAnswers } from "../queries/held-answers.js";
import { type Filter, passes } from "../queries/rows.js";

export const EVIDENCE = "trustchain-evidence/1";

export type Evidence = {
  readonly type: typeof EVIDENCE;
  /** A signed note. */
  readonly checkpoint: string;
  readonly records: readonly { readonly record: Json; readonly inclusion: readonly string[] }[];
  /** The tokens, freezes and revocations that those need from before a pruned log's start. They have no inclusion proof. */
  readonly earlier?: readonly Json[];
};

/** A record that was chosen, or one that is taken along if a chosen record turns out to need `about`. */
type Candidate = { readonly seq: number; readonly line: string; readonly about: string | null };

/** Null for a record that every case needs, and undefined for one that none does. */
function subjectOf({ payload }: CustodyRecord): string | null | undefined {
  if (payload.kind === "grant") return `token ${payload.id}`;
  if (payload.kind === "revocation") return REVOCATION.open(parseJson(payload.statement)).payload.subject;
  if (payload.kind === "approval") return APPROVAL.open(parseJson(payload.statement)).id;
  if (payload.kind === "erasure") return `record ${ERASURE.open(parseJson(payload.statement)).payload.id}`;
  return payload.kind === "kernel" ? null : undefined;
}

export function tooMuchEvidence(): Refusal {
  return new Refusal("usage", "that is more than an evidence file holds", {
    hint: "narrow it by time or by action, or hand over the whole log",
    topic: "too_much_evidence",
  });
}

export class EvidenceBuilder {
  private readonly kept: HeldAnswers<Candidate>;
  private readonly chosen = new Set<number>();
  private readonly needed = new Set<string | null>([null]);

  constructor(
    private readonly audit: Audit,
    private readonly filter: Filter,
    private readonly redact: boolean,
  ) {
    this.kept = new HeldAnswers(audit.scratch);
    audit.scratch.exec("CREATE TABLE tree (seq INTEGER PRIMARY KEY, subtrees TEXT)");
  }

  /** Give it each record of one log as the audit runs. */
  take(reviewed: Reviewed): void {
    const { record, chain, subtrees = [] } = reviewed;
    const { seq, payload } = record;
    this.audit.scratch.run("INSERT INTO tree VALUES (?, ?)", seq, subtrees.join());
    const chosen = passes(this.filter, reviewed) || (payload.kind === "outcome" && this.chosen.has(payload.of));
    const about = chosen ? null : subjectOf(record);
    if (about !== undefined) this.kept.add(reviewed, { seq, line: lineOf(record, this.redact), about });
    if (!chosen) return;
    this.chosen.add(seq);
    const approvals = payload.kind === "action" ? (payload.approvals ?? []).map(({ id }) => id) : [];
    const token = chain ? [`token ${chain.leaf.id}`, ...subjectsOf(chain)] : [];
    for (const subject of [record.recorder, `record ${record.id}`, ...token, ...approvals]) this.needed.add(subject);
  }

  /** How many of the chosen records come after this one. */
  chosenAfter(seq: number): number {
    return [...this.chosen].filter((chosen) => chosen > seq).length;
  }

  async head(size: number): Promise<TreeHead> {
    return { size, root: (await Frontier.load(this.subtrees, size)).root() };
  }

  /** For an audit that passed, and the note of a checkpoint of `size` records. */
  async build(checkpoint: string, size: number): Promise<Evidence> {
    const records: Evidence["records"][number][] = [];
    let length = 0;
    for (const { seq, line, about } of this.kept.believed([{ verified: size }])) {
      if (!this.needed.has(about)) continue;
      length += line.length;
      if (length > LIMITS.bytes) throw tooMuchEvidence();
      records.push({
        record: parseJson(line, RECORD_BYTES),
        inclusion: await proveInclusion(this.subtrees, seq, size),
      });
    }
    const earlier: Json[] = [];
    for (const { seq, line } of this.audit.scratch.lasting(0)) {
      if (seq > this.sequence.start) break;
      if (this.needed.has(subjectOf(openRecord(line)) ?? null)) earlier.push(parseJson(line, RECORD_BYTES));
    }
    return { type: EVIDENCE, checkpoint, records, ...(earlier.length > 0 && { earlier }) };
  }

  private get sequence(): Sequence {
    return (this.audit.logs[0] as LogAudit).sequence;
  }

  private readonly subtrees: SubtreeSource = async (seq) =>
    this.sequence.startSubtrees.get(seq) ??
    this.audit.scratch
      .first<{ subtrees: string }>("SELECT subtrees FROM tree WHERE seq = ?", seq)
      ?.subtrees.split(",") ??
    [];
}
