/** The proofs that a server with no ledger has accepted. None is forgotten while it could still pass. */

import { Refusal } from "../../../core/base/refusal.js";

interface Use {
  readonly until: number;
  /** The state with which the call may be continued, once. */
  awaits?: string;
}

export class UsedProofs {
  private readonly uses = new Map<string, Use>();
  private earliestEnd = Number.POSITIVE_INFINITY;

  constructor(private readonly capacity: number) {}

  /** `resumes` is the state that the call carries, if it answers a request for more input. */
  spend(id: string, { now, until, resumes }: { now: number; until: number; resumes?: string }): Refusal | undefined {
    const earlier = this.uses.get(id);
    if (earlier) {
      if (resumes === undefined || earlier.awaits !== resumes)
        return new Refusal("replayed", "this proof was already used", { hint: "sign a new proof for each call" });
      earlier.awaits = undefined;
      return undefined;
    }
    if (this.uses.size >= this.capacity && now > this.earliestEnd) this.forgetEnded(now);
    if (this.uses.size >= this.capacity) {
      const message = `this server already remembers ${this.capacity} fresh proofs, and could not notice a replay of more`;
      return new Refusal("server_unavailable", message, { hint: "try again later, or give the server a gate" });
    }
    this.uses.set(id, { until });
    this.earliestEnd = Math.min(this.earliestEnd, until);
    return undefined;
  }

  mayContinue(id: string, state: string | undefined): void {
    const use = this.uses.get(id);
    if (use && state) use.awaits = state;
  }

  private forgetEnded(now: number): void {
    this.earliestEnd = Number.POSITIVE_INFINITY;
    for (const [id, { until }] of this.uses) {
      if (now > until) this.uses.delete(id);
      else this.earliestEnd = Math.min(this.earliestEnd, until);
    }
  }
}
