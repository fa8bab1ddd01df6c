/** An agent: a token, the key that holds it, and a gate. */

import { closedOptions } from "../../core/base/options.js";
import { caught, Refusal } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import type { Did } from "../../core/crypto/identity.js";
import { type Document, toCompact, toJson } from "../../core/json/input.js";
import type { Json } from "../../core/json/value.js";
import { helperCaveats } from "../../core/mint/helper.js";
import { type SignedCall, soleAudience } from "../../core/mint/mint.js";
import type { Chain } from "../../core/token/chain.js";
import { nearEnd } from "../../core/token/life.js";
import { rightsOf } from "../../core/token/rights.js";
import type { Proof, Token } from "../../core/token/wire.js";
import type { Refused } from "../../gate/gatekeeper.js";
import type { Cleared, Holder } from "../../gate/handle/holder.js";
import { lookAt } from "../../gate/look/index.js";
import { checkRunArguments } from "../../gate/run-arguments.js";
import { actOn, type Guarded, type Warn } from "../../gate/step.js";
import { warningsFor } from "../../oversight/token-warnings.js";
import { type FindKey, grantOf, type HelperGrant } from "./grant.js";
import { hashOfResult, Knowledge } from "./knowledge.js";
import { millisecondsOf, type Patience } from "./options.js";

export interface CallOptions {
  /** How long to wait for a human, in place of the agent's own `wait`. */
  readonly wait?: Patience;
  /** Ends the wait. */
  readonly signal?: AbortSignal;
}

export interface TaskOptions {
  /** The receiver's key: a name, a file, a public key or a DID. */
  readonly to: string;
  /** The receiver's name as a verifier. */
  readonly audience: string;
  /** The default is `task`. */
  readonly action?: string;
  readonly args?: unknown;
  /** What the receiver may do for this task. */
  readonly grant: HelperGrant | string;
}

/** What goes to the receiver, by any transport. Both are in the compact form. */
export interface Handover {
  readonly proof: string;
  readonly token: string;
}

/** What an agent and its helpers share. */
export interface Household {
  readonly find: FindKey;
  readonly warn: Warn;
  /** Keeps the gate open while `work` runs, so that an outcome is recorded even after `close`. */
  using<T>(work: () => Promise<T>): Promise<T>;
  release(): Promise<void>;
}

export const TASK = "task";

const checkCallOptions = closedOptions<CallOptions>("a call's options", { wait: "any", signal: "any" });
const checkSignOptions = closedOptions<{ audience?: string }>("a call's options", { audience: "any" });
const checkTaskOptions = closedOptions<TaskOptions>("a task's options", {
  to: "any",
  audience: "any",
  action: "any",
  args: "any",
  grant: "any",
});

export class Agent {
  private readonly helpers = new Set<Agent>();
  private readonly closing = new AbortController();
  private isEnded = false;
  private warnedOf: string | undefined;

  /** Use `openAgent`. */
  constructor(
    private readonly holder: Holder,
    private readonly household: Household,
    private readonly knowledge: Knowledge,
    private readonly parent?: Agent,
  ) {}

  get did(): Did {
    return this.holder.chain().leaf.delegate;
  }

  get token(): Token {
    return this.holder.chain().leaf.token;
  }

  /** Whether the token names this action. A call of it may still be refused, or need a human. */
  offers(action: string): boolean {
    return rightsOf(this.holder.chain()).actions?.some(({ name }) => name === action) ?? true;
  }

  /**
   * Signs the call, has the gate admit it, runs `work` on the signed arguments and records the outcome. A refusal is a
   * value. If `work` throws, the outcome is `error` and the error is thrown on.
   */
  async call<A, T>(
    action: string,
    args: A,
    work: (args: A) => Promise<T> | T,
    options: CallOptions = {},
  ): Promise<Guarded<T>> {
    checkCallOptions(options);
    if (typeof action !== "string" || typeof work !== "function")
      throw usage("a call needs the name of its action, its arguments and a function to run");
    const wait = millisecondsOf(options.wait);
    return this.household.using(async () => {
      const pass = await caught(this.admit(action, args, wait, options.signal));
      if (pass instanceof Refusal) return { ok: false, error: pass };
      if (!pass.ok) return pass;
      return actOn(pass, {
        run: (admitted) => work(admitted.args as A),
        conclusionOf: (value) => ({ status: "ok", output: this.cite(value) }),
        failure: { status: "error" },
      });
    });
  }

  /** A proof of one call, for a verifier somewhere else, such as a guarded MCP server. */
  async sign(action: string, args: unknown = {}, options: { readonly audience?: string } = {}): Promise<Proof> {
    checkSignOptions(options);
    return (await this.signed(action, args, options.audience ?? soleAudience(this.holder.chain()))).proof;
  }

