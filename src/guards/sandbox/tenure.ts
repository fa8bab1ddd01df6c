/** Whether a run may go on: its token may be renewed, narrowed, revoked or expire, and the kernel may change. */

import { attempt, caught, Refusal } from "../../core/base/refusal.js";
import { formatTime } from "../../core/base/time.js";
import type { Chain } from "../../core/token/chain.js";
import { rightsOf } from "../../core/token/rights.js";
import type { Warn } from "../../gate/step.js";
import type { TokenStanding } from "../../gate/token-standing.js";
import { type TokenRights, tokenRights } from "./boundary/token-rights.js";

export interface TenureOptions {
  /** The token as its file has it now. It may throw a refusal. */
  token(): Chain;
  standing(chain: Chain): Promise<TokenStanding>;
  readonly checkout: string | undefined;
  onRenewal(chain: Chain): void;
  readonly warn: Warn;
}

/** A pause can be lifted and an outage can end. Until then the gate refuses each call, and the program need not die. */
const isFinal = (stop: Refusal | undefined): stop is Refusal =>
  stop !== undefined && stop.code !== "paused" && stop.kind !== "CannotDecide";

export class Tenure {
  /** The last token that the file held, whether or not it was taken. */
  private seen: string;
  private judged: string;
  private renewing: Promise<Refusal | undefined> | undefined;
  private isAway = false;

  /** `rights` are those that the mounts were made from. */
  constructor(
    public chain: Chain,
    { deny }: TokenStanding,
    private readonly rights: TokenRights,
    private readonly options: TenureOptions,
  ) {
    this.seen = chain.leaf.id;
    this.judged = JSON.stringify([chain.leaf.id, deny]);
  }

  /** Takes the token from its file, if that is new and the gate accepts it. It gives a refusal if the run must end. */
  follow(): Promise<Refusal | undefined> {
    this.renewing ??= this.renew().finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  /** Asks the gate. It gives a refusal if the run must end. */
  async check(): Promise<Refusal | undefined> {
    const narrowed = await this.follow();
    if (narrowed) return narrowed;
    const { chain } = this;
    const standing = await caught(this.options.standing(chain));
    const stop = standing instanceof Refusal ? this.duringOutage(standing) : standing.stop;
    if (!(standing instanceof Refusal)) this.isAway = false;
    if (!isFinal(stop)) return standing instanceof Refusal ? undefined : this.outgrown(chain, standing);
    // Whoever revoked it may have written its successor just before.
    return (await this.follow()) ?? (this.chain === chain ? stop : undefined);
  }

  private async renew(): Promise<Refusal | undefined> {
    const next = attempt(this.options.token);
    if (next instanceof Refusal || next.leaf.id === this.seen) return undefined;
    const standing =
      next.leaf.delegate === this.chain.leaf.delegate ? await caught(this.options.standing(next)) : undefined;
    if (standing instanceof Refusal || standing?.stop?.kind === "CannotDecide") return undefined;
    if (standing?.stop?.code === "not_yet_valid") return undefined;
    this.seen = next.leaf.id;
    if (!standing || isFinal(standing.stop)) {
      this.options.warn(
        `the token's file has changed, but the run keeps the old token: ${standing?.stop?.message ?? "the new one is for another key"}`,
      );
      return undefined;
    }
    const narrowed = this.outgrown(next, standing);
    if (narrowed) return narrowed;
    this.chain = next;
    this.options.onRenewal(next);
    return undefined;
  }

  /** Mounts cannot be taken back from a program, so it may not go on with more files than it is now allowed. */
  private outgrown(chain: Chain, { deny }: TokenStanding): Refusal | undefined {
    const subject = JSON.stringify([chain.leaf.id, deny]);
    if (subject === this.judged) return undefined;
    const now = tokenRights({ chain, deny }, this.options.checkout);
    if (!now.read.includes(this.rights.read) || !now.write.includes(this.rights.write))
      return new Refusal(
        "off_limits",
        `the ${chain === this.chain ? "kernel" : "new token"} allows other files than this run was given`,
        {
          hint: "start the run again",
        },
      );
    this.judged = subject;
    return undefined;
  }

  private duringOutage(cause: Refusal): Refusal | undefined {
    if (!this.isAway) this.options.warn(`every call and request is refused until the gate answers: ${cause.message}`);
    this.isAway = true;
    const { expiresAt = Number.POSITIVE_INFINITY } = rightsOf(this.chain);
    return expiresAt < Date.now() ? new Refusal("expired", `the token expired at ${formatTime(expiresAt)}`) : undefined;
  }
}
