/** What a run does with signals. It passes them on, and when it is stopped its program is too. */

import { ENDING_SIGNALS } from "../../../system/process/signals.js";
import type { Sandbox } from "./sandbox.js";
import type { Terminal } from "./terminal.js";

/** A program that stops itself later than this after a key is not taken to have been asked to. */
const AFTER_A_KEY = 2000;

/** Catches signals for the rest of this process's life, so that the run's outcome is recorded. */
export class Signals {
  sandbox: Sandbox | undefined;
  /** The first signal that came before there was a program. */
  early: NodeJS.Signals | undefined;

  /** `beforeResuming` runs while the program is still stopped. */
  constructor(
    private readonly terminal: Terminal | undefined,
    private readonly beforeResuming: () => Promise<unknown>,
  ) {
    for (const signal of ENDING_SIGNALS)
      process.on(signal, () => {
        if (this.sandbox) this.sandbox.signal(signal);
        else this.early ??= signal;
      });
    process.on("SIGTSTP", this.onStopSignal);
  }

  /** For a program that its own terminal has stopped. The rest of the user's job stops with the run. */
  readonly programStopped = async (): Promise<void> => {
    if (Date.now() - (this.terminal?.keyboard.lastKey ?? 0) < AFTER_A_KEY) await this.suspend(0);
  };

  private readonly onStopSignal = (): void => void this.suspend(process.pid);

  /** Nobody watches a sandbox while its run is stopped, so nothing in it may run. */
  private async suspend(target: number): Promise<void> {
    const thaw = this.sandbox?.freeze();
    await this.terminal?.release();
    process.off("SIGTSTP", this.onStopSignal).kill(target, "SIGTSTP");
    process.on("SIGTSTP", this.onStopSignal);
    await this.beforeResuming();
    if (this.sandbox) await this.terminal?.take();
    thaw?.();
  }
}