  /** Notes something that the agent has read, such as its prompt, so that its later calls cite it. Gives its hash. */
  cite(content: unknown): string | null {
    const hash = hashOfResult(content);
    if (hash) this.knowledge.citations.shown([hash]);
    return hash;
  }

  /** From now on this belief goes with each call, its helpers' too, that has the claim among its arguments. */
  hold(belief: Document): void {
    this.knowledge.hold(belief);
  }

  /** Starts a helper with a narrower token and a throwaway key. The token is on record before it can be used. */
  async delegate(grant: HelperGrant | string): Promise<Agent> {
    const { household } = this;
    const holder = await household.using(async () => this.holder.lend(await this.caveatsFor(grant)));
    this.warnAbout(holder.chain());
    const helper = new Agent(holder, household, new Knowledge(household.warn, this.knowledge), this);
    this.helpers.add(helper);
    if (this.closing.signal.aborted) await helper.close();
    return helper;
  }

  /** Signs a task for another agent, with a token for its key. The task's proof names that token first among its inputs. */
  async handOver(options: TaskOptions): Promise<Handover> {
    checkTaskOptions(options);
    const { to, audience, action = TASK, args = {}, grant } = options;
    if (!to || !audience) throw usage("a task needs the receiver's key and its audience", "give to and audience");
    if (!this.offers(action))
      throw new Refusal("action_not_allowed", `the token does not allow the action ${action}, which sends this task`);
    const { did } = await this.household.find({ text: to.trim() });
    const task = toJson(args);
    const passed = await this.household.using(async () => this.holder.pass(did, await this.caveatsFor(grant, did)));
    this.warnAbout(passed);
    const { proof } = await this.signed(action, task, audience, [passed.leaf.id]);
    return { proof: toCompact(proof), token: toCompact(passed.leaf.token) };
  }

  /** Ends any wait, and closes its helpers. A helper's token is revoked: this rejects if that is not on record. */
  async close(): Promise<void> {
    this.closing.abort();
    if (this.isEnded) return;
    const ends = await Promise.allSettled([...this.helpers].map((helper) => helper.close()));
    await this.holder.end();
    const failed = ends.find((end) => end.status === "rejected");
    if (failed) throw failed.reason;
    this.isEnded = true;
    if (this.parent) this.parent.helpers.delete(this);
    else await this.household.release();
  }

  private checkOpen(): void {
    if (!this.closing.signal.aborted) return void this.warnNearEnd();
    throw this.parent
      ? new Refusal("link_revoked", "this helper is closed, and its token is given up")
      : usage("this agent is closed");
  }

  private async admit(action: string, given: unknown, wait?: number, signal?: AbortSignal): Promise<Cleared | Refused> {
    this.checkOpen();
    if (signal?.aborted) throw new Refusal("cancelled", "the call was cancelled before it was allowed");
    const args = toJson(given === undefined ? {} : given);
    const behind = this.knowledge.behind(args, "current");
    const call = { action, args, ...behind, touches: lookAt(this.holder.chain(), { action, args }) };
    const pass = await this.holder.admit(
      call,
      wait,
      AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]),
    );
    if (pass.ok) this.knowledge.citations.recorded(pass.admission.id, behind.inputs);
    return pass;
  }

  private async signed(action: string, given: unknown, audience?: string, first: string[] = []): Promise<SignedCall> {
    this.checkOpen();
    const args: Json = toJson(given);
    const claim = checkRunArguments(action, args);
    if (claim) throw claim;
    const { inputs, beliefs } = this.knowledge.behind(args, "latest");
    const signed = await this.holder.sign({ action, args, audience, inputs: [...first, ...inputs], beliefs });
    // No gate here has recorded the call, so it does not stand for its inputs. Whatever comes of it still leads to it.
    this.knowledge.citations.shown([signed.id]);
    return signed;
  }

  private async caveatsFor(given: HelperGrant | string, to?: Did): Promise<ReturnType<typeof helperCaveats>> {
    this.checkOpen();
    const now = Date.now();
    return helperCaveats(this.holder.chain(), await grantOf(given, now, this.household.find), now, to);
  }

  /** A helper is meant to end soon, and cannot be renewed. */
  private warnNearEnd(): void {
    const chain = this.holder.chain();
    const message = this.parent || chain.leaf.id === this.warnedOf ? undefined : nearEnd(chain, Date.now());
    if (!message) return;
    this.warnedOf = chain.leaf.id;
    this.household.warn(message);
  }

  private warnAbout(chain: Chain): void {
    for (const warning of warningsFor(chain, {})) this.household.warn(warning);
  }
}
