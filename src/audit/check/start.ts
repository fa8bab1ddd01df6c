/**
 * Where the audit of a log starts: at record 1, or from a snapshot. The one that leads a pruned log is believed only on
 * the word of a root, which the log itself must record. The auditor's own comes first, since it reaches further.
 */

import { caught, Refusal } from "../../core/base/refusal.js";
import type { Prune } from "../../core/statements/retention.js";
import { isUnknown } from "../../ledger/records/unknown.js";
import { afterLead } from "./lead.js";
import type { OwnSnapshots } from "./own-snapshots.js";
import { type Problem, problem } from "./problem.js";
import { type AuditState, resumeFrom, Snapshot } from "./snapshot.js";
import type { Source } from "./source.js";
import type { Recorders } from "./trust.js";

const WHOLE = "or give the archives, to check the whole history without the snapshot";

function unsigned(cause: string, hint = `restore the log, ${WHOLE}`): Problem {
  return problem("snapshot_unsigned", `it starts from a snapshot of pruned records, and ${cause}`, { record: 1, hint });
}

function notByRoot({ signer }: Prune): Problem {
  const cause = `${signer}, which signed that, did not count as a root`;
  return unsigned(cause, `if it was one, name it as a root; ${WHOLE}`);
}

export class Start {
  /** The number of the last record that the auditor's own snapshot stands for. */
  skipped = 0;
  /** Why a pruned log cannot start from its snapshot. */
  problem: Problem | undefined;
  /** The one that leads a pruned log. */
  readonly snapshot: Snapshot;

  constructor(
    private readonly state: AuditState,
    private readonly recorders: Recorders,
  ) {
    this.snapshot = new Snapshot(state.scratch);
  }

  /** The records that are left to read. Before it gives any, the audit has resumed from the snapshot, if there is one. */
  async *records(source: Source, own?: OwnSnapshots): Source["batches"] {
    const found = await own?.open(source);
    if (found?.snapshot) {
      await resumeFrom(found.snapshot, this.state);
      this.skipped = this.state.sequence.tree.size;
      return yield* found.batches;
    }
    yield* afterLead((found ?? source).batches, {
      onLine: (entry) => own?.took(entry),
      onPart: (part) => this.snapshot.add(part),
      onLead: async (prune) => {
        this.problem = await this.resumePruned(prune);
        if (this.problem) throw new Error(this.problem.message);
      },
    });
  }

  private async resumePruned(prune: Prune | Refusal): Promise<Problem | undefined> {
    const fault = prune instanceof Refusal ? prune : await caught(this.load(prune));
    if (!(fault instanceof Refusal)) return fault;
    return isUnknown(fault) && fault.code !== "malformed"
      ? problem("unknown_type", fault.message, { record: 1, hint: "upgrade trustchain" })
      : unsigned(`that does not verify: ${fault.message}`);
  }

  /** If the log goes on `unread`, the record of the prune may lie there. */
  doubt(unread: boolean): Problem | undefined {
    const { recorders } = this;
    const { prune } = this.state;
    if (!prune) return undefined;
    const isByRoot = this.state.review.prunes.get(prune.id);
    if (isByRoot === undefined && !unread) return unsigned("the record of that prune is missing");
    return (isByRoot ?? recorders.rootSet.roots.includes(prune.signer)) ? undefined : notByRoot(prune);
  }

  private async load(prune: Prune): Promise<Problem | undefined> {
    const { ledger, size, head, tree_root } = prune.payload;
    const { snapshot } = this;
    const { sequence } = this.state;
    const { roots } = this.recorders;
    if (roots.length > 0 && !roots.includes(prune.signer)) return notByRoot(prune);
    if (ledger !== (sequence.ledger ?? ledger)) return unsigned("that is of another ledger");
    if (snapshot.hash !== prune.payload.snapshot.hash) return unsigned("that was altered, or is cut short");
    await resumeFrom(snapshot, this.state);
    const isSame = sequence.ledger === ledger && sequence.start === size && sequence.head === head;
    if (!isSame || sequence.tree.root() !== tree_root)
      return unsigned("that is not of the records which the root named");
    this.state.prune = prune;
    return undefined;
  }
}
