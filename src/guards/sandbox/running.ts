/** A run that has started, as the parts that answer the program see it. */

import { Refusal } from "../../core/base/refusal.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { Denial } from "../../core/kernel/policy.js";
import type { Chain } from "../../core/token/chain.js";
import type { Gatekeeper } from "../../gate/gatekeeper.js";
import type { Station } from "../../gate/handle/holder.js";
import type { Warn } from "../../gate/step.js";
import type { Wait } from "../../gate/waiting.js";

/**
 * What a path is to the program. A `shared` one is the machine's own file. A `private` one is in the run's `/tmp`, its
 * home or the system's programs. Any other is `absent`.
 */
export type PathKind = "shared" | "private" | "absent";

export interface Running {
  /** The id of the invocation that started the run. Each of its calls names it. */
  readonly id: string;
  readonly gate: Gatekeeper;
  readonly clerk: Station["clerk"];
  readonly signer: AnySigner;
  /** The token as it is now, since it may be renewed. */
  chain(): Chain;
  readonly audience: string | undefined;
  readonly observe: boolean;
  /** How long a call may wait for a human, in milliseconds. */
  readonly wait: number;
  readonly whileWaiting?: Pick<Wait, "onHeld" | "tokenId">;
  /** Hides each denied file that has appeared. It resolves with a refusal if the run is ending. */
  settle(): Promise<Refusal | undefined>;
  /** What stops the token now, a pause included: `stop` of `GateHandle.standing`. It rejects if the gate cannot be asked. */
  standing(): Promise<Refusal | undefined>;
  /** The `deny` entries of the gate's kernel. It rejects if the gate cannot be asked. */
  denials(): Promise<readonly Denial[]>;
  /** The program's `HOME`. */
  readonly home: string;
  kindOf(path: string, use: "read" | "write"): PathKind;
  readonly warn: Warn;
}

/** These causes name the machine's own files and hosts. */
const FOR_THE_USER: readonly string[] = ["ledger_unavailable", "unreadable", "internal"];

/** A refusal as the program may see it. What is kept from it goes to the run's user. */
export function toldInside(refusal: Refusal, { warn }: Pick<Running, "warn">): Refusal {
  if (!FOR_THE_USER.includes(refusal.code)) return refusal;
  warn(refusal.message);
  return new Refusal(refusal.code, "the gate failed, and trustchain run has said why");
}
