/** The program's output on its way to the user's terminal. It can be held while a question covers it, and is put back after. */

import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

const ESC = "\x1b";
const pattern = (source: string, flags = ""): RegExp => new RegExp(source.replaceAll("ESC", ESC), flags);

/** A sequence or a character whose end is still to come. The text has one character for each byte. */
const UNFINISHED = pattern(
  "(?:ESC[\\]PX^_][^\x07\x18\x1aESC]*)?ESC(?:\\[[0-?]*[ -/]*|[ -/]*)$|ESC[\\]PX^_][^\x07\x18\x1aESC]*$|(?:[\xc0-\xff]|[\xe0-\xff][\x80-\xbf]|[\xf0-\xff][\x80-\xbf]{2})$",
);
const STATE_CHANGES = pattern("ESC\\[(?:\\?([\\d;]+)([hl])|([\\d;]*)r|(2J))|ESC(c)", "g");

/** What makes a terminal answer, ring or do something a second time. None of it draws. */
const NOT_REPLAYED = pattern(
  "ESC[\\]PX^_][^\x07ESC]*(?:\x07|ESC\\\\)|ESC\\[[<=>?][\\d;]*u|ESC\\[[0-?]*(?:[cntx]|\\$p)|ESC\\[>\\d*q|ESCZ|[\x05\x07]",
  "g",
);

const OTHER_SCREEN = ["47", "1047", "1049"];

/** The private modes that bear on reading a question, and how each is set for one: wrapping, the cursor, side margins, marked pastes and held updates. */
const FOR_A_QUESTION: Readonly<Record<string, string>> = { 7: "h", 25: "l", 69: "l", 2004: "h", 2026: "l" };
const AT_FIRST: Readonly<Record<string, string>> = { 7: "h", 25: "h", 69: "l", 2004: "l", 2026: "l" };

/** Ends any sequence, and takes the whole screen with plain letters. */
const CLEAN = `\x18${ESC}[r${ESC}(B\x0f${ESC}[0m${ESC}[H${ESC}[2J`;

const LONGEST_SEQUENCE = 4096;
const MOST_REPLAYED = 4 * 1024 * 1024;

const modes = (values: Readonly<Record<string, string>>): string =>
  Object.entries(values)
    .map(([mode, value]) => `${ESC}[?${mode}${value}`)
    .join("");

export class Screen {
  private unfinished = "";
  private readonly modes = { ...AT_FIRST };
  private margins = "";
  /** While the program is on the terminal's other screen: all that it drew there since it last cleared it. */
  private drawn: { chunks: string[]; size: number } | undefined;
  private isHeld = false;
  /** Node lets a child's output flow again when the child ends, even if it was paused. */
  private readonly late: Buffer[] = [];

  constructor(
    private readonly output: Readable,
    private readonly terminal: NodeJS.WriteStream,
  ) {
    terminal.on("error", () => undefined);
    output.on("data", (chunk: Buffer) => this.pass(chunk));
    output.on("end", () => terminal.write(this.unfinished, "latin1"));
  }

  /** Holds the program's output, and gives an empty screen. */
  async cover(): Promise<void> {
    // A frame that is being drawn gets a moment to finish.
    for (let tries = 0; this.modes[2026] === "h" && tries < 10; tries++) await sleep(10);
    this.isHeld = true;
    this.output.pause();
    // Keys come as plain bytes here, whichever way the program asked to have them.
    this.terminal.write(`${this.drawn ? `${ESC}7` : `${ESC}[?1049h`}${ESC}[>0u${modes(FOR_A_QUESTION)}${CLEAN}`);
  }

  /** Shows these rows in place of all that the covered screen had. */
  show(rows: readonly string[]): void {
    this.terminal.write(CLEAN + rows.join("\r\n"));
  }

  /** Puts the program's screen back. It gives false if only the program can, by drawing it again. */
  uncover(): boolean {
    const { drawn, margins } = this;
    const isWhole = !drawn || drawn.size <= MOST_REPLAYED;
    const replay = drawn && isWhole ? drawn.chunks.join("").replace(NOT_REPLAYED, "") : "";
    const back = drawn ? `${CLEAN}${replay}` : `${ESC}[?1049l`;
    // Setting the margins moves the cursor.
    const kept = margins ? `${ESC}7${ESC}[${margins}r${ESC}8` : "";
    this.terminal.write(`${ESC}[<u${back}${kept}${modes(this.modes)}`, "latin1");
    this.isHeld = false;
    this.output.resume();
    for (const chunk of this.late.splice(0)) this.pass(chunk);
    return isWhole;
  }

  /** Only whole sequences go out, so that a question never lands in the middle of one. */
  private pass(chunk: Buffer): void {
    if (this.isHeld) return void this.late.push(chunk);
    const all = this.unfinished + chunk.toString("latin1");
    const tail = UNFINISHED.exec(all.slice(-LONGEST_SEQUENCE))?.[0] ?? "";
    const text = all.slice(0, all.length - tail.length);
    this.unfinished = tail;
    this.follow(text);
    if (this.terminal.write(text, "latin1")) return;
    this.output.pause();
    this.terminal.once("drain", () => this.isHeld || this.output.resume());
  }

  private follow(text: string): void {
    let start = 0;
    for (const { 0: whole, 1: listed, 2: value, 3: margins, 4: cleared, 5: reset, index } of text.matchAll(
      STATE_CHANGES,
    )) {
      const named = listed?.split(";") ?? [];
      for (const mode of named.filter((one) => one in AT_FIRST)) this.modes[mode] = value as string;
      if (margins !== undefined || reset) this.margins = margins ?? "";
      const switches = named.some((mode) => OTHER_SCREEN.includes(mode));
      if (!switches && !reset && !cleared) continue;
      const isOnOther = switches ? value === "h" : !reset && this.drawn !== undefined;
      // Clearing keeps the cursor's place and colours, so what came before it is dropped only when there is too much.
      if (cleared && (this.drawn?.size ?? 0) < MOST_REPLAYED / 4) continue;
      this.drawn = isOnOther ? { chunks: [], size: 0 } : undefined;
      start = index + whole.length;
    }
    if (!this.drawn) return;
    this.drawn.size += text.length - start;
    if (this.drawn.size <= MOST_REPLAYED) this.drawn.chunks.push(text.slice(start));
  }
}
