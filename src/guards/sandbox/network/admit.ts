/** Presents a request's call to the gate, and holds it while a human may answer. */

import { caught, Refusal } from "../../../core/base/refusal.js";
import { writeJson } from "../../../core/json/write.js";
import { signCall } from "../../../core/mint/mint.js";
import type { Admission, Attempt, Refused } from "../../../gate/gatekeeper.js";
import { maskCall } from "../../../gate/masked-call.js";
import { type Pass, passFor } from "../../../gate/step.js";
import { type InTime, timeLimit } from "../../../gate/time-limit.js";
import { type Presented, presentAndWait } from "../../../gate/waiting.js";
import type { Running } from "../running.js";
import type { Body } from "./bodies.js";
import { bodyToShow } from "./body-start.js";
import type { FetchArgs } from "./call.js";
import { unnamedService } from "./machine.js";

export interface Asked {
  readonly url: URL;
  readonly args: FetchArgs;
  readonly body?: Body;
  /** Why the request may not be sent, whatever the token says. */
  readonly fault: Refusal | undefined;
}

type Verdict = Pass<Admission & { ok: true }> | Refused;

const action = "fetch";

/** In milliseconds. While a run masks a request, it does nothing else. */
const MASKING = 2000;

/** In characters. Masking so little cannot take long, and a time limit starts a thread each time that it is used. */
const SHORT = 2048;

const maskingLimit = (args: FetchArgs): InTime =>
  writeJson(args).length <= SHORT ? (work) => work() : timeLimit(MASKING);

async function present(running: Running, { url, args, body, fault }: Asked): Promise<Presented<Verdict>> {
  const { gate, signer, audience, observe } = running;
  const chain = running.chain();
  // A server may use the method that an override names.
  const variants = args.overrides?.map((method) => ({ ...args, method }));
  const real = { action, args, touches: variants && { variants } };
  const masked = await caught(maskCall(real, { signer, chain, denials: running.denials, inTime: maskingLimit(args) }));
  if (masked instanceof Refusal) return { verdict: { ok: false, error: masked }, waiting: [] };
  const signed = { ...masked.args, ...(body && !observe && bodyToShow(chain, masked, body)) };
  const { proof } = await signCall(signer, chain, { action, args: signed, audience, now: Date.now() });
  const objection = masked.objection(fault ?? unnamedService(chain, url, args, observe));
  const attempt: Attempt = {
    proof,
    call: { action, args: signed },
    via: "request",
    run: running.id,
    observe,
    objection,
    touches: masked.touches,
  };
  const pass = await passFor(gate, gate.admit(attempt), running.warn);
  if (pass.ok) return { verdict: pass, waiting: [] };
  // A wider token would not mend the request, so its own fault is the one to tell.
  const verdict = fault && pass.error.kind === "CaveatViolation" ? { ...pass, error: fault } : pass;
  const { record, error: stop } = pass;
  return { verdict, waiting: stop.kind === "NeedsHuman" && record !== undefined ? [{ attempt, record, stop }] : [] };
}

/** Any of `stops` ends the wait for a human. */
export function admitRequest(running: Running, asked: Asked, stops: AbortSignal[]): Promise<Verdict> {
  const wait =
    running.wait > 0
      ? { ...running.whileWaiting, until: Date.now() + running.wait, signal: AbortSignal.any(stops) }
      : undefined;
  return presentAndWait(running.gate, () => present(running, asked), wait, running.warn);
}
