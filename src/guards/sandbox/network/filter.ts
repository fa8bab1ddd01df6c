/** The gate before the sandbox's proxy. Each request is signed, decided and recorded before a byte of it is sent. */

import { setTimeout as sleep } from "node:timers/promises";
import type {
  FilterRequestCallback,
  RequestDecision,
  RequestInfo,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/request-filter.js";
import type { Credential } from "../../../agents/provisions.js";
import { caught, Refusal } from "../../../core/base/refusal.js";
import { toRefusal } from "../../../core/base/usage.js";
import { explainToModel } from "../../../gate/advice.js";
import type { Running } from "../running.js";
import { admitRequest } from "./admit.js";
import { Bodies } from "./bodies.js";
import { argsOf, headOf, unreadArgs } from "./call.js";
import { foreignCredential, realHeaders } from "./credentials.js";
import { Outcomes } from "./outcomes.js";

export interface RequestFilter {
  readonly decide: FilterRequestCallback;
  /** Refuses what is still held, and resolves once each request that went ahead has its outcome on record. */
  finish(): Promise<void>;
}

/**
 * In milliseconds. The proxy hangs up on a refused upload, and its answer is lost if bytes are still on their way. By
 * this time the buffers are full, and none are.
 */
const UPLOAD_STALLS = 100;

/** While this many requests are under way, new ones gather for `GATHERING` milliseconds and share a commit. */
const BUSY = 4;
const GATHERING = 4;

const deny = (error: unknown): RequestDecision => ({
  action: "deny",
  reason: explainToModel(toRefusal(error)),
});

export function requestFilter(
  running: Running,
  credentials: readonly Credential[],
  onRefusedPush?: (reason: string) => void,
): RequestFilter {
  const bodies = new Bodies();
  const outcomes = new Outcomes();
  const ending = new AbortController();
  /** How to conclude each request that has no response yet. A request's signal works only while the request is kept. */
  const unanswered = new Map<Request, (status: string) => void>();
  const undecided = new Set<Promise<RequestDecision>>();
  let gathering: Promise<void> | undefined;

  function gather(): Promise<void> {
    gathering ??= sleep(GATHERING).then(() => {
      gathering = undefined;
    });
    return gathering;
  }

  async function decide(request: Request, info: RequestInfo): Promise<RequestDecision> {
    const head = headOf(request, info);
    const read = await caught(argsOf(request, info, head, bodies));
    const args = read instanceof Refusal ? unreadArgs(head) : read;
    const fault = read instanceof Refusal ? read : foreignCredential(head, credentials);
    const stops = [request.signal, ending.signal];
    if (unanswered.size + undecided.size >= BUSY) await gather();
    void outcomes.flush();
    const pass = await admitRequest(running, { url: head.url, args, body: bodies.of(request), fault }, stops);
    if (!pass.ok) {
      const reason = explainToModel(pass.error, pass.record);
      if (head.target.endsWith("/git-receive-pack")) onRefusedPush?.(reason);
      if (read instanceof Refusal && request.body) await sleep(UPLOAD_STALLS);
      return { action: "deny", reason };
    }

    const admitted = performance.now();
    const conclude = (status: string): void => {
      if (!unanswered.delete(request)) return;
      bodies.release(request);
      outcomes.add(pass, status, admitted);
    };
    unanswered.set(request, conclude);
    try {
      const edits = await realHeaders(head, credentials);
      if (stops.some(({ aborted }) => aborted)) throw new Refusal("cancelled", "the request ended before it was sent");
      request.signal.addEventListener("abort", () => conclude("error"));
      return { action: "allow", ...edits, onResponse: (status) => conclude(`HTTP ${status}`) };
    } catch (error) {
      conclude("not started");
      return deny(error);
    }
  }

  return {
    async decide(request, info = {}) {
      if (ending.signal.aborted) return deny(new Refusal("cancelled", "the run is ending"));
      const deciding = decide(request, info).catch(deny);
      undecided.add(deciding);
      const decision = await deciding;
      undecided.delete(deciding);
      if (decision.action === "deny") bodies.release(request);
      return decision;
    },
    async finish() {
      ending.abort();
      bodies.stop();
      for (const conclude of unanswered.values()) conclude("error");
      await Promise.all(undecided);
      await outcomes.flush();
    },
  };
}
