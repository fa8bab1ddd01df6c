import type { Refusal } from "../../core/base/refusal.js";
import type { AnySigner } from "../../core/crypto/identity.js";
import type { Chain } from "../../core/token/chain.js";
import type { Gatekeeper } from "../../gate/gatekeeper.js";
import type { Warn } from "../../gate/step.js";
import type { TokenStanding } from "../../gate/token-standing.js";
import type { HeldCall } from "../../gate/waiting.js";
import type { Ended } from "../../system/process/foreground.js";
import type { HookAnswerer } from "./inside/protocol.js";
import type { PlanOptions } from "./plan.js";
import type { Terminal } from "./process/terminal.js";
import type { Running } from "./running.js";

/** Puts the calls that wait before the run's user. */
export interface Asker {
  add(call: HeldCall): void;
  /** Takes any question down, and resolves once each answer that was given is on record. */
  close(): Promise<void>;
}

export type Converse = Terminal["converse"];

export interface RunOptions extends PlanOptions {
  readonly gate: Gatekeeper;
  /** Records the tokens of the helpers that the program starts. */
  readonly clerk: Running["clerk"];
  standing(chain: Chain, signer: AnySigner): Promise<TokenStanding>;
  readonly signer: AnySigner;
  /** The token as its file has it now. */
  token(): Chain;
  readonly audience?: string;
  readonly observe?: boolean;
  /** How long a call may wait for a human, in milliseconds. */
  readonly wait: number;
  /** `converse` gives undefined while there is no terminal to ask on. */
  asker?(converse: Converse, running: Running): Asker;
  hooks(running: Running): Promise<HookAnswerer>;
  /** Where the program's output goes. */
  readonly stdout: NodeJS.WriteStream & { fd: number };
  readonly warn: Warn;
}

export interface Finished extends Ended {
  readonly id: string;
  /** Why the run ended its program, if it did. */
  readonly stop: Refusal | undefined;
  /** What the user should look at, such as a new file that git would run. */
  readonly findings: readonly string[];
}
