/** The receiver's side of `handOver`. A token alone starts nothing: the task is a call, which the gate admits once. */

import * as v from "valibot";
import { closedOptions } from "../../core/base/options.js";
import { attempt, caught, messageOf, Refusal, within } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import { shaped } from "../../core/json/shape.js";
import type { JsonObject } from "../../core/json/value.js";
import type { Authenticated } from "../../core/statements/proof.js";
import { revokeLink } from "../../core/statements/revocation.js";
import type { Chain } from "../../core/token/chain.js";
import { notHolder, openToken } from "../../core/verify/authenticate.js";
import { type VerificationResult, verificationResult } from "../../core/verify/verify.js";
import type { Attempt } from "../../gate/gatekeeper.js";
import type { GateHandle } from "../../gate/handle/handle.js";
import { holderAt } from "../../gate/handle/holder.js";
import { lookAtProof } from "../../gate/look/index.js";
import { actOn, type Guarded, passFor } from "../../gate/step.js";
import { admitAndWait } from "../../gate/waiting.js";
import { Agent, TASK } from "./agent.js";
import { hashOfResult } from "./knowledge.js";
import { householdOn, knowledgeOf, stationAt } from "./open.js";
import { type AgentOptions, OPTION_FIELDS, warnOf } from "./options.js";
import { AgentSettings } from "./settings.js";

export interface AcceptOptions extends Omit<AgentOptions, "token"> {
  /** The action that a task is signed as. The default is `task`. */
  readonly action?: string;
  /** Ends the wait, if the task itself needs a human. */
  readonly signal?: AbortSignal;
}

const checkOptions = closedOptions<AcceptOptions>("the receiver's options", {
  ...OPTION_FIELDS,
  action: "any",
  signal: "any",
});

const handoverShape = v.strictObject({ proof: v.string(), token: v.string() });

const DEAD: readonly string[] = ["link_revoked", "key_revoked", "expired"];

/** Why this token is not the one to do the task under. */
function mismatch({ chain, invocation }: Authenticated, token: Chain, receiver: AnySigner): Refusal | undefined {
  if (token.links.at(-2)?.id !== chain.leaf.id || invocation.inputs[0] !== token.leaf.id)
    return new Refusal("link_mismatch", "the token that came with the task is not the one that its sender signed for");
  return token.leaf.delegate === receiver.did ? undefined : notHolder("invoker", receiver.did, token);
}

async function whyDead(gate: GateHandle, token: Chain | Refusal, signer: AnySigner): Promise<Refusal | undefined> {
  if (token instanceof Refusal || token.leaf.delegate !== signer.did) return undefined;
  const standing = await caught(gate.standing(token, signer));
  if (standing instanceof Refusal) return standing;
  return DEAD.includes(standing.stop?.code ?? "") ? standing.stop : undefined;
}

/**
 * Has this agent's gate admit a task, and then runs `work` with the task's signed arguments and an agent that holds the
 * token which came with it. That token is revoked when `work` ends. `handover` may be anything that a stranger sent.
 */
export async function acceptTask<T, A = JsonObject>(
  handover: unknown,
  { action = TASK, signal, ...options }: AcceptOptions,
  work: (args: A, agent: Agent, sender: VerificationResult) => Promise<T> | T,
): Promise<Guarded<T>> {
  checkOptions(options);
  if (process.env.TRUSTCHAIN_RUN)
    throw usage("a task cannot be accepted inside trustchain run, which has no key for it");
  const [settings, knowledge] = [await AgentSettings.load(options), knowledgeOf(options)];
  // With no audience, a task that was meant for another receiver would pass.
  if (!settings.audience) throw usage("a receiver needs its own name, which each task must carry", "give audience");
  const signer = await settings.signer();
  const gate = await settings.openGate(signer);
  const household = householdOn({ find: settings.identity, warn: warnOf(options) }, gate.close);
  const { warn } = household;

  const accept = async (): Promise<Guarded<T>> => {
    const station = stationAt(gate, settings.audience, options);
    const sent = attempt(() => shaped(handoverShape, handover, "task"));
    const token =
      sent instanceof Refusal ? sent : attempt(() => within("the task's token", () => openToken(sent.token)));
    const next = async (): Promise<Attempt> => {
      const dead = await whyDead(gate, token, signer);
      return {
        proof: sent instanceof Refusal ? sent : sent.proof,
        call: { action },
        via: "function",
        touches: lookAtProof,
        objection: (genuine) => (token instanceof Refusal ? token : (mismatch(genuine, token, signer) ?? dead)),
      };
    };
    const wait = station.wait > 0 ? { until: Date.now() + station.wait, signal } : undefined;
    const pass = await passFor(gate, admitAndWait(gate, next, wait, warn), warn);
    if (!pass.ok) return pass;

    const chain = token as Chain;
    const end = async (): Promise<void> =>
      void (await gate.store(await revokeLink(signer, chain, { now: Date.now(), reason: "its task ended" }), chain));
    const run = async ({ authenticated: task }: typeof pass.admission): Promise<T> => {
      await gate.storeToken(chain);
      knowledge.citations.recorded(task.invocation.id, []);
      const agent = new Agent({ ...holderAt(station, signer, () => chain), end }, household, knowledge);
      try {
        return await work(task.invocation.args as A, agent, verificationResult(task));
      } finally {
        await agent.close().catch((error: unknown) => warn(`the task's token is NOT revoked: ${messageOf(error)}`));
      }
    };
    const conclusionOf = (value: T) => ({ status: "ok", output: hashOfResult(value) });
    return actOn(pass, { run, conclusionOf, failure: { status: "error" } });
  };
  return household.using(accept).finally(household.release);
}
