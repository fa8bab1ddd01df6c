/** The calls that wait in a run, put before its user one question at a time. */

import { setTimeout as sleep } from "node:timers/promises";
import { type AnySigner, type Did, type Refusal, toRefusal } from "../../core/index.js";
import type { GateHandle } from "../../gate/handle/index.js";
import type { HeldCall } from "../../gate/index.js";
import type { Asker, Converse } from "../../guards/sandbox/index.js";
import type { Running } from "../../guards/sandbox/inside/index.js";
import { loadSigner } from "../../keys/index.js";
import { newestFirst, type Reviewable, signAnswer, whoCanAllow } from "../../oversight/index.js";
import { planAlways } from "../../setup/index.js";
import { answerCommand, type GatePlace } from "../flags/answer-command.js";
import { answeringKey, type HeldKey } from "../flags/answer-key.js";
import type { Output } from "./output.js";
import { type Decision, QuestionScreen } from "./question-screen.js";

interface Setting {
  readonly converse: Converse;
  readonly running: Running;
  readonly gate: GateHandle;
  readonly flags: GatePlace;
  readonly out: Output;
  readonly project: string;
}

type Held = Reviewable & HeldCall;
type Calls = readonly [Held, ...Held[]];

/** In milliseconds. Reads that arrive within this time share a question. */
const GATHERING = 300;

/** Aborts once none of these calls waits any longer. */
function allOver(calls: Calls): AbortSignal {
  const all = new AbortController();
  const check = (): void => void (calls.every(({ over }) => over.aborted) && all.abort());
  for (const { over } of calls) over.addEventListener("abort", check);
  check();
  return all.signal;
}

export class RunAsker implements Asker {
  private waiting: Held[] = [];
  private asking: Promise<void> | undefined;
  private readonly ending = new AbortController();
  /** A key is unlocked once in a run. */
  private readonly signers = new Map<Did, AnySigner>();

  constructor(private readonly setting: Setting) {}

  add(call: HeldCall): void {
    this.waiting.push({ ...call, kernel: undefined });
    this.asking ??= this.askAll();
  }

  async close(): Promise<void> {
    this.ending.abort();
    await this.asking;
  }

  private async askAll(): Promise<void> {
    while (!this.ending.signal.aborted) {
      await sleep(GATHERING);
      this.waiting = this.waiting.filter(({ over }) => !over.aborted);
      const [calls] = newestFirst(this.waiting);
      if (!calls) break;
      this.waiting = this.waiting.filter((call) => !calls.includes(call));
      await this.ask(calls).catch((error: unknown) => this.setting.running.warn(toRefusal(error).message));
    }
    this.asking = undefined;
  }

  /** Who can answer, and the command with which they do. */
  private elsewhere(call: Held): string[] {
    const { flags, gate, out } = this.setting;
    const keys = whoCanAllow(call);
    const names = keys.map(out.who.short).join(", ");
    return [`${names} can answer, in another terminal:`, answerCommand(flags, gate, call.record, keys[0])];
  }

  private async ask(calls: Calls): Promise<void> {
    const { converse, out, project } = this.setting;
    const ending = this.ending.signal;
    const over = AbortSignal.any([allOver(calls), ending]);
    const wasShown = await converse(over, async (dialogue) => {
      await this.talk(calls, new QuestionScreen(dialogue, { calls, project, who: out.who, over, ending }));
      return true;
    });
    if (wasShown || over.aborted) return;
    for (const call of calls)
      out.say(`trustchain: record ${call.record} waits: ${out.who.within(call.stop.message)}`, ...this.elsewhere(call));
  }

  /** A call may need the root and a quorum too, so it goes on while the home has a key that has yet to answer. */
  private async talk(calls: Calls, screen: QuestionScreen): Promise<void> {
    const answered: Did[] = [];
    let [call] = calls;
    for (;;) {
      const key = await answeringKey(call, answered);
      if (!key) return screen.tell(call.stop, this.elsewhere(call));
      const isRoot = key.did === call.proof.chain.root;
      const choice = await screen.choose(call.stop, key.name, isRoot ? () => planAlways(call) : undefined);
      if (choice === "skip") return screen.tell(call.stop, this.elsewhere(call));
      try {
        const signer = await this.unlock(key, screen);
        const stop = await this.answer(calls, signer, choice);
        if (stop?.kind !== "NeedsHuman") return;
        answered.push(key.did);
        call = { ...call, stop };
      } catch (error) {
        screen.complain(toRefusal(error));
      }
    }
  }

  private async unlock({ did, name }: HeldKey, screen: QuestionScreen): Promise<AnySigner> {
    const signer = this.signers.get(did) ?? (await loadSigner(name, { passphrase: screen.passphrase, tries: 3 }));
    this.signers.set(did, signer);
    screen.signing(name);
    return signer;
  }

  /** Gives what still stops the first call. */
  private async answer(calls: Calls, signer: AnySigner, choice: Decision): Promise<Refusal | undefined> {
    const { gate, running } = this.setting;
    const live = calls.filter(({ over }) => !over.aborted);
    if (typeof choice === "object") await choice.apply(signer, gate);
    const left: (Refusal | undefined)[] = [];
    for (const call of live) {
      const answer = await signAnswer(signer, call, { deny: choice === "deny" });
      await gate.store(answer, call.proof.chain);
      left.push(await gate.stillNeeded(call, answer));
    }
    // The run takes the new token now, so that the next such call asks nothing.
    if (typeof choice === "object") await running.settle();
    return live[0]?.over.aborted ? undefined : left[0];
  }
}
