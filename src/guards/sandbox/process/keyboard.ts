/**
 * Tells a key that answers a question from one that was meant for the program, and from a terminal's own reply to
 * something that the program asked it. An answer is one key by itself, with quiet before and after it.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";

/** In milliseconds. Nobody has read a question sooner, and nobody who is typing a word stops for longer. */
const BEFORE = 700;
const AFTER = 250;

/** The mouse and the window's focus, which a terminal reports by itself if the program asked it to. */
const REPORTS = new RegExp("^(?:ESC\\[(?:[IO]|<[\\d;]+[Mm]))+$".replace("ESC", "\x1b"));

/** A terminal's reply to a program that asked for the cursor's place, a colour or what the terminal can do. */
const REPLIES = new RegExp(
  "^(?:ESC\\[(?:[?>]?[\\d;]*(?:[Rcnt]|\\$y)|\\?\\d+u)|ESC[\\]P][^\x07ESC]*(?:\x07|ESC\\\\))+$".replaceAll(
    "ESC",
    "\x1b",
  ),
);

const PASTE_MARKS = new RegExp("ESC\\[20[01]~".replace("ESC", "\x1b"), "g");

export class Keyboard {
  /** When a key was last pressed. */
  lastKey = 0;
  /** While a question is up, keys come here and not to the program. */
  private heard: ((text: string, quiet: number) => void) | undefined;
  private isTaken = false;

  constructor(private readonly toProgram: (chunk: Buffer) => void) {}

  readonly hear = (chunk: Buffer): void => {
    const text = chunk.toString("latin1");
    const isReply = REPLIES.test(text);
    if (!this.isTaken || isReply) this.toProgram(chunk);
    if (isReply || REPORTS.test(text)) return;
    const quiet = Date.now() - this.lastKey;
    this.lastKey = Date.now();
    this.heard?.(text, quiet);
  };

  /** Waits until the user is not typing, and then keeps all keys from the program. */
  async take(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && Date.now() - this.lastKey < BEFORE) await sleep(50);
    this.isTaken = true;
  }

  giveBack(): void {
    this.isTaken = false;
  }

  /** The next key, for a choice that decides nothing. Undefined once `signal` aborts. */
  any(signal: AbortSignal): Promise<string | undefined> {
    return this.listen(signal, (text, _, finish) => finish(text));
  }

  /** The next key that is pressed by itself, from now on. Undefined once `signal` aborts. */
  answer(signal: AbortSignal): Promise<string | undefined> {
    const shownAt = Date.now();
    let timer: NodeJS.Timeout | undefined;
    return this.listen(signal, (text, quiet, finish) => {
      clearTimeout(timer);
      const isAlone = text.length === 1 && Math.min(quiet, Date.now() - shownAt) >= BEFORE;
      if (isAlone) timer = setTimeout(finish, AFTER, text);
    }).finally(() => clearTimeout(timer));
  }

  /** A line that is typed with no echo, such as a passphrase. Undefined on Ctrl-C or Escape, or once `signal` aborts. */
  line(signal: AbortSignal): Promise<string | undefined> {
    let typed = "";
    return this.listen(signal, (text, _, finish) => {
      if (text === "\x1b" || text.includes("\x03")) return finish();
      for (const key of stripVTControlCharacters(Buffer.from(text, "latin1").toString().replace(PASTE_MARKS, ""))) {
        if (key === "\r" || key === "\n") return finish(typed);
        typed = key === "\x7f" || key === "\b" ? [...typed].slice(0, -1).join("") : typed + key;
      }
    });
  }

  private listen(
    signal: AbortSignal,
    onKeys: (text: string, quiet: number, finish: (result?: string) => void) => void,
  ): Promise<string | undefined> {
    return new Promise((resolve) => {
      const finish = (result?: string): void => {
        signal.removeEventListener("abort", onAbort);
        this.heard = undefined;
        resolve(result);
      };
      const onAbort = (): void => finish();
      if (signal.aborted) return finish();
      signal.addEventListener("abort", onAbort);
      this.heard = (text, quiet) => onKeys(text, quiet, finish);
    });
  }
}
