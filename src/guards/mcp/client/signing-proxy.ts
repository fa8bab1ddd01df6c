/**
 * This folder is the client's side: it lists a server's tools and signs each call.
 *
 * The client's side: each tool call is signed and sent on. A call that the token does not allow is sent too, so that
 * the guard's ledger shows the attempt.
 */

import { attempt, caught, type Hints, Refusal } from "../../../core/base/refusal.js";
import { sha256 } from "../../../core/crypto/hash.js";
import type { AnySigner } from "../../../core/crypto/identity.js";
import { type SignedBy, whenSigned } from "../../../core/crypto/signing.js";
import { checkJson } from "../../../core/json/input.js";
import { field, isList, isObject, type JsonObject } from "../../../core/json/value.js";
import { fingerprint } from "../../../core/json/write.js";
import { type InvokeOptions, type SignedCall, signCall, soleAudience } from "../../../core/mint/mint.js";
import type { Chain } from "../../../core/token/chain.js";
import { rightsOf } from "../../../core/token/rights.js";
import { Citations } from "../../../gate/citations.js";
import { awaitedState, readCall, type ToolCall } from "../protocol/call.js";
import {
  type Forwarded,
  type Interceptor,
  isGreeting,
  OBSERVING_META,
  withCapabilities,
} from "../protocol/interceptor.js";
import { type Placement, placeProof } from "../protocol/proof.js";
import { isRefusal, refusalReply } from "../protocol/refusals.js";
import { CALL, CODES, failure, type Reply, type Request } from "../protocol/rpc.js";
import { hashesOf } from "./reply-hashes.js";

/** Signs a call with a key that is somewhere else. */
export type CallSigner = (chain: Chain, call: Omit<InvokeOptions, "now">) => Promise<SignedCall>;

export interface SignerOptions {
  readonly signer: AnySigner | CallSigner;
  /** The token as it is now. It is asked on every call, and may throw a refusal. */
  readonly token: () => Chain;
  readonly audience?: string;
  readonly placement?: Placement;
  /** Whether calls cite what the client was shown. */
  readonly cite: boolean;
  readonly warn: (message: string) => void;
  /** Rewords each refusal before the client is shown it. */
  readonly hints?: Hints;
}

/** The methods, besides a call, whose results a model reads. */
const CITED = ["resources/read", "prompts/get", "tasks/result"];
const MOST_AWAITING = 256;
const RENEWAL_CHECK = 1000;

const callKey = ({ action, args }: ToolCall, state: string): string => sha256(fingerprint([action, args, state]));

export class SigningProxy implements Interceptor {
  private readonly citations: Citations | undefined;
  /** Calls that were answered with `input_required`, whose continuations must carry the same proof. */
  private readonly awaiting: { readonly key: string; readonly signed: SignedCall }[] = [];
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly options: SignerOptions,
    toolsChanged: () => void,
  ) {
    this.citations = options.cite ? new Citations(options.warn) : undefined;
    const offered = (): string | Refusal => attempt(() => JSON.stringify(this.allowedTools() ?? null));
    let last = offered();
    this.timer = setInterval(() => {
      const now = offered();
      if (now instanceof Refusal || now === last) return;
      last = now;
      toolsChanged();
    }, RENEWAL_CHECK).unref();
  }

  passes(): boolean {
    return true;
  }

  close(): void {
    clearInterval(this.timer);
  }

  request(forward: Request): Forwarded | Reply | Promise<Forwarded | Reply> {
    const { method } = forward;
    if (method === "tools/list") return { forward, answered: (reply) => this.visible(reply) };
    if (isGreeting(method)) return { forward, answered: (reply) => withCapabilities(reply, changeable) };
    if (CITED.includes(method) || method === "tasks/get")
      return { forward, answered: (reply) => this.shown(reply, method) };
    if (method !== CALL) return { forward };
    const answer = (signed: Forwarded | Refusal): Forwarded | Reply =>
      signed instanceof Refusal ? refusalReply(forward, this.options.hints?.(signed) ?? signed) : signed;
    const signed = attempt(() => this.sign(forward));
    return signed instanceof Promise ? caught(signed).then(answer) : answer(signed);
  }

  private sign(request: Request): SignedBy<AnySigner, Forwarded> {
    const call = readCall(request);
    const signed = this.resumed(call) ?? this.fresh(call);
    return whenSigned<AnySigner, SignedCall, Forwarded>(signed, (ready) => this.withProof(request, call, ready));
  }

  private withProof(request: Request, call: ToolCall, signed: SignedCall): Forwarded {
    const { id, proof } = signed;
    const params = placeProof(request.params as JsonObject, proof, this.options.placement);
    const forward = { ...request, params };
    // With the proof in it, the message may be past a limit, and a guard could then not even read its id.
    checkJson(forward);
    return {
      forward,
      answered: (reply) => {
        const state = awaitedState(reply);
        if (state && this.awaiting.push({ key: callKey(call, state), signed }) > MOST_AWAITING) this.awaiting.shift();
        if (isRefusal(reply)) return reply;
        if (reply.result) this.citations?.recorded(id, proof.invocation.proof.payload.inputs ?? []);
        return this.shown(reply, CALL);
      },
    };
  }

  private resumed(call: ToolCall): SignedCall | undefined {
    const wanted = call.resumes && callKey(call, call.resumes);
    const at = this.awaiting.findIndex(({ key }) => key === wanted);
    return at === -1 ? undefined : this.awaiting.splice(at, 1)[0]?.signed;
  }

  private fresh({ action, args }: ToolCall): SignedBy<AnySigner, SignedCall> {
    const chain = this.options.token();
    const { signer, audience = soleAudience(chain) } = this.options;
    const inputs = this.citations?.current();
    if (typeof signer === "function") return signer(chain, { action, args, audience, inputs });
    return signCall(signer, chain, { action, args, audience, now: Date.now(), inputs });
  }

  private shown(reply: Reply, method: string): Reply {
    // A task is polled many times, and only its last answer carries a result.
    const result = method === "tasks/get" ? reply.result?.result : undefined;
    if (isObject(result)) this.citations?.shown(hashesOf({ result }));
    else if (method !== "tasks/get") this.citations?.shown(hashesOf(reply));
    return reply;
  }

  /** Undefined if the token does not limit them. A tool that needs a human is allowed: calling it is how to ask. */
  private allowedTools(): string[] | undefined {
    return rightsOf(this.options.token()).actions?.map(({ name }) => name);
  }

  private visible(reply: Reply): Reply {
    const { result } = reply;
    if (!result || !isList(result.tools) || field(result._meta, OBSERVING_META) === true) return reply;
    const allowed = attempt(() => this.allowedTools());
    if (allowed instanceof Refusal) return failure(CODES.internal, allowed.message);
    const tools = result.tools.filter((tool) => allowed?.includes(field(tool, "name") as string) ?? true);
    // The list now depends on a token, which is this client's alone and may be renewed at any time.
    return { result: { ...result, tools, ...(result.ttlMs !== undefined && { ttlMs: 0, cacheScope: "private" }) } };
  }
}

function changeable(capabilities: JsonObject): JsonObject {
  const { tools } = capabilities;
  return isObject(tools) ? { ...capabilities, tools: { ...tools, listChanged: true } } : capabilities;
}
