/** The run's token and those of its helpers, at the service of the program inside. Their keys stay out here. */

import type * as v from "valibot";
import { Refusal, within } from "../../../core/base/refusal.js";
import { toRefusal } from "../../../core/base/usage.js";
import { readCaveat } from "../../../core/caveats/index.js";
import type { Statement } from "../../../core/crypto/statement.js";
import { shaped } from "../../../core/json/shape.js";
import type { Json } from "../../../core/json/value.js";
import type { SignedCall } from "../../../core/mint/mint.js";
import type { Touches } from "../../../core/statements/touches.js";
import { isRunStart } from "../../../core/verify/run-start.js";
import { type Cleared, type Holder, holderAt } from "../../../gate/handle/holder.js";
import { checkRunArguments } from "../../../gate/run-arguments.js";
import { type Running, toldInside } from "../running.js";
import { REQUESTS, type Replies, type Route } from "./protocol.js";

/** Of helpers that are open, and of calls that await their outcome. */
const MOST_OPEN = 4096;

type Asked<R extends Route> = v.InferInput<(typeof REQUESTS)[R]>;

export class Holders {
  private readonly own: Holder;
  private readonly helpers = new Map<string, Holder>();
  private readonly open = new Map<number, Cleared>();

  constructor(private readonly running: Running) {
    const { id: run, gate, clerk, audience, wait, observe, whileWaiting, warn } = running;
    const station = { gate, clerk, audience, wait, onHeld: whileWaiting?.onHeld, every: { run, observe }, warn };
    this.own = holderAt(station, running.signer, running.chain);
  }

  /** Rejects with a refusal. `gone` says that nobody waits for the reply any longer. */
  async answer(route: Route, request: Json, gone: AbortSignal): Promise<Replies[Route]> {
    const asked = within("the call", () => shaped(REQUESTS[route], request, "call"), "usage");
    return this[route](asked as never, gone);
  }

  /** Revokes the tokens of the helpers that the program left open. */
  async close(): Promise<void> {
    for (const helper of this.helpers.values())
      await helper.end().catch((error: unknown) => this.running.warn(toRefusal(error).message));
  }

  /** The proof may go to any verifier, so it names the run among its inputs and is not `sandboxed`. */
  private async sign({ token, action, args = {}, ...call }: Asked<"sign">): Promise<SignedCall> {
    const claim = checkRunArguments(action, args);
    if (claim) throw claim;
    const holder = await this.holderFor(token, { action, args });
    const stop = await this.running.standing();
    if (stop) throw stop;
    return holder.sign({
      ...call,
      action,
      args,
      inputs: [this.running.id, ...(call.inputs ?? [])],
      approvals: call.approvals as Statement[] | undefined,
      assessments: call.assessments as Statement[] | undefined,
    });
  }

  private async admit({ token, wait, touches, ...call }: Asked<"admit">, gone: AbortSignal): Promise<Replies["admit"]> {
    this.checkRoom(this.open, "calls in progress");
    const holder = await this.holderFor(token, call);
    const pass = await holder.admit({ ...call, touches: touches as Touches | undefined }, wait, gone);
    if (!pass.ok) return { refused: toldInside(pass.error, this.running).toJSON(), record: pass.record };
    if (gone.aborted) await pass.conclude({ status: "cancelled" });
    else this.open.set(pass.admission.record, pass);
    return pass.admission;
  }

  private async conclude({ record, status, output }: Asked<"conclude">): Promise<Replies["conclude"]> {
    const pass = this.open.get(record);
    if (!pass) throw new Refusal("not_authorised", `record ${record} is not a call that awaits its outcome here`);
    this.open.delete(record);
    return { record: await pass.conclude({ status, output }) };
  }

  private async lend({ token, caveats }: Asked<"lend">): Promise<Replies["lend"]> {
    this.checkRoom(this.helpers, "open helpers");
    const helper = await (await this.holderFor(token)).lend(caveats.map(readCaveat));
    const { leaf } = helper.chain();
    this.helpers.set(leaf.id, helper);
    return { token: leaf.token };
  }

  private async end({ token }: Asked<"end">): Promise<Replies["end"]> {
    await this.helpers.get(token)?.end();
    this.helpers.delete(token);
    return {};
  }

  private checkRoom({ size }: { readonly size: number }, what: string): void {
    if (size >= MOST_OPEN) throw new Refusal("too_large", `a run may have at most ${MOST_OPEN} ${what}`);
  }

  private async holderFor(token: string, call?: { action: string; args: Json }): Promise<Holder> {
    if (call && isRunStart(call)) throw new Refusal("not_authorised", "a run cannot be started from inside another");
    const stop = await this.running.settle();
    if (stop) throw stop;
    const holder = token === this.own.chain().leaf.id ? this.own : this.helpers.get(token);
    if (holder) return holder;
    throw new Refusal("not_holder", "a run signs only under its own token", {
      hint: "name no token, and the run's is used",
    });
  }
}
