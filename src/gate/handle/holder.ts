/** A token's holder at a gate. It is what an agent in code needs from wherever its key is kept. */

import { Refusal } from "../../core/base/refusal.js";
import type { Caveat } from "../../core/caveats/index.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { Json } from "../../core/json/value.js";
import { attenuate, type InvokeOptions, type SignedCall, signCall } from "../../core/mint/mint.js";
import type { Touches } from "../../core/statements/touches.js";
import type { Chain } from "../../core/token/chain.js";
import { openToken } from "../../core/verify/authenticate.js";
import type { Clerk } from "../../oversight/clerk.js";
import { HelperToken } from "../../oversight/lend.js";
import type { Attempt, Gatekeeper, Refused } from "../gatekeeper.js";
import { checkRunArguments } from "../run-arguments.js";
import { type Pass, passFor, type Warn } from "../step.js";
import { admitAndWait, type Wait } from "../waiting.js";

export type CallToSign = Omit<InvokeOptions, "now">;

export interface HoldersCall extends Pick<CallToSign, "action" | "inputs" | "beliefs"> {
  readonly args: Json;
  readonly touches?: Touches;
}

/** The right to act on one call, with its id and its arguments as they were signed. */
export type Cleared = Pass<{ readonly record: number; readonly id: string; readonly args: Json }>;

export interface Holder {
  /** The token as it is now, since it may be renewed. */
  chain(): Chain;
  /** For a verifier somewhere else. */
  sign(call: CallToSign): Promise<SignedCall>;
  /** `wait` is how long a human has to answer, in milliseconds. */
  admit(call: HoldersCall, wait: number | undefined, signal: AbortSignal | undefined): Promise<Cleared | Refused>;
  /** Signs and records a link to a throwaway key. */
  lend(caveats: readonly Caveat[]): Promise<Holder>;
  /** The same, to the key of somebody else. */
  pass(to: string, caveats: readonly Caveat[]): Promise<Chain>;
  /** Revokes a token that was lent. It rejects if that is not on record. */
  end(): Promise<void>;
}

/** What a holder and its helpers share. */
export interface Station {
  readonly gate: Gatekeeper;
  readonly clerk: Clerk;
  /** The gate's name, which each call carries. */
  readonly audience: string | undefined;
  /** How long a call waits for a human unless it says otherwise, in milliseconds. */
  readonly wait: number;
  readonly onHeld?: Wait["onHeld"];
  readonly every?: Pick<Attempt, "run" | "observe">;
  readonly warn: Warn;
}

export function notRevoked({ code, message }: Refusal): Refusal {
  return new Refusal(code, `the token is NOT revoked: ${message}`, { hint: "once the gate works, close it again" });
}

/** A holder whose key is in this process. */
export function holderAt(station: Station, signer: AnySigner, chain: () => Chain): Holder {
  const { gate, clerk, audience, onHeld, warn } = station;
  const sign: Holder["sign"] = async (call) => signCall(signer, chain(), { ...call, now: Date.now() });
  return {
    chain,
    sign,
    async admit({ touches, ...call }, wait = station.wait, signal) {
      const { action, args } = call;
      const attempt = async (): Promise<Attempt> => ({
        ...station.every,
        proof: (await sign({ ...call, audience })).proof,
        call: { action, args },
        via: "function",
        touches,
        objection: checkRunArguments(action, args),
      });
      const held = wait > 0 ? { until: Date.now() + wait, signal, onHeld, tokenId: () => chain().leaf.id } : undefined;
      const pass = await passFor(gate, admitAndWait(gate, attempt, held, warn), warn);
      if (!pass.ok) return pass;
      const { record, authenticated } = pass.admission;
      return { ...pass, admission: { record, id: authenticated.invocation.id, args: authenticated.invocation.args } };
    },
    async lend(caveats) {
      const lent = await HelperToken.open({ parent: chain(), signer, caveats, reach: (work) => work(clerk) });
      const end = async (): Promise<void> => {
        const { record } = await lent.revoke();
        if (record instanceof Refusal) throw notRevoked(record);
      };
      return { ...holderAt(station, lent.signer, () => lent.chain), end };
    },
    async pass(to, caveats) {
      const passed = openToken(await attenuate(signer, chain().leaf.token, { to, caveats, now: Date.now() }));
      await clerk.storeToken(passed);
      return passed;
    },
    end: async () => undefined,
  };
}
