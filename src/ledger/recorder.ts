/** The one way that records reach a ledger. Jobs that are waiting together share a transaction, and so one sync. */

import { messageOf, Refusal } from "../core/base/refusal.js";
import type { Signer } from "../core/crypto/identity.js";
import { fold } from "./facts/fold.js";
import { FACT } from "./facts/keys.js";
import { FactSheet } from "./facts/sheet.js";
import { type Ledger, type LedgerWriter, ledgerFailure, lineAt, type Row } from "./ledger.js";
import type { Attachment, Body } from "./records/kinds.js";
import { agentOf, type CustodyRecord, lineOf, signRecord } from "./records/record.js";
import { Frontier } from "./tree/merkle.js";

/** A job's view of the ledger, under the write lock. */
export interface Transaction {
  /** The clock, read under the lock. Each record that the job adds carries it. */
  readonly now: number;
  readonly facts: FactSheet;
  /** For a job that changes what is stored already. That is committed even if the job then refuses, so it comes last. */
  readonly writer: Omit<LedgerWriter, "append">;
  add(body: Body, attachment?: Attachment): Promise<CustodyRecord>;
  /** The line of a record, even one that a job of the same commit has added. */
  lineAt(seq: number): Promise<string | undefined>;
}

interface Job {
  readonly reads: readonly string[];
  run(draft: Transaction): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface Tip {
  id: string | null;
  readonly tree: Frontier;
  facts?: FactSheet;
}

const JOBS_A_COMMIT = 256;

/** In milliseconds. Slow jobs do not add up under one lock: those that have not begun by then wait for the next. */
const TIME_A_COMMIT = 500;

export function storedRowOf(record: CustodyRecord, tree: Frontier): Row {
  return {
    seq: record.seq,
    id: record.id,
    agent: agentOf(record),
    subtrees: tree.push(record.id),
    line: lineOf(record),
  };
}

export class Recorder {
  private readonly waiting: Job[] = [];
  private draining = false;
  /** Saves reloading the tree and the facts while no other process appends. */
  private tip: Tip | undefined;

  constructor(
    readonly ledger: Ledger,
    readonly signer: Signer,
    private readonly clock: () => number = Date.now,
  ) {}

  /** Resolves once what `run` added is durable. The facts that jobs say they will read are fetched in one query. */
  transact<T>(run: (draft: Transaction) => Promise<T>, reads: readonly string[] = []): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.waiting.push({ reads, run, resolve, reject });
      if (!this.draining) setImmediate(() => this.drain());
      this.draining = true;
    });
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      const jobs = this.waiting.splice(0, JOBS_A_COMMIT);
      try {
        for (const settle of await this.ledger.write((writer) => this.runAll(jobs, writer))) settle();
      } catch (error) {
        this.tip = undefined;
        const refusal = error instanceof Refusal ? error : ledgerFailure(this.ledger.place, messageOf(error));
        for (const job of jobs) job.reject(refusal);
      }
    }
    this.draining = false;
  }

  private async runAll(jobs: Job[], writer: LedgerWriter): Promise<(() => void)[]> {
    const head = await writer.head();
    const tip: Tip =
      this.tip?.id === head.id ? this.tip : { id: head.id, tree: await Frontier.load(writer.subtrees, head.seq) };
    this.tip = tip;
    const facts = new FactSheet(writer, tip.facts);
    tip.facts = facts;
    await facts.load(([] as string[]).concat(...jobs.map(({ reads }) => reads)));
    const rows: Row[] = [];
    const line = async (seq: number): Promise<string | undefined> =>
      seq > head.seq ? rows[seq - head.seq - 1]?.line : lineAt(writer, seq);
    const settlements: (() => void)[] = [];
    const started = performance.now();
    for (const [at, job] of jobs.entries()) {
      if (at > 0 && performance.now() - started > TIME_A_COMMIT) {
        this.waiting.unshift(...jobs.splice(at));
        break;
      }
      const now = this.clock();
      const add = async (body: Body, attachment?: Attachment): Promise<CustodyRecord> => {
        const kernel = (await facts.read(FACT.kernel(this.signer.did)))?.hash ?? null;
        const place = { ledger: this.ledger.id, seq: tip.tree.size + 1, prev: tip.id, kernel };
        const record = signRecord(this.signer, place, body, attachment, now);
        await fold(record, facts);
        rows.push(storedRowOf(record, tip.tree));
        tip.id = record.id;
        return record;
      };
      try {
        const value = await job.run({ now, facts, writer, add, lineAt: line });
        settlements.push(() => job.resolve(value));
      } catch (error) {
        // One job's refusal is its own. A fault, or a failing store, leaves nothing that can safely be committed.
        if (!(error instanceof Refusal) || error.code === "ledger_unavailable") throw error;
        settlements.push(() => job.reject(error));
      }
    }
    await writer.append(rows, facts.changes);
    return settlements;
  }
}
