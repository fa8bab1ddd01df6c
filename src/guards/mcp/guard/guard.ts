/**
 * This folder is the server's side: it lets a tool call through only if the gate admits it.
 *
 * The server's side: each tool call is verified and recorded, then forwarded without its proof, and its outcome
 * recorded.
 */

import { attempt, caught, type Hints, Refusal } from "../../../core/base/refusal.js";
import type { JsonObject } from "../../../core/json/value.js";
import type { Authenticated } from "../../../core/statements/proof.js";
import type { Attempt, Gatekeeper, Refused } from "../../../gate/gatekeeper.js";
import { lookAtProof } from "../../../gate/look/index.js";
import { type Pass, passFor } from "../../../gate/step.js";
import { admitAndWait, type Wait } from "../../../gate/waiting.js";
import { readCall, type ToolCall } from "../protocol/call.js";
import {
  type Forwarded,
  type Handling,
  type Interceptor,
  isGreeting,
  markedObserving,
  withCapabilities,
} from "../protocol/interceptor.js";
import { presentedProof, withoutProof } from "../protocol/proof.js";
import { refusalReply } from "../protocol/refusals.js";
import { CALL, CODES, failure, type Reply, type Request } from "../protocol/rpc.js";
import type { ToolList } from "../protocol/tool-list.js";
import { MethodPolicy, taskOf } from "./methods.js";
import type { McpAuthMode } from "./modes.js";
import { conclusionOf } from "./outcome.js";
import { admitUnsigned } from "./own-server.js";
import { ambiguousArguments, type Definition, needsDefinition, unboundArgument } from "./tool-checks.js";
import { noProof } from "./verify.js";

export interface GuardOptions {
  readonly gate: Gatekeeper;
  readonly mode: McpAuthMode;
  /** Arguments that a token may limit though no tool takes them. */
  readonly declared?: readonly string[];
  /** The other methods that pass. If omitted, none in required mode and all in the others. */
  readonly methods?: readonly string[];
  /** Whether the server sees this machine's files, so that path rules can be held to real paths. */
  readonly local: boolean;
  /** Whether calls that only their token would refuse are let through, and recorded as observed. */
  readonly observe?: boolean;
  /** Makes the wait of a call that needs a human. */
  readonly waitFor?: () => Wait | undefined;
  readonly warn: (message: string) => void;
  /** Rewords each refusal before the client is shown it. */
  readonly hints?: Hints;
}

type Admitted = { readonly ok: true; readonly record: number; readonly authenticated?: Authenticated };

/** A tool call as it came. */
interface Presented {
  readonly request: Request;
  readonly call: ToolCall | Refusal;
  readonly proof?: JsonObject | Refusal;
  readonly needsTool: boolean;
}

export class Guard implements Interceptor {
  private readonly policy: MethodPolicy;

  constructor(
    private readonly options: GuardOptions,
    private readonly tools: ToolList,
  ) {
    this.policy = new MethodPolicy(options.methods ?? (options.mode === "required" ? [] : ["*"]));
  }

  passes(method: string): boolean {
    return this.policy.isOpen(method);
  }

  async request(request: Request): Promise<Handling> {
    if (request.method !== CALL)
      return this.other({ ...request, params: request.params && withoutProof(request.params) });
    const presented = this.read(request);
    return this.decide(presented, presented.needsTool ? await caught(this.tools.find(request)) : undefined);
  }

  early(request: Request): Promise<Handling> | undefined {
    if (request.method !== CALL || !this.options.gate.keepsOrder) return undefined;
    const presented = this.read(request);
    const tool = presented.needsTool ? this.tools.known(request) : undefined;
    return presented.needsTool && !tool ? undefined : this.decide(presented, tool);
  }

  private read(request: Request): Presented {
    const call = attempt(() => readCall(request));
    if (call instanceof Refusal) return { request, call, needsTool: false };
    const { arguments: args, _meta } = request.params as JsonObject;
    const proof = this.options.mode === "disabled" ? undefined : presentedProof(args, _meta);
    return { request, call, proof, needsTool: needsDefinition(call, proof) };
  }

  /** It reaches the gate before it first waits, so the gate is asked in the order in which this is called. */
  private async decide(presented: Presented, tool: Definition): Promise<Handling> {
    const { gate, warn, waitFor } = this.options;
    const verdict = await passFor<Admitted>(gate, this.admit(presented, tool), warn);
    const wait = !verdict.ok && verdict.error.kind === "NeedsHuman" && presented.proof ? waitFor?.() : undefined;
    if (!wait) return this.afterVerdict(presented, verdict);
    const next = (): Attempt => this.attemptOf(presented.call as ToolCall, presented.proof, tool);
    return {
      resume: async (signal) => {
        const last = signal.aborted
          ? verdict
          : await passFor<Admitted>(gate, admitAndWait(gate, next, { ...wait, signal }, warn), warn);
        return this.afterVerdict(presented, last);
      },
    };
  }

  private afterVerdict({ request, call }: Presented, verdict: Pass<Admitted> | Refused): Forwarded | Reply {
    const { warn } = this.options;
    if (!verdict.ok) {
      if (verdict.error.kind === "CannotDecide") warn(`a call was refused: ${verdict.error.message}`);
      return refusalReply(request, this.options.hints?.(verdict.error) ?? verdict.error, verdict.record);
    }
    const params = withoutProof(request.params as JsonObject);
    const forward = { ...request, params: { ...params, arguments: (call as ToolCall).args } };
    return this.forwarded(forward, verdict);
  }

  private other(forward: Request): Forwarded | Reply {
    const objection = this.policy.objection(forward);
    if (objection) {
      const { message, details } = this.options.hints?.(objection) ?? objection;
      return failure(CODES.methodNotFound, details.hint ? `${message} (${details.hint})` : message);
    }
    if (forward.method === "tools/list" && this.options.observe) return { forward, answered: markedObserving };
    if (!isGreeting(forward.method)) return { forward };
    return { forward, answered: (reply) => withCapabilities(reply, (offered) => this.policy.advertised(offered)) };
  }

  private admit({ call, proof }: Presented, tool: Definition): Promise<Admitted | Refused> {
    const { gate, mode, local } = this.options;
    if (call instanceof Refusal) return gate.admit({ proof: call, via: "mcp" });
    const { action, args } = call;
    if (!proof && mode !== "required") {
      // A kernel's rules on arguments hold for these calls too.
      const ambiguous = ambiguousArguments(call, tool);
      if (ambiguous) return gate.admit({ proof: ambiguous, via: "mcp" });
      return local ? admitUnsigned(gate, call) : gate.admitUnauthenticated({ action, args });
    }
    return gate.admit(this.attemptOf(call, proof, tool));
  }

  private attemptOf(call: ToolCall, proof: Presented["proof"], tool: Definition): Attempt {
    const { declared = [], local, observe } = this.options;
    const { action, args, resumes } = call;
    const objection = ({ chain }: Authenticated): Refusal | undefined =>
      ambiguousArguments(call, tool) ?? unboundArgument(chain, call, tool, declared);
    const touches = local ? lookAtProof : undefined;
    return { proof: proof ?? noProof(), call: { action, args }, via: "mcp", resumes, objection, touches, observe };
  }

  private forwarded(forward: Request, { admission, conclude }: Pass<Admitted>): Forwarded {
    const instruction = admission.authenticated?.invocation.id;
    return {
      forward,
      abandoned: async (status) => void (await conclude({ status })),
      answered: async (reply) => {
        const task = taskOf(reply);
        if (task !== undefined) this.policy.started(task);
        await conclude(conclusionOf(reply, instruction));
        return reply;
      },
    };
  }
}
