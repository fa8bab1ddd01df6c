/** Runs a shell command in a real pseudo-terminal, by util-linux `script`, and answers its prompts. */
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { onTestFinished, vi } from "vitest";
import { type Desk, finished, type RunOptions } from "./cli.js";
import { needs } from "./programs.js";

/** For `describe.runIf(hasTerminal())`. The BSDs' `script` takes other flags. */
export const hasTerminal = () => process.platform === "linux" && needs("script");

export class Terminal {
  /** All that was written to the terminal, escape sequences included. */
  raw = "";
  private seen = 0;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly ended: ReturnType<typeof finished>;

  constructor(
    desk: Desk,
    command: string,
    { cols = 200, rows = 50, ...options }: RunOptions & { cols?: number; rows?: number } = {},
  ) {
    const env = { TERM: "xterm-256color", SHELL: "/bin/sh", CI: undefined, ...options.env };
    this.child = desk.spawn("script", ["-qefc", `stty cols ${cols} rows ${rows}; ${command}`, "/dev/null"], {
      ...options,
      env,
    });
    this.ended = finished(this.child);
    this.child.stdout.on("data", (chunk) => {
      this.raw += chunk;
    });
    onTestFinished(() => void this.child.kill("SIGKILL"));
  }

  get text() {
    return stripVTControlCharacters(this.raw).replaceAll("\r", "");
  }

  /** Waits for text that comes after whatever was last waited for. */
  async sees(text: string) {
    const look = () => {
      const at = this.text.indexOf(text, this.seen);
      if (at < 0) throw new Error(`expected ${JSON.stringify(text)} on the terminal, which shows:\n${this.text}`);
      this.seen = at + text.length;
    };
    await vi.waitFor(look, { timeout: 30_000, interval: 10 });
  }

  /** Sends keys: "\r" is Enter, "\t" is Tab, "\x7f" is Backspace and "\x03" is Ctrl-C. */
  type(keys: string) {
    this.child.stdin.write(keys);
  }

  /** Waits for a prompt, then types a line. */
  async answer(prompt: string, line: string) {
    await this.sees(prompt);
    // A prompt is drawn just before it starts to listen.
    await sleep(30);
    this.type(`${line}\r`);
  }

  /** Presses a key after a pause, as a run's question needs. */
  async press(key: string) {
    await sleep(1000);
    this.type(key);
  }

  /** Waits for the command to end, and gives its exit status. */
  async status() {
    return (await this.ended).status;
  }
}
