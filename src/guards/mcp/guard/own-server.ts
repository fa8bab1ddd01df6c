/** How a server that wraps its own transport admits a call: by the proof alone, or at a gate. */

import { closedOptions } from "../../../core/base/options.js";
import { attempt, Refusal } from "../../../core/base/refusal.js";
import { CLOCK_SKEW } from "../../../core/base/time.js";
import type { Authenticated } from "../../../core/statements/proof.js";
import { DEFAULT_MAX_AGE } from "../../../core/verify/decide.js";
import { type VerificationResult, verificationResult } from "../../../core/verify/verify.js";
import type { Gatekeeper, Refused } from "../../../gate/gatekeeper.js";
import { lookAt, lookAtProof } from "../../../gate/look/index.js";
import { passFor, type Warn } from "../../../gate/step.js";
import { awaitedState, readCall, resumedState, type ToolCall } from "../protocol/call.js";
import { presentedProof } from "../protocol/proof.js";
import type { Reply, Request } from "../protocol/rpc.js";
import type { McpAuthMode } from "./modes.js";
import { conclusionOf } from "./outcome.js";
import { UsedProofs } from "./used-proofs.js";
import { checkToolCallOptions, type McpToolCallOptions, noProof, verifyMcpToolCall } from "./verify.js";

export interface GatedTransportOptions {
  /** It decides and records each call, so it holds the roots and every other rule. */
  readonly gate: Gatekeeper;
  readonly mode?: McpAuthMode;
}

export interface AdmittedCall {
  readonly ok: true;
  readonly args: unknown;
  readonly verified: VerificationResult | null;
  /** Takes the tool's reply, or the status of a call that will get none. */
  ended(reply: Reply | "cancelled" | "interrupted"): unknown;
}

export type Admit = (request: Request) => Promise<AdmittedCall | Refused>;

/** One for the whole process, since a server over HTTP has a transport for each session or request. */
const used = new UsedProofs(100_000);

export function admitByProof(options: Omit<McpToolCallOptions, "meta">): Admit {
  checkToolCallOptions(options);
  return async ({ params = {} }) => {
    const now = options.now ?? Date.now();
    const verdict = verifyMcpToolCall(params.name as string, params.arguments, { ...options, now, meta: params._meta });
    if (!verdict.ok) return verdict;
    if (!verdict.verified) return { ...verdict, ended: () => undefined };
    const id = verdict.verified.invocation_id;
    const until = now + CLOCK_SKEW + (options.maxAge ?? DEFAULT_MAX_AGE);
    const error = used.spend(id, { now, until, resumes: resumedState(params) });
    if (error) return { ok: false, error };
    return { ...verdict, ended: (reply) => typeof reply !== "string" && used.mayContinue(id, awaitedState(reply)) };
  };
}

const checkGated = closedOptions<GatedTransportOptions>("the options of a transport that has a gate", {
  gate: "any",
  mode: "any",
});

/** A handler's result may hold a date, or whatever else only becomes JSON on its way out. */
const asSent = (reply: Reply): Reply => JSON.parse(JSON.stringify(reply));

type Admitted = { readonly ok: true; readonly record: number; readonly authenticated?: Authenticated };

/** For a call with no proof, to a server that sees this machine's files. */
export function admitUnsigned(gate: Gatekeeper, { action, args }: ToolCall): Promise<Admitted | Refused> {
  const touches = attempt(() => lookAt(undefined, { action, args }));
  if (touches instanceof Refusal) return gate.admit({ proof: touches, via: "mcp" });
  return gate.admitUnauthenticated({ action, args, touches });
}

export function admitAtGate(options: GatedTransportOptions, warn: Warn): Admit {
  checkGated(options);
  const { gate, mode } = options;
  return async (request) => {
    const call = attempt(() => readCall(request));
    if (call instanceof Refusal) return (await gate.admit({ proof: call, via: "mcp" })) as Refused;
    const { action, args, resumes } = call;
    const proof = mode === "disabled" ? undefined : presentedProof(request.params?.arguments, request.params?._meta);
    const admitting =
      !proof && (mode === "optional" || mode === "disabled")
        ? admitUnsigned(gate, call)
        : gate.admit({ proof: proof ?? noProof(), call: { action, args }, via: "mcp", resumes, touches: lookAtProof });
    const pass = await passFor<Admitted>(gate, admitting, warn);
    if (!pass.ok) return pass;
    const { authenticated } = pass.admission;
    return {
      ok: true,
      args,
      verified: authenticated ? verificationResult(authenticated) : null,
      ended: (reply) =>
        pass.conclude(
          typeof reply === "string" ? { status: reply } : conclusionOf(asSent(reply), authenticated?.invocation.id),
        ),
    };
  };
}
