/** The user's terminal. The program never holds it: the run passes its keys in, and the program's output out. */

import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { isatty, type WriteStream } from "node:tty";
import { Child } from "../../../system/process/child.js";
import { statOf } from "./family.js";
import { Keyboard } from "./keyboard.js";
import type { Launch } from "./launcher.js";
import { Screen } from "./screen.js";

/** Leaves the other screen, shows the cursor, and turns off colours, the mouse, marked pastes and extended keys. */
const PLAIN_SCREEN =
  "\x1b7\x1b[?1049l\x1b8\x1b[?25h\x1b[0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l\x1b[<u";

async function stty(descriptor: number, ...words: string[]): Promise<string> {
  const child = new Child(["stty", ...words], { stdio: [descriptor, "pipe", "ignore"] });
  const [output] = await Promise.all([text(child.process.stdout as Readable), child.ended]);
  return output.trim();
}

/** A job in the background would be stopped for touching the terminal's settings. */
function isInForeground(): boolean {
  const [, , group, , , terminalGroup] = statOf(process.pid);
  return group === terminalGroup || terminalGroup === "-1";
}

/** The user's terminal, for as long as a question has it. The program sees none of this. */
export interface Dialogue {
  /** Shows rows in place of the last ones, and again when the size changes. They must be safe to print, and must fit. */
  show(draw: (size: { width: number; height: number }) => readonly string[]): void;
  /** The next key, for a choice that decides nothing. Undefined once `signal` aborts. */
  anyKey(signal: AbortSignal): Promise<string | undefined>;
  /** A key that was pressed by itself, after what was last shown could be read. Undefined once `signal` aborts. */
  key(signal: AbortSignal): Promise<string | undefined>;
  /** A line that is typed unseen. Undefined if the user gives up, or once `signal` aborts. */
  secret(signal: AbortSignal): Promise<string | undefined>;
}

export class Terminal {
  readonly keyboard = new Keyboard((chunk) => this.keys?.write(chunk));
  private view: Screen | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private keys: Duplex | undefined;
  private hasKeyboard = false;
  private sizes: Duplex | undefined;

  private constructor(
    private readonly streams: readonly boolean[],
    private readonly screen: WriteStream | undefined,
    private readonly saved: string,
  ) {}

  /** Undefined unless one of the program's standard streams is a terminal. `stdout` is where its output goes. */
  static async find(stdout: NodeJS.WriteStream & { fd: number }): Promise<Terminal | undefined> {
    const descriptors = [0, stdout.fd, 2];
    const first = descriptors.find(isatty);
    if (first === undefined) return undefined;
    const screen = [stdout, process.stderr].find(({ isTTY }) => isTTY);
    return new Terminal(descriptors.map(isatty), screen, await stty(first, "-g"));
  }

  get launch(): NonNullable<Launch["terminal"]> {
    const [rows, columns] = this.size();
    // With no keyboard taken, the real terminal still turns each newline into two characters.
    const plain = this.streams[0] && this.streams[1] ? [] : ["-onlcr"];
    return { streams: this.streams, settings: [this.saved, "rows", rows, "cols", columns, ...plain] };
  }

  async attach(keys: Duplex, output: Duplex, sizes: Duplex): Promise<void> {
    this.keys = keys;
    this.sizes = sizes;
    if (this.screen) this.view = new Screen(output, this.screen);
    else output.resume();
    process.on("SIGWINCH", this.resize).on("SIGCONT", this.resume);
    await this.take();
  }

  /** Gives the terminal back as it was. A program that was killed could not undo what it did to the screen. */
  async detach(wasKilled: boolean): Promise<void> {
    process.off("SIGWINCH", this.resize).off("SIGCONT", this.resume);
    if (wasKilled) this.screen?.write(PLAIN_SCREEN);
    await this.release();
  }

  /** Takes the keyboard, if the program is to have it. */
  async take(): Promise<void> {
    this.resize();
    if (this.hasKeyboard || !this.streams[0] || !isInForeground()) return;
    this.hasKeyboard = true;
    // Another program may be writing to this terminal what ours writes to a pipe.
    await stty(0, "raw", "-echo", "-iexten", ...(this.streams[1] ? [] : ["opost"]));
    process.stdin
      .on("data", this.keyboard.hear)
      .on("error", () => undefined)
      .resume();
  }

  async release(): Promise<void> {
    if (!this.hasKeyboard) return;
    this.hasKeyboard = false;
    process.stdin.off("data", this.keyboard.hear).pause();
    await stty(0, this.saved);
  }

  /** A run in the background has no keyboard. Through a pipe, the program could draw over a question. */
  private get canAsk(): boolean {
    return this.hasKeyboard && this.streams.every(Boolean);
  }

  /** What is written on a covered screen would be lost, so it waits for the question to end. */
  whenUncovered(write: () => void): void {
    void this.turn.then(write);
  }

  /** Covers the program's screen while `work` talks with the user. One dialogue follows another. */
  converse<T>(signal: AbortSignal, work: (dialogue: Dialogue) => Promise<T>): Promise<T | undefined> {
    const mine = this.turn.then(() => this.hold(signal, work));
    this.turn = mine.catch(() => undefined);
    return mine;
  }

  private async hold<T>(signal: AbortSignal, work: (dialogue: Dialogue) => Promise<T>): Promise<T | undefined> {
    const { view, keyboard } = this;
    if (!view || !this.canAsk) return undefined;
    await keyboard.take(signal);
    if (signal.aborted) return void keyboard.giveBack();
    await view.cover();
    let redraw = (): void => undefined;
    const onResize = (): void => redraw();
    process.on("SIGWINCH", onResize);
    try {
      return await work({
        show: (draw) => {
          redraw = () => {
            const [rows, columns] = this.size();
            // Some terminals wrap on reaching the last column.
            view.show(draw({ width: (Number(columns) || 80) - 1, height: Number(rows) || 24 }));
          };
          redraw();
        },
        anyKey: (stop) => keyboard.any(stop),
        key: (stop) => keyboard.answer(stop),
        secret: (stop) => keyboard.line(stop),
      });
    } finally {
      process.off("SIGWINCH", onResize);
      if (!view.uncover()) this.haveRedrawn();
      keyboard.giveBack();
    }
  }

  /** A program draws its whole screen again when that changes size. */
  private haveRedrawn(): void {
    const [rows, columns] = this.size();
    this.sizes?.write(`${rows} ${Number(columns) - 1}\n`);
    setTimeout(this.resize, 100).unref();
  }

  private size(): [rows: string, columns: string] {
    return [String(this.screen?.rows ?? 24), String(this.screen?.columns ?? 80)];
  }

  /** Node's own listener, which reads the new size, comes first. */
  private readonly resize = (): void => void this.sizes?.write(`${this.size().join(" ")}\n`);

  private readonly resume = (): void => void this.take();
}
