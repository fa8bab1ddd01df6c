/** The specification's verification, for a server that checks its own calls and records nothing. */

import { attempt, Refusal } from "../../../core/base/refusal.js";
import { usage } from "../../../core/base/usage.js";
import type { Document } from "../../../core/json/input.js";
import {
  checkVerifyOptions,
  type Verdict,
  type VerificationResult,
  type VerifyOptions,
  verifyProof,
} from "../../../core/verify/verify.js";
import { extractProof } from "../protocol/proof.js";
import type { McpAuthMode } from "./modes.js";

export type McpVerifyOptions = Omit<VerifyOptions, "now"> & { readonly now?: number };

export type McpToolCallOptions = Omit<McpVerifyOptions, "action" | "args"> & {
  /** `required` if omitted. */
  readonly mode?: McpAuthMode;
  /** The call's `params._meta`, which may hold the proof. */
  readonly meta?: unknown;
};

export interface McpAuthOutcome<T> {
  /** Null for a call that was let through unauthenticated. */
  readonly verified: VerificationResult | null;
  readonly args: T;
}

export const noProof = (): Refusal =>
  new Refusal("no_proof", "no _proof provided", { hint: "connect through trustchain mcp sign, with a token" });

/** Verifies a proof. Give `action` and `args`, or it passes for whichever call it was signed for. */
export function verifyMcpCall(proof: Document, options: McpVerifyOptions): Verdict {
  return verifyProof(proof, { ...options, now: options.now ?? Date.now() });
}

/** Throws for an unknown field, in any mode. The call itself gives the action and the arguments. */
export function checkToolCallOptions({ mode: _mode, meta: _meta, ...options }: McpToolCallOptions): void {
  const { action, args } = options as McpVerifyOptions;
  if (action !== undefined || args !== undefined) throw usage("a tool call's options take no action or args");
  checkVerifyOptions({ now: 0, ...options });
}

/** Takes the proof out of a call and holds it to that tool and those arguments. Omitted arguments are `{}`. */
export function verifyMcpToolCall<T>(
  toolName: string,
  given: T | undefined,
  { mode = "required", meta, ...options }: McpToolCallOptions,
): Verdict<McpAuthOutcome<T>> {
  // With no name to compare, a proof for any tool would pass.
  if (typeof toolName !== "string") return { ok: false, error: new Refusal("malformed", "the call names no tool") };
  const fault = attempt(() => checkToolCallOptions(options));
  if (fault instanceof Refusal) return { ok: false, error: fault };
  const { proof, args, error } = extractProof(given === undefined ? ({} as T) : given, meta);
  if (mode === "disabled" || (mode === "optional" && !proof && !error)) return { ok: true, verified: null, args };
  if (!proof) return { ok: false, error: error ?? noProof() };
  const verdict = verifyMcpCall(proof, { ...options, action: toolName, args });
  if (!verdict.ok) return verdict;
  const { ok, ...verified } = verdict;
  return { ok, verified, args };
}
